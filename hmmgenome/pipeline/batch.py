"""Many small genomes in one job, so that start-up is paid once.

Snakemake deletes every output of a job that fails or reruns. A batch therefore declares only a
flag, and keeps for each genome its own record of what is up to date: a bad, new or changed genome
costs the others nothing.
"""

import json
import math
import zlib
from collections.abc import Callable
from pathlib import Path

from hmmgenome.pipeline.samples import Sample, megabases, shard_count
from hmmgenome.pipeline.tasks import Task, tasks

SMALL_MEGABASES = 20
# Once there are enough batches to keep a workstation busy, they grow instead of multiplying.
_ENOUGH_BATCHES = 8
_MOST_GROWTH = 5
_RECORD = ".batch.json"


def form_batches(
    samples: list[Sample], outdir: Path, batch_size: int, shard_size: float
) -> list[list[Sample]]:
    """Group the small genomes, if there are many.

    A genome stays with whichever of the rules and the batches first took it, since only that one
    knows what is up to date. Nothing that a run writes changes the groups, so a cluster's nodes
    agree on them.
    """
    small = [
        sample
        for sample in samples
        if megabases(sample.genome) <= SMALL_MEGABASES and shard_count(sample, shard_size) == 1
    ]
    members = [
        sample
        for sample in small
        if (outdir / sample.name / _RECORD).exists()
        or (len(small) > batch_size and not (outdir / "logs" / sample.name).exists())
    ]
    wanted = len(members) / batch_size
    count = math.ceil(max(min(wanted, _ENOUGH_BATCHES), wanted / _MOST_GROWTH))
    batches: list[list[Sample]] = [[] for _ in range(count)]
    for sample in members:
        batches[zlib.crc32(sample.name.encode(errors="replace")) % len(batches)].append(sample)
    return [batch for batch in batches if batch]


def encode(sample: Sample, outdir: Path) -> str:
    """Return one genome's work as an argument for `hmmgenome batch`."""
    return json.dumps({"folder": str(outdir / sample.name), "tasks": list(tasks(sample, outdir))})


def bring_up_to_date(work: str, run: Callable[[list[str]], object]) -> None:
    """Run each of a genome's encoded tasks whose words, inputs or outputs have changed."""
    plan = json.loads(work)
    record = Path(plan["folder"], _RECORD)
    record.parent.mkdir(parents=True, exist_ok=True)
    done = _read_record(record.parent)
    for task in (Task(*fields) for fields in plan["tasks"]):
        key = task.outputs[0]
        if done.pop(key, None) != _state(task):
            record.write_text(json.dumps(done))
            run(task.words)
        done[key] = _state(task)
    record.write_text(json.dumps(done))


def is_recorded(task: Task, folder: Path) -> bool:
    """Tell whether a batch has done this task of a genome, and nothing has changed since."""
    return _read_record(folder).get(task.outputs[0]) == _state(task)


def _read_record(folder: Path) -> dict[str, object]:
    try:
        return json.loads((folder / _RECORD).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def _state(task: Task) -> list[object]:
    files = [Path(name) for name in task.inputs + task.outputs]
    stats = [file.stat() if file.exists() else None for file in files]
    return [task.words, [stat and [stat.st_size, stat.st_mtime_ns] for stat in stats]]
