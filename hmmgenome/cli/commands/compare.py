from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import click

from hmmgenome.cli.framework import SeveralValues, command
from hmmgenome.cli.messages import counted, logger
from hmmgenome.cli.options import INPUT_FILE, INPUT_FILE_OR_FOLDER, OUTPUT_FILE, file_option
from hmmgenome.cli.outputs import inputs, output_text

_WINDOW = 500
_CALLS_SHOWN = 5


@command(
    "hmmgenome compare unknown.fa --models results -o hits.tsv",
    "hmmgenome compare reads.fq.gz --models a.model b.model --top 2 -o hits.tsv",
    "hmmgenome compare contigs.fa --models models -o hits.tsv --windows sources.gff3",
)
@click.argument("queries", type=INPUT_FILE)
@click.option(
    "--models",
    cls=SeveralValues,
    required=True,
    type=INPUT_FILE_OR_FOLDER,
    metavar="MODEL_OR_DIR...",
    help="Models from `train genome`: files, folders of them, or a results folder.",
)
@file_option("HITS.tsv", "The table, with one row per query.")
@click.option("--top", type=click.IntRange(1), metavar="K", help="Add the K best models' columns.")
@click.option("--all-scores", is_flag=True, help="Add a column of bits for every model.")
@click.option(
    "--windows",
    type=OUTPUT_FILE,
    metavar="FILE",
    help="Also write which model explains each stretch: as BED to a .bed file, otherwise as GFF3.",
)
@click.option(
    "--window",
    type=click.IntRange(100, 1_000_000_000),
    metavar="BASES",
    help=f"The window's length and step; by default {_WINDOW}.",
)
def compare(
    queries: Path,
    models: tuple[Path, ...],
    output: Path,
    top: int | None,
    all_scores: bool,
    windows: Path | None,
    window: int | None,
    threads: int,
) -> None:
    """Tell which known genome each query came from, if any.

    QUERIES is FASTA or FASTQ. It recognises composition, not homology, so close strains look alike.
    """
    if window and not windows:
        raise click.UsageError("--window needs --windows FILE")
    if windows and windows.resolve() == output.resolve():
        raise click.UsageError("--windows and -o must name different files")

    from hmmgenome.api.comparison import load_scorer
    from hmmgenome.compare import streaming
    from hmmgenome.core.errors import DataError
    from hmmgenome.core.progress import track
    from hmmgenome.formats import tsv
    from hmmgenome.formats.hits import format_columns
    from hmmgenome.formats.names import model_files
    from hmmgenome.formats.regions import region_writer
    from hmmgenome.formats.sequences import read_entries

    files = model_files(models)
    inputs().extend(files.values())
    parts = streaming.compare(
        load_scorer(files),
        read_entries(queries),
        top=top or 0,
        all_scores=all_scores,
        window=(window or _WINDOW) if windows else None,
        threads=threads,
    )
    calls: Counter[str] = Counter()
    named: set[str] = set()
    with ExitStack() as stack:
        table = stack.enter_context(output_text(output))
        if windows:
            write_stretches = region_writer(stack.enter_context(output_text(windows)), windows)
        for part in track(
            parts, "Comparing", unit="queries", size=lambda p: len(p.columns["call"])
        ):
            if not calls:
                table.write(tsv.format_row(part.columns))
            table.write(format_columns(part.columns))
            for stretches in part.stretches:
                if (name := stretches[0].sequence) in named:
                    raise DataError(f"{queries}: --windows needs unique names, but '{name}' recurs")
                named.add(name)
                write_stretches(stretches)
            calls.update(part.columns["call"])
    logger.info(
        "Compared %s with %s. Commonest calls: %s",
        counted(calls.total(), "sequence"),
        counted(len(files), "model"),
        ", ".join(f"{name} ({count:,})" for name, count in calls.most_common(_CALLS_SHOWN)),
    )
    logger.info("Wrote %s", " and ".join(str(path) for path in (output, windows) if path))
