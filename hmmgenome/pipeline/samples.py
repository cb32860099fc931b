"""The genomes of a run, each with its own options."""

import csv
import io
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hmmgenome.core.errors import DataError
from hmmgenome.formats.names import STEPS, genome_name, name_genomes
from hmmgenome.pipeline.layout import EXPORTED
from hmmgenome.pipeline.options import Options
from hmmgenome.pipeline.settings import Settings, conform, schema, unknown

SECTIONS = ("genes", "cpg", "genome_model", "export", "evaluate")
"""What a sample sheet can set. A bare column belongs to the first section that has the option."""

_TRAINING_ONLY = {"annotation", "adapt"}
_KEPT_IN_MODEL = {"kind", "table", "metagenome"}
_COMPRESSED = {".gz", ".bgz", ".bz2", ".xz", ".zst"}
_BASES_PER_COMPRESSED_BYTE = 4


@dataclass(frozen=True)
class Sample:
    """`settings` holds `annotate` and each of `SECTIONS`."""

    name: str
    genome: Path
    settings: Settings

    @property
    def steps(self) -> list[str]:
        return [step for step in STEPS if step in self.settings["annotate"]]

    def trains(self, step: str) -> bool:
        return step in self.steps and "model" not in self.settings[step]

    def training(self, step: str) -> Options:
        return Options(self.settings[step])

    def decoding(self, step: str) -> Options:
        """Return the options for decoding, apart from the model."""
        spent = _TRAINING_ONLY | _KEPT_IN_MODEL if self.trains(step) else {"model"}
        return Options(self.settings[step]).without(*spent)

    def evaluating(self) -> Options:
        return Options(self.settings["evaluate"]).without("reference")

    def exporting(self, ending: str) -> Options:
        return Options(self.settings["export"] | {"format": EXPORTED[ending]})


def megabases(path: Path) -> float:
    """Estimate a file's millions of letters without reading it."""
    factor = _BASES_PER_COMPRESSED_BYTE if path.suffix.lower() in _COMPRESSED else 1
    return path.stat().st_size * factor / 1e6


def shard_count(sample: Sample, shard_size: float) -> int:
    return max(1, math.ceil(megabases(sample.genome) / shard_size))


def read_samples(settings: Settings) -> dict[str, Sample]:
    """Return the genomes of `genome` and of the sample sheet, by name."""
    shared = {key: settings[key] for key in ("annotate", *SECTIONS)}
    samples = {
        name: Sample(name, path, shared) for name, path in name_genomes(settings["genome"]).items()
    }
    for sample in _read_sheet(settings, shared) if "samples" in settings else ():
        if sample.name in samples:
            files = f"{samples[sample.name].genome} and {sample.genome}"
            raise DataError(f"two genomes have the name '{sample.name}': {files}")
        samples[sample.name] = sample
    for sample in samples.values():
        _check_options(sample)
    return samples


def _read_sheet(settings: Settings, shared: Settings) -> Iterator[Sample]:
    path = settings["samples"]
    folders = [settings.get("input_folder", Path()), path.parent]
    place, header, count = str(path), list[str](), 0
    try:
        text = io.StringIO(path.read_text("utf-8-sig"))
        for cells in (rows := csv.reader(text, delimiter="\t")):
            place, cells = f"{path}, line {rows.line_num}", [cell.strip() for cell in cells]
            if not any(cells) or cells[0].startswith("#"):
                continue
            if not header:
                header = _read_header(cells)
                continue
            yield _read_row(header, cells, shared, folders)
            count += 1
    except UnicodeError:
        raise DataError(f"{path}: save the sample sheet as tab-separated UTF-8 text") from None
    except (DataError, OSError, csv.Error) as error:
        raise DataError(f"{place}: {error}") from None
    if not count:
        raise DataError(f"{path}: the sample sheet lists no genome")


def _read_header(cells: list[str]) -> list[str]:
    """Return each column as `name`, `genome`, `annotate` or `section.option`."""
    if len(cells) == 1 and any(mark in cells[0] for mark in ",; "):
        raise DataError("the columns must be separated by tabs")
    known = {key: key for key in ("name", "genome", "annotate")}
    for section in SECTIONS:
        for option in schema()["properties"][section]["properties"]:
            for spelling in (option, f"{section}.{option}", f"{section}_{option}"):
                known.setdefault(spelling, f"{section}.{option}")
    header = []
    for cell in cells:
        column = known.get(cell.lower().replace("-", "_"), "")
        if cell and not column:
            raise unknown("column", cell, [name for name in known if "." not in name])
        if column and column in header:
            raise DataError(f"the column '{cell}' is there twice")
        header.append(column)
    if "genome" not in header:
        raise DataError("the column 'genome' is missing")
    return header


def _read_row(header: list[str], cells: list[str], shared: Settings, folders: list[Path]) -> Sample:
    columns = header + [""] * len(cells)
    row = {column: cell for column, cell in zip(columns, cells, strict=False) if cell}
    if "" in row:
        raise DataError(f"'{row['']}' stands under no column heading")
    if "genome" not in row:
        raise DataError("the genome is missing; the columns must be separated by tabs")
    rules = schema()["properties"]
    genome = conform(row.pop("genome"), rules["genome"]["items"], "genome", folders)
    if genome.is_dir():
        raise DataError(f"{genome} is a folder; each row names one file")
    name = row.pop("name", genome_name(genome))
    settings = {key: value.copy() for key, value in shared.items()}
    for column, cell in row.items():
        section, _, option = column.partition(".")
        if option:
            rule = rules[section]["properties"][option]
            settings[section][option] = conform(cell, rule, option, folders)
        else:
            settings[section] = conform(cell, rules[section], section, folders)
    return Sample(name, genome, settings)


def _check_options(sample: Sample) -> None:
    for step in sample.steps:
        if not sample.trains(step) and (unused := _TRAINING_ONLY & sample.settings[step].keys()):
            raise DataError(
                f"{sample.name}: {step} has both 'model', which skips training, "
                f"and '{min(unused)}', which is for training"
            )
