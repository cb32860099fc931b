import shlex
from pathlib import Path

import click

from hmmgenome.cli.framework import SeveralValues, command
from hmmgenome.cli.options import folder_option

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)
_SEQUENCES = click.Path(exists=True, allow_dash=True, path_type=Path)


@command(
    "hmmgenome run genome.fa.gz -o results --cores 8",
    "hmmgenome run refs/ --queries unknown.fa -o results",
    "hmmgenome run phage.fa -o results --config genes.circular=true export.format=genbank",
    "hmmgenome run --samples samples.tsv -o results --profile slurm",
)
@click.argument("genomes", nargs=-1, type=_SEQUENCES, metavar="GENOME...")
@folder_option
@click.option(
    "--queries", type=_SEQUENCES, metavar="FASTA", help="Sequences to compare with each genome."
)
@click.option("--samples", type=_FILE, metavar="TSV", help="A sample sheet of genomes and options.")
@click.option(
    "--models",
    cls=SeveralValues,
    type=_FILE_OR_FOLDER,
    metavar="MODEL_OR_DIR...",
    help="Earlier genome models to compare the queries with too.",
)
@click.option("--configfile", type=_FILE, metavar="YAML", help="The workflow's settings.")
@click.option(
    "--config",
    cls=SeveralValues,
    metavar="KEY=VALUE...",
    help="Single settings, such as genes.table=4.",
)
@click.option("-c", "--cores", type=click.IntRange(1), metavar="N", help="The same as --threads.")
@click.option("--profile", metavar="PROFILE", help="A Snakemake profile, or the bundled `slurm`.")
@click.option("-n", "--dry-run", is_flag=True, help="Only list the jobs that would run.")
@click.option("--snakemake", default="", metavar="'ARGS'", help="Further arguments for Snakemake.")
def run(
    genomes: tuple[Path, ...],
    output: Path,
    queries: Path | None,
    samples: Path | None,
    models: tuple[Path, ...],
    configfile: Path | None,
    config: tuple[str, ...],
    cores: int | None,
    profile: str | None,
    dry_run: bool,
    snakemake: str,
    threads: int,
) -> None:
    """Run the whole workflow: genes, islands, reports and comparison.

    Each GENOME is a file or a folder of them. A second run redoes only what has changed, and a bad
    genome does not stop the others.
    """
    from hmmgenome.pipeline.config import gather_config
    from hmmgenome.pipeline.runner import as_file, run_workflow

    if not (genomes or samples or models or configfile or config):
        raise click.UsageError("name a GENOME, or give --samples or --configfile")
    if unclear := [entry for entry in config if "=" not in entry]:
        raise click.BadParameter(f"'{unclear[0]}' is not KEY=VALUE", param_hint="--config")
    if [*genomes, queries].count(Path("-")) > 1:
        raise click.UsageError("standard input can be read only once")
    genomes = tuple(as_file(genome, output) for genome in genomes)
    queries = queries and as_file(queries, output)
    named = {"genome": genomes, "queries": queries, "samples": samples, "models": models}
    settings = gather_config(configfile, config) | {k: v for k, v in named.items() if v}
    words = ["--cores", str(cores or threads)] if cores or not profile else []
    words += ["--dry-run"] if dry_run else []
    words += shlex.split(snakemake)
    click.get_current_context().exit(run_workflow(settings, output, profile, words))
