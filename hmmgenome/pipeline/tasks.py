"""The calls of the command line that make a genome's results."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hmmgenome.pipeline.layout import DECODED, EXPORTED, INDEXED, MERGED, REPORTED
from hmmgenome.pipeline.options import Options
from hmmgenome.pipeline.samples import Sample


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

    model = str(outdir / "models" / f"{sample.name}.model")
    yield train("genome", Options(settings["genome_model"]), model)
    for step in sample.steps:
        model = str(settings[step].get("model", f"{folder}/training/{step}.model"))
        if sample.trains(step):
            yield train(step, sample.training(step), model)
        options = sample.decoding(step)
        words = [step, genome, "--model", model, "-o", folder, *options.words]
        yield Task(words, [genome, model, *options.files], inside(*DECODED[step]))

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
