import math
import re
import shlex
import sys
from pathlib import Path

# A checkout runs its own copy of the package, whether or not another is installed.
_checkout = Path(workflow.snakefile).absolute().parents[2]
if (_checkout / "hmmgenome").is_dir():
    sys.path.insert(0, str(_checkout))

from hmmgenome.core.errors import DataError
from hmmgenome.pipeline import LAUNCHER, WORKFLOW, layout
from hmmgenome.pipeline.batch import encode
from hmmgenome.pipeline.options import Options
from hmmgenome.pipeline.plan import Plan
from hmmgenome.pipeline.samples import megabases

try:
    plan = Plan.of(config)
except DataError as error:
    raise WorkflowError(str(error)) from None

settings = plan.settings
ENVIRONMENT = str(WORKFLOW.parent / "envs" / "hmmgenome.yaml")


wildcard_constraints:
    name=r"[^/]+",
    label=r"[^/]+",


# Commands


USES_CONDA = "CONDA" in {way.name for way in workflow.deployment_settings.deployment_method}
PROGRAM = ["python" if USES_CONDA else sys.executable, "-P", str(LAUNCHER)]


def hmmgenome(arguments):
    """Return the shell line for one call, which writes to the terminal and to the rule's log."""
    program = shlex.join(PROGRAM).replace("{", "{{").replace("}", "}}")
    return f"{program} {arguments} --threads {{threads}} 2>&1 | tee {{log:q}} >&2"


# Paths


def out(*parts):
    return str(plan.outdir.joinpath(*parts))


def in_folder(names, folder="{name}"):
    return [out(folder, name) for name in names]


def output_folder(wildcards, output):
    return str(Path(output[0]).parent)


def log_of(step):
    return out("logs", "{name}", f"{step}.log")


def one_of(names):
    """Return a wildcard constraint that matches just these names."""
    return "|".join(map(re.escape, names)) or "(?!)"


# A genome's inputs and options


def sample(wildcards):
    if wildcards.name not in plan.samples:
        raise WorkflowError(f"No genome is named '{wildcards.name}'.")
    return plan.samples[wildcards.name]


def genome(wildcards):
    return str(sample(wildcards).genome)


def training_options(step):
    return lambda wildcards: sample(wildcards).training(step).words


def training_files(step):
    return lambda wildcards: sample(wildcards).training(step).files


def decoding_options(step):
    return lambda wildcards: sample(wildcards).decoding(step).words


def decoding_files(step):
    return lambda wildcards: sample(wildcards).decoding(step).files


def model_for(step):
    trained = lambda wildcards: out(wildcards.name, "training", f"{step}.model")
    return lambda wildcards: str(sample(wildcards).settings[step].get("model", trained(wildcards)))


def shards_of(step):
    def folders(wildcards):
        total = plan.shards(sample(wildcards))
        return [out(wildcards.name, f"{step}-shard-{i + 1}-of-{total}") for i in range(total)]

    return folders


def of_each_step(pattern):
    """Return an input function that gives, for each of a genome's steps, `pattern(step)`."""
    return lambda wildcards: in_folder(map(pattern, sample(wildcards).steps), wildcards.name)


def custom_model(wildcards):
    if plan.custom_training(wildcards.label):
        return out("custom", wildcards.label, f"{wildcards.name}.model")
    return settings["custom"][wildcards.label]["model"]


def custom_decoding(wildcards):
    return Options(settings["custom"][wildcards.label]).without("model", "train", "draw").words


def alignment(key):
    return lambda wildcards: settings["align"][wildcards.label][key]


WHOLE = one_of(name for name, one in plan.samples.items() if plan.shards(one) == 1)
SHARDED = one_of(name for name, one in plan.samples.items() if plan.shards(one) > 1)


# Resources


def genome_size(wildcards):
    return megabases(sample(wildcards).genome)


def scaled(fixed, per_megabase=0, most=math.inf, size=genome_size):
    """Return a resource that grows with the input, and again with each retry."""
    return lambda wildcards, attempt: math.ceil(
        attempt * min(fixed + per_megabase * size(wildcards), most)
    )


def threads_for(megabases_each, size=genome_size):
    """Return one thread for every so many megabases, up to 8."""
    return lambda wildcards: max(1, min(8, math.ceil(size(wildcards) / megabases_each)))


def shard_size(wildcards):
    return genome_size(wildcards) / int(wildcards.total)


def track_size(wildcards):
    return megabases(plan.tracks[wildcards.label])


def alignment_size(wildcards):
    return megabases(alignment("sequences")(wildcards))


def comparison_size(wildcards):
    return megabases(settings["queries"]) * (len(plan.samples) + len(plan.earlier_models))


# Batches

BATCHES = {str(number + 1): members for number, members in enumerate(plan.batches)}
BATCH_FLAGS = {number: out("logs", f"batch-{number}.done") for number in BATCHES}

for number, members in BATCHES.items():
    # The flag stands for the members' results, so it goes when one of them has gone.
    if not all(Path(path).exists() for member in members for path in plan.results(member)):
        Path(BATCH_FLAGS[number]).unlink(missing_ok=True)


def batch_inputs(wildcards):
    return [path for member in BATCHES[wildcards.number] for path in plan.inputs(member)]


def batch_size(wildcards):
    return sum(megabases(member.genome) for member in BATCHES[wildcards.number])


def of_every_genome(path_of):
    """Return what to wait for until every genome has the file `path_of(name)`."""
    return [path_of(one.name) for one in plan.unbatched] + list(BATCH_FLAGS.values())


# What a run makes


def genome_model(name):
    return out("models", f"{name}.model")


def comparison():
    return [out("comparison.tsv")] if "queries" in settings else []


def comparison_windows():
    ending = settings["compare"].get("windows") if comparison() else None
    return [out(f"comparison_windows.{ending}")] if ending else []


def other_results():
    return comparison_windows() + plan.toolbox_results()


def compare_arguments(names):
    models = [*map(genome_model, names), *map(str, plan.earlier_models)]
    options = Options(settings["compare"]).without("windows").words
    options += [f"--windows={path}" for path in comparison_windows()]
    return [str(settings["queries"]), "--models", *models, "-o", *comparison(), *options]


def summary_arguments(names, comparison, links):
    options = [f"--comparison={path}" for path in comparison] + [f"--link={path}" for path in links]
    return [*map(out, names), "-o", out(), *options]


def partial_log(rule):
    return out("logs", f"{rule}-partial.log")


def after_partial(rule):
    """Return an input that makes a rule replace what `keep_going.smk` wrote in its stead."""
    return [log for log in [partial_log(rule)] if Path(log).exists()]


def final_results():
    of_genomes = [path for one in plan.unbatched for path in plan.results(one)]
    return [out("summary.tsv"), out("index.html"), *of_genomes, *BATCH_FLAGS.values()]
