import click

from hmmgenome.cli.framework import command
from hmmgenome.cli.messages import EXPECTED_ERRORS, explain, logger


@command()
@click.argument("work", nargs=-1, required=True)
def batch(work: tuple[str, ...], threads: int) -> None:
    """Do the workflow's steps for many small genomes in one process. The workflow calls this."""
    import json
    import traceback

    from hmmgenome.pipeline.batch import bring_up_to_date

    program = click.get_current_context().find_root().command

    def run(words: list[str]) -> None:
        program.main([*words, "--threads", str(threads)], standalone_mode=False)

    handlers, logger.handlers = logger.handlers, []  # Each command brings its own.
    failures = []
    for genome in work:
        try:
            bring_up_to_date(genome, run)
        except click.ClickException as error:
            failures.append(error.format_message())
        except EXPECTED_ERRORS as error:
            failures.append(explain(error))
        except Exception:  # Even a fault of ours with one genome must not cost the others.
            failures.append(f"{json.loads(genome)['folder']}: {traceback.format_exc()}")
    logger.handlers = handlers
    for failure in failures:
        logger.error("%s", failure)
    if failures:
        click.get_current_context().exit(1)


batch.hidden = True
