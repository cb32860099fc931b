"""Many small genomes in one job, so that start-up is paid once.

Snakemake deletes every output of a job that fails or reruns. A batch therefore declares only a
flag, and keeps for each genome its own record of what is up to date: a bad, new or changed genome
costs the others nothing.
"""

import json
import math
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hmmgenome.pipeline.layout import DECODED, EXPORTED, INDEXED, MERGED, REPORTED
from hmmgenome.pipeline.options import Options
from hmmgenome.pipeline.samples import Sample, megabases, shard_count

SMALL_MEGABASES = 20
# Once there are enough batches to keep a workstation busy, they grow instead of multiplying.
_ENOUGH_BATCHES = 8
_MOST_GROWTH = 5
_RECORD = ".batch.json"


class Task(NamedTuple):
    """One call of the command line."""

    words: list[str]
    inputs: list[str]
    outputs: list[str]


def tasks(sample: Sample, outdir: Path) -> Iterator[Task]:
    """Yield, in order, the calls that the rules make for a genome that is not sharded."""
    genome, folder, settings = str(sample.genome), str(outdir / sample.name), sample.settings

    def inside(*names: str) -> list[str]:
        return [f"{folder}/{name}" for name in names]

    def train(kind: str, options: Options, model: str) -> Task:
        words = ["train", kind, genome, "-o", model, *options.words]
        return Task(words, [genome, *options.files], [model])

    for step in sample.steps:
        model = str(settings[step].get("model", f"{folder}/training/{step}.model"))
        if sample.trains(step):
            yield train(step, sample.training(step), model)
        options = sample.decoding(step)
        words = [step, genome, "--model", model, "-o", folder, *options.words]
        yield Task(words, [genome, model, *options.files], inside(*DECODED[step]))
    model = str(outdir / "models" / f"{sample.name}.model")
    yield train("genome", Options(settings["genome_model"]), model)

    indexed, merged = inside(*INDEXED), inside(*MERGED)
    parts = inside(*(DECODED[step][0] for step in sample.steps))
    yield Task(["index", genome, "-o", indexed[0]], [genome], indexed)
    if not parts:
        yield Task(["report", folder, "--steps", "none"], indexed, inside(*REPORTED))
        return
    yield Task(["merge", *parts, "-o", merged[0]], parts, merged)
    decisions = inside(*(f"{step}.json" for step in sample.steps))
    words = ["report", folder, "--steps", *sample.steps]
    yield Task(words, indexed + merged + decisions, inside(*REPORTED))
    for ending, name in EXPORTED.items():
        if name in settings["export"].get("format", ()):
            target = f"{folder}/annotation.{ending}"
            words = ["export", genome, merged[0], "-o", target, *sample.exporting(ending).words]
            yield Task(words, [genome, merged[0]], [target])
    if "reference" in settings["evaluate"]:
        inputs = [merged[0], str(settings["evaluate"]["reference"])]
        target = f"{folder}/accuracy.tsv"
        options = sample.evaluating()
        words = ["evaluate", *inputs, "-o", target, *options.words]
        yield Task(words, inputs + options.files, [target])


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
    done = {}
    with suppress(FileNotFoundError, ValueError):
        done = json.loads(record.read_bytes())
    for task in (Task(*fields) for fields in plan["tasks"]):
        key = task.outputs[0]
        if done.pop(key, None) != _state(task):
            record.write_text(json.dumps(done))
            run(task.words)
        done[key] = _state(task)
    record.write_text(json.dumps(done))


def _state(task: Task) -> list[object]:
    files = [Path(name) for name in task.inputs + task.outputs]
    stats = [file.stat() if file.exists() else None for file in files]
    return [task.words, [stat and [stat.st_size, stat.st_mtime_ns] for stat in stats]]
