"""Store a model of every kind in the current format version, with the results that it gives.

    python scripts/store_models.py

Run it once, when a release brings a new version or kind. The tests then hold every later release to
these files, so it adds only what is missing.
"""

import gzip
import json
import tempfile
from contextlib import chdir
from pathlib import Path

from hmmgenome import read_genome
from hmmgenome.cli import hmmgenome
from hmmgenome.formats import fasta
from hmmgenome.formats.models import VERSION

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "tests" / "data" / "models" / f"version{VERSION}"
OWN_MODEL = ROOT / "examples" / "gc_content.yaml"
SOURCES = {"bacterium": "ecoli.fna.gz", "human": "human_chr20_part.fna.gz"}
TRAINING = range(0, 400_000, 20_000)
UNSEEN = {"bacterium": range(1_000_000, 1_012_000, 6_000), "human": range(400_000, 500_000, 50_000)}

GENES = ("genes SEQUENCE --model MODEL -o OUT", "genes.gff3")
CASES = {
    # name: (sequence, how it is trained, how it is applied, the file that is recorded)
    "cpg": ("human", "cpg", "cpg SEQUENCE --model MODEL -o OUT", "cpg_islands.gff3"),
    "prokaryote": ("bacterium", "genes --kind prokaryote", *GENES),
    "metagenome": ("bacterium", "genes --metagenome", *GENES),
    "eukaryote": ("human", "genes --kind eukaryote", *GENES),
    "genome": (
        "bacterium",
        "genome",
        "compare SEQUENCE --models MODEL -o OUT/hits.tsv",
        "hits.tsv",
    ),
    "custom": (
        "bacterium",
        "custom --model OWN",
        "decode SEQUENCE --model MODEL -o OUT/runs.gff3",
        "runs.gff3",
    ),
}


def pieces(sequence: str, starts: range) -> bytes:
    record = read_genome(ROOT / "examples" / "data" / SOURCES[sequence]).records[0]
    entries = (fasta.format_entry(f"at{i}", record.letters(i, i + starts.step)) for i in starts)
    return gzip.compress("".join(entries).encode(), mtime=0)


def store(name: str, scratch: Path) -> None:
    sequence, training, applying, result = CASES[name]
    model, unseen = f"{name}.model", Path(f"{sequence}.fa.gz")
    if not unseen.exists():
        unseen.write_bytes(pieces(sequence, UNSEEN[sequence]))
    (scratch / "training.fa.gz").write_bytes(pieces(sequence, TRAINING))
    options = [str(OWN_MODEL) if word == "OWN" else word for word in training.split()]
    run("train", *options, str(scratch / "training.fa.gz"), "-o", model)
    words = applying.replace("SEQUENCE", unseen.name).replace("MODEL", model).split()
    run(*(word.replace("OUT", str(scratch)) for word in words))
    lines = (scratch / result).read_text().splitlines()
    record = {"command": words, "file": result, "lines": lines}
    Path(f"{name}.json").write_text(json.dumps(record, indent=1) + "\n")


def run(*words: str) -> None:
    hmmgenome.main(words, standalone_mode=False)


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    with chdir(FOLDER), tempfile.TemporaryDirectory() as scratch:
        for name in CASES:
            if not Path(f"{name}.json").exists():
                store(name, Path(scratch))
