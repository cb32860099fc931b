"""Damaged files get a clear error or a result, and never a traceback or a huge allocation.

HMMGENOME_FUZZ multiplies the number of rounds.
"""

import gzip
import io
import json
import os
import random
import tracemalloc
import zipfile
from contextlib import suppress

import numpy as np
import pytest

from hmmgenome import DataError, evaluate, read_genome
from hmmgenome.core.archive import pack, unpack
from hmmgenome.formats.annotations import read_annotation
from hmmgenome.formats.bedgraph import read_bedgraph
from hmmgenome.formats.browser import write_merged
from hmmgenome.formats.export import WRITERS, arrange
from hmmgenome.formats.hints import read_hints
from hmmgenome.formats.islands import read_islands
from hmmgenome.formats.known_genes import read_genes
from hmmgenome.formats.models import FORMAT, read_model
from hmmgenome.formats.output import output_folder
from hmmgenome.sequence.genome import Entry, Genome

ROUNDS = 150 * int(os.environ.get("HMMGENOME_FUZZ", 1))
LETTERS = b"CCCATGAAACGTAAGTTTAGCCGGGTAACCCTTAGGGTTTCATCCC"
GENOME = Genome.of([Entry("c", LETTERS, circular=True), Entry("d", LETTERS)])
SAMPLES = {
    "fasta": b">c one\nACGTNacgt\nACGT\n;note\n>d circular=true\nGGCC\n",
    "fastq": b"@c one\nACGT\n+\nIIII\n@d\nGG\n+\n@I\n",
    "genbank": b"LOCUS       c                         46 bp    DNA     circular BCT 01-JAN-1980\n"
    b"DEFINITION  x.\nACCESSION   c\nVERSION     c\nFEATURES             Location/Qualifiers\n"
    b'     CDS             join(4..10,21..28)\n                     /locus_tag="a"\n'
    b"     CDS             complement(32..>43)\n                     /codon_start=1\n"
    b"ORIGIN\n        1 " + LETTERS + b"\n//\n",
    "gff3": b"##gff-version 3\n##sequence-region c 1 46\n"
    b"c\t.\tmRNA\t4\t28\t0.5\t+\t.\tID=t;Parent=g\n"
    b"c\t.\tCDS\t4\t10\t.\t+\t0\tID=x;Parent=t;transl_table=11\n"
    b"c\t.\tCDS\t21\t28\t.\t+\t2\tParent=t\n"
    b"d\t.\tCDS\t32\t43\t1\t-\t0\tID=y;partial=10\n"
    b"d\t.\tCpG_island\t2\t9\t1\t.\t.\tID=i\n"
    b"d\t.\tintron\t11\t20\t0\t+\t.\tmult=3;src=E\n",
    "gtf": b'c\t.\tCDS\t4\t10\t.\t+\t0\ttranscript_id "t";\n'
    b'c\t.\tCDS\t21\t25\t.\t+\t2\ttranscript_id "t";\n'
    b'c\t.\tstop_codon\t26\t28\t.\t+\t0\ttranscript_id "t";\n',
    "bed": b"track name=x\nc\t0\t10\t1.5\nc\t10\t20\tNA\nd\t5\t9\t-2\n",
    "gzip": gzip.compress(b">c\n" + LETTERS, mtime=0),
}
TOKENS = [
    *(bytes([byte]) for byte in b'\t\n\r \0\xff>@;=%"#,.-+019<(^'),
    *(b"", b"-1", b"1e999", b"nan", b"9" * 19),
    *(b"9" * 5000, b"%0A", "²\u2028".encode(), b"4294967296"),
]


def mutate(data, chance):
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 1, 1, 2, 8, 50])
        other = chance.randrange(len(data) + 1)
        patch = chance.choice([chance.choice(TOKENS), data[other : other + chance.randint(1, 40)]])
        data = data[:start] + patch + data[end:]
    return data


def export_all(path):
    sequences = arrange(GENOME, read_annotation(path).features)
    for write in WRITERS.values():
        write(sequences, io.StringIO())


def merge(path):
    with output_folder(path.parent) as outputs:
        write_merged([path], outputs, "merged.gff3")


READERS = [
    read_genome,
    read_bedgraph,
    export_all,
    merge,
    lambda path: evaluate(path, path),
    *(
        lambda path, read=read: read(path, GENOME)
        for read in (read_genes, read_hints, read_islands)
    ),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", SAMPLES)
def test_text_files(tmp_path, format):
    chance, path, accepted = random.Random(format), tmp_path / "file", 0
    for _ in range(ROUNDS):
        path.write_bytes(mutate(SAMPLES[format], chance))
        for read in READERS:
            with suppress(DataError):
                read(path)
                accepted += 1
    assert 0 < accepted < ROUNDS * len(READERS)


def test_damaged_archives_are_refused_or_unchanged():
    content, chance = pack({"a": [np.arange(9.0)], "b": "text"}), random.Random(0)
    for _ in range(10 * ROUNDS):
        with suppress(DataError):
            assert pack(unpack(mutate(content, chance))) == content


def archive(document, array=b"", compression=zipfile.ZIP_DEFLATED, **claims):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression, compresslevel=1) as file:
        file.writestr("data.json", document if isinstance(document, str) else json.dumps(document))
        file.writestr("0.npy", array)
        for name, value in claims.items():
            setattr(file.getinfo("0.npy"), name, value)
    return buffer.getvalue()


def npy(descr, shape, content=b""):
    buffer = io.BytesIO()
    header = {"descr": descr, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(buffer, header)
    return buffer.getvalue() + content


ARRAY = {"$array": "0.npy"}
HEADER = {"format": FORMAT, "version": 1, "kind": "cpg", "model": {}, "report": {}}
HOSTILE = {
    "huge array": (lambda: archive({"a": ARRAY}, npy("<f8", (1 << 40,))), "damaged"),
    "huge empty array": (lambda: archive({"a": ARRAY}, npy("<f8", (0, 1 << 40))), "damaged"),
    "pickle": (lambda: archive({"a": ARRAY}, npy("|O", (1,), b"12345678")), "damaged"),
    "repeated array": (lambda: archive({"a": [ARRAY] * 9}, npy("|u1", (1,), b"1")), "damaged"),
    "declared bomb": (lambda: archive({}, file_size=1 << 31), "limit of 512 MB"),
    "hidden bomb": (lambda: archive({}, bytes(30 << 20), file_size=10), "damaged"),
    "bzip2": (lambda: archive({}, compression=zipfile.ZIP_BZIP2), "damaged"),
    "deep nesting": (lambda: archive("[" * 100_000), "damaged"),
    "text": (lambda: b">a\nACGT\n", "not an hmmgenome model"),
    "other data": (lambda: archive({}), "not an hmmgenome model"),
    "future": (lambda: archive(HEADER | {"version": 99}), "version 99.*upgrade"),
    "wrong kind": (lambda: archive(HEADER | {"kind": "genes"}), "gene model.*genes --model"),
    "bad report": (lambda: archive(HEADER | {"report": {"warnings": 3}}), "damaged"),
}


@pytest.mark.parametrize("case", HOSTILE)
def test_hostile_model_files_are_refused_in_little_memory(tmp_path, case):
    make, message = HOSTILE[case]
    (tmp_path / "x.model").write_bytes(make())
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match=f"x.model: .*{message}"):
            read_model(tmp_path / "x.model", cpg=dict)
        assert tracemalloc.get_traced_memory()[1] < 10 << 20
    finally:
        tracemalloc.stop()
