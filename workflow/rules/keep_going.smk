# Snakemake starts no job that waits for a failed one. So with --keep-going, the comparison and the
# summary are made here from whatever did finish.

import subprocess
import time

STARTED = time.time()


def stand_in(rule, arguments):
    """Run a rule's command here and now, and tell whether it succeeded."""
    log, threads = partial_log(rule), workflow.resource_settings.cores or 1
    started = time.ctime()  # Each log differs from the last, or Snakemake would see no change.
    try:
        shell(
            "(echo {started:q}; {PROGRAM:q} {rule} {arguments:q} --threads {threads})"
            " 2>&1 | tee {log:q} | tail -n +2 >&2"
        )
    except subprocess.CalledProcessError:
        return False
    return True


def gather_what_finished():
    finished = {path for one in plan.samples.values() for path in plan.finished_results(one)}
    trained = [name for name in plan.samples if genome_model(name) in finished]
    reported = [name for name in plan.samples if out(name, "overview.json") in finished]
    results = comparison() + other_results()
    if comparison() and not all(Path(path).exists() for path in of_every_genome(genome_model)):
        if not ((trained or plan.earlier_models) and stand_in("compare", compare_arguments(trained))):
            results = plan.toolbox_results()
    results = [path for path in results if Path(path).exists()]
    if reported or results:
        tables = [path for path in comparison() if path in results]
        links = [path for path in other_results() if path in results]
        unfinished = [f"--unfinished={name}" for name in plan.samples if name not in reported]
        stand_in("summary", summary_arguments(reported, tables, links) + unfinished)


onerror:
    interrupted = workflow.scheduler.running or workflow.scheduler._user_kill
    if workflow.execution_settings.keep_going and not (interrupted or USES_CONDA):
        gather_what_finished()
    # The causes have scrolled away behind Snakemake's account of the failed jobs.
    for error in plan.errors_since(STARTED):
        print(error, file=sys.stderr)
