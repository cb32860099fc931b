"""A made-up eukaryote's results, and a real browser to look at them with."""

import json
import random
import subprocess
import sys
from dataclasses import dataclass, field

import pytest

from hmmgenome.formats import gff3
from hmmgenome.formats.sequences import read_genome
from hmmgenome.sequence.features import Feature, feature_id

MARKUP = "</script><img/src=x/onerror=alert(1)>"
NAMES = ["chr1", "HLA:2-é", MARKUP]


def _features(name):
    for number, start in enumerate(range(1000, 50_000, 4000), 1):
        gene, rna, cds = (feature_id(name, f"{kind}{number}") for kind in ("gene", "mRNA", "cds"))
        strand, end = "+-"[number % 2], start + 1500 + 30 * number
        yield Feature(name, "gene", start, end, strand, 1 - number / 50, attributes={"ID": gene})
        yield Feature(name, "mRNA", start, end, strand, attributes={"ID": rna, "Parent": gene})
        for part in [(start, start + 300), (start + 600 + 3 * number, end)]:
            yield Feature(name, "exon", *part, strand, attributes={"Parent": rna})
            yield Feature(name, "CDS", *part, strand, 0.9, 0, {"ID": cds, "Parent": rna})
    attributes = {"ID": feature_id(name, "island1"), "note": MARKUP}
    yield Feature(name, "CpG_island", 4000, 6000, score=0.97, attributes=attributes)


@pytest.fixture(scope="session")
def results(tmp_path_factory, cli):
    root = tmp_path_factory.mktemp("pages")
    folder, letters = root / "results" / "my <b> #1", random.Random(1)
    folder.mkdir(parents=True)
    records = [
        f">{name} {MARKUP}\n{''.join(letters.choices('ACGT', k=60_000))}\n" for name in NAMES
    ]
    (root / "in.fa").write_text("".join(records))
    parts = [gff3.format_record(r, _features(r.name)) for r in read_genome(root / "in.fa")]
    (root / "in.gff3").write_text(gff3.HEADER + "".join(parts))
    training = {"history": [-900, -500, -410, -400], "stop_reason": "converged"}
    donor = [[0.3, 0.3, 0.2, 0.2], [0, 0, 1, 0], [0, 0.02, 0, 0.98], [0.7, 0.1, 0.1, 0.1]]
    genes = {"kind": "eukaryote", "kind_reason": "its genes have introns", "table": 1}
    genes |= {"training": training, "signals": {"donor": {"offset": -1, "frequencies": donor}}}
    (folder / "genes.json").write_text(json.dumps(genes | {"warnings": [f"{MARKUP} is odd"]}))
    (folder / "cpg.json").write_text(
        json.dumps({"reason": "CpG is depleted", "training": training})
    )
    hits = folder.parent / "comparison.tsv"
    hits.write_text(f"query\tlength\tbest_model\tcall\n{MARKUP}\t3000\tx\tunknown\n")
    cli("index", root / "in.fa", "-o", folder / "genome.fa")
    cli("merge", root / "in.gff3", "-o", folder / "annotation.gff3")
    cli("report", folder)
    cli("summary", folder, "-o", folder.parent, "--comparison", hits)
    return folder


@pytest.fixture(scope="session")
def chromium(need):
    from playwright.sync_api import sync_playwright

    path = need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@dataclass
class Tab:
    page: object
    requests: list = field(default_factory=list)
    complaints: list = field(default_factory=list)

    def pixels(self, track, colour):
        """Wait until a track of the genome browser has drawn something in a colour."""
        canvas = self.page.locator(".igv-viewport", has_text=track).locator("canvas")
        count = """(canvases, colour) => canvases.map((canvas) => {
            const { width, height } = canvas;
            const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
            const matches = (i) => colour.every((value, k) => data[i + k] == value);
            return data.filter((_, i) => i % 4 == 0 && matches(i)).length;
        }).reduce((a, b) => a + b, 0)"""
        for _ in range(150):
            if found := canvas.evaluate_all(count, list(bytes.fromhex(colour))):
                return found
            self.page.wait_for_timeout(200)
        return 0


@pytest.fixture
def tab(chromium):
    """A page that must stay off the network, show no dialog and keep its console clean."""
    context = chromium.new_context(viewport={"width": 1250, "height": 1000})
    tab = Tab(context.new_page())
    tab.page.on("request", lambda request: tab.requests.append(request))
    tab.page.on("pageerror", lambda error: tab.complaints.append(str(error)))
    tab.page.on("dialog", lambda dialog: (tab.complaints.append("dialog"), dialog.dismiss()))
    tab.page.on("console", lambda message: tab.complaints.append(message.text))
    yield tab
    context.close()
    # Chromium's one hint is about this file's own reading of pixels.
    assert [text for text in tab.complaints if "willReadFrequently" not in text] == []
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")
    assert [request.url for request in tab.requests if not request.url.startswith(local)] == []


@pytest.fixture(scope="session")
def server(results):
    """The address of `hmmgenome view` on the results."""
    command = [sys.executable, "-m", "hmmgenome", "view", str(results.parent)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield process.stdout.readline().split()[1]
        process.terminate()
