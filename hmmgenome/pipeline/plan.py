"""Everything that the rules need to know about a run."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any

from hmmgenome.core.errors import DataError
from hmmgenome.formats.names import model_files, track_name
from hmmgenome.pipeline import WORKFLOW, layout
from hmmgenome.pipeline.batch import form_batches, is_recorded
from hmmgenome.pipeline.options import Options
from hmmgenome.pipeline.samples import Sample, read_samples, shard_count
from hmmgenome.pipeline.settings import Settings, read_settings
from hmmgenome.pipeline.tasks import Task, tasks

_EXAMPLES = WORKFLOW.parent / "examples" / "data"
_WORK = ("genome", "samples", "models", "tracks", "align")
_UNUSABLE_IN_PATHS = re.compile(r"[{}\x00-\x1f]")


@dataclass(frozen=True)
class Plan:
    settings: Settings
    outdir: Path
    samples: dict[str, Sample]
    batches: list[list[Sample]]
    tracks: dict[str, Path]
    earlier_models: list[Path]

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> "Plan":
        settings = read_settings(config)
        if not any(settings.get(key) for key in _WORK):
            settings = _with_examples(settings)
        outdir, samples = Path(settings["outdir"]).expanduser(), read_samples(settings)
        outdir = outdir.absolute() if str(outdir).startswith("-") else outdir
        _check_names(samples)
        sizes = settings["batch_size"], settings["shard_size"]
        batches = form_batches(list(samples.values()), outdir, *sizes)
        tracks, earlier = _name_tracks(settings["tracks"]), model_files(settings["models"])
        for name in earlier.keys() & samples.keys():
            if earlier[name].resolve() != (outdir / "models" / f"{name}.model").resolve():
                raise DataError(f"{earlier[name]} and {samples[name].genome} have the same name")
        others = [path for name, path in earlier.items() if name not in samples]
        plan = cls(settings, outdir, samples, batches, tracks, others)
        plan._check_files()
        return plan

    @cached_property
    def _batched(self) -> set[str]:
        return {sample.name for batch in self.batches for sample in batch}

    @property
    def unbatched(self) -> list[Sample]:
        return [sample for sample in self.samples.values() if sample.name not in self._batched]

    def shards(self, sample: Sample) -> int:
        return shard_count(sample, self.settings["shard_size"])

    def results(self, sample: Sample) -> list[str]:
        return [path for task in tasks(sample, self.outdir) for path in task.outputs]

    def finished_results(self, sample: Sample) -> list[str]:
        """Return a genome's results up to its first failure. Later ones may be an earlier run's."""

        def is_done(task: Task) -> bool:
            if sample.name in self._batched:
                return is_recorded(task, self.outdir / sample.name)
            return all(Path(path).exists() for path in task.outputs)

        done = takewhile(is_done, tasks(sample, self.outdir))
        return [path for task in done for path in task.outputs]

    def inputs(self, sample: Sample) -> list[str]:
        needed = {path for task in tasks(sample, self.outdir) for path in task.inputs}
        return sorted(needed - set(self.results(sample)))

    def toolbox_results(self) -> list[str]:
        paths = [f"segments/{label}.gff3" for label in self.tracks]
        paths += [f"alignments/{label}.gff3" for label in self.settings["align"]]
        for label, options in self.settings["custom"].items():
            paths += [f"custom/{label}/{name}.gff3" for name in self.samples]
            paths += [f"custom/{label}.{options['draw']}"] if "draw" in options else []
        return [str(self.outdir / path) for path in paths]

    def custom_training(self, label: str) -> Options | None:
        """Return the options for training one of the user's own models, if it is to be trained."""
        options = self.settings["custom"][label]
        if (training := options.get("train", False)) is False:
            return None
        return Options({"model": options["model"]} | ({} if training is True else training))

    def custom_models(self) -> list[str]:
        labels = filter(self.custom_training, self.settings["custom"])
        return [
            f"{self.outdir}/custom/{label}/{name}.model"
            for label in labels
            for name in self.samples
        ]

    def errors_since(self, time: float) -> list[str]:
        """Return the distinct errors in the logs that jobs have written since then."""
        logs = [log for log in self.outdir.glob("logs/**/*.log") if log.stat().st_mtime >= time]
        lines = [line for log in logs for line in log.read_text(errors="replace").splitlines()]
        return sorted({line for line in lines if line.startswith("Error: ")})

    def _check_files(self) -> None:
        """Snakemake deletes a job's outputs before it starts, so none may be an input."""
        samples = self.samples.values()
        inputs = set(_paths([self.settings, [(s.genome, s.settings) for s in samples]]))
        for path in [self.outdir, *inputs, *self.earlier_models]:
            if _UNUSABLE_IN_PATHS.search(str(path)):
                raise DataError(f"{path}: Snakemake takes braces for wildcards; rename or link it")
        written = {Path(path).resolve() for sample in samples for path in self.results(sample)}
        written |= {(self.outdir / name).resolve() for name in layout.SHARED_FILES}
        written |= {Path(path).resolve() for path in self.toolbox_results() + self.custom_models()}
        for path in inputs:
            if path.resolve() in written:
                raise DataError(f"{path}: this run would overwrite it; copy it or change outdir")
        if "queries" in self.settings and not (self.samples or self.earlier_models):
            raise DataError("config: queries need a genome or models to be compared with")


def _with_examples(settings: Settings) -> Settings:
    if not _EXAMPLES.is_dir():
        raise DataError("config: name your genome, as in --config genome=my.fa.gz")
    folder = (
        _EXAMPLES.relative_to(Path.cwd()) if _EXAMPLES.is_relative_to(Path.cwd()) else _EXAMPLES
    )
    genomes = [folder / "ecoli.fna.gz", folder / "human_chr20_part.fna.gz"]
    return {"queries": folder / "queries.fa"} | settings | {"genome": genomes}


def _check_names(samples: dict[str, Sample]) -> None:
    for name, sample in samples.items():
        if name in layout.RESERVED or re.search("^-|/", name) or _UNUSABLE_IN_PATHS.search(name):
            raise DataError(
                f"{sample.genome}: the name {name!r} cannot be a folder of the results; "
                "rename the file, or give it another name in a sample sheet"
            )


def _name_tracks(paths: list[Path]) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for path in paths:
        name = track_name(path)
        if name in named:
            raise DataError(f"two tracks have the name '{name}': {named[name]} and {path}")
        named[name] = path
    return named


def _paths(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths(item)
