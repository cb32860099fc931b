"""How `decode` and `align` write what they find."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from hmmgenome.cli.messages import counted, logger
from hmmgenome.cli.outputs import output_text
from hmmgenome.core.errors import DataError
from hmmgenome.core.progress import track
from hmmgenome.formats.regions import region_writer
from hmmgenome.formats.text import display_name
from hmmgenome.sequence.features import Feature
from hmmgenome.sequence.genome import Record

_LABELS_SHOWN = 10


def write_labels(
    results: Iterable[tuple[Record, list[Feature]]], bases: int, source: Path, output: Path
) -> None:
    found: Counter[object] = Counter()
    with output_text(output) as handle:
        write = region_writer(handle, output)
        try:
            for record, features in track(results, "Labelling", bases, size=lambda r: r[0].length):
                write(features, record)
                found.update(feature.attributes["Name"] for feature in features)
        except DataError as error:
            raise DataError(f"{display_name(source)}: {error}") from None
    commonest = ", ".join(f"{count:,} {label}" for label, count in found.most_common(_LABELS_SHOWN))
    logger.info(
        "Wrote %s to %s (%s)", counted(found.total(), "feature"), output, commonest or "none"
    )
