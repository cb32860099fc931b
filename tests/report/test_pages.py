import csv
import shutil

import pytest
from playwright.sync_api import expect

from hmmgenome.report import pages

GENE, ISLAND, GC = "2563a8", "14866d", "aab6c3"
ESCAPED = "%3C%2Fscript%3E%3Cimg%2Fsrc%3Dx%2Fonerror%3Dalert%281%29%3E"


@pytest.fixture(params=["file", "server"])
def report(request, tab, results):
    """The genome's report, reached from the index page."""
    served = request.param == "server"
    tab.page.goto(
        request.getfixturevalue("server") if served else f"{results.parent.as_uri()}/index.html"
    )
    tab.page.get_by_role("link", name=results.name).click()
    return tab


def test_features_are_drawn_and_a_click_goes_to_one(report):
    page = report.page
    assert report.pixels("Genes", GENE) > 100
    assert report.pixels("CpG islands", ISLAND) > 100
    assert report.pixels("GC %", GC) > 100
    assert page.locator("#features tbody tr").count() == 3 * 14

    for words, place in [
        ("chr1_gene10", "chr1:36,101-39,700"),
        ("HLA gene10", "HLA:2-%C3%A9:36,101-39,700"),
        ("script gene10", f"{ESCAPED}:36,101-39,700"),
    ]:
        page.fill("#search", words)
        page.locator("#features tbody tr").click()
        expect(page.locator(".igv-search-input")).to_have_value(place)
        assert report.pixels("Genes", GENE) > 100


def test_users_text_stays_text(report):
    page = report.page
    expect(page.locator("h1")).to_have_text("my <b> #1")
    expect(page.locator(".warning")).to_contain_text("</script><img")
    page.fill("#search", "script island")
    expect(page.locator("#features tbody tr").last).to_contain_text("</script><img")
    page.locator("#features tbody tr").last.click()
    expect(page.locator(".igv-search-input")).to_have_value(f"{ESCAPED}:3,001-7,000")
    assert report.pixels("CpG islands", ISLAND) > 100
    page.locator(".igv-viewport", has_text="CpG islands").click(position={"x": 550, "y": 12})
    expect(page.locator(".igv-ui-popover")).to_contain_text("</script><img")
    assert page.locator("img").count() == 0


def test_decisions_and_plots_are_shown(tab, results):
    tab.page.goto((results / "report.html").as_uri())
    expect(tab.page.locator(".decisions")).to_contain_text("Eukaryote Its genes have introns.")
    assert tab.page.locator("figcaption b").all_text_contents() == [
        *("Gene length", "Intron length", "Island length", "Gene posterior", "Island posterior"),
        *("Donor", "Training the gene model", "Training the island model"),
    ]
    tab.page.get_by_role("button", name="Posterior").click()
    expect(tab.page.locator("#features tbody tr").first).to_contain_text("0.740")
    assert tab.pixels("Genes", GENE) > 100


def test_a_genome_without_annotation_still_has_its_browser(tab, results, tmp_path, cli):
    for name in ("genome.fa", "genome.fa.fai"):
        shutil.copy(results / name, tmp_path)
    cli("report", tmp_path)
    tab.page.goto((tmp_path / "report.html").as_uri())
    assert tab.pixels("GC %", GC) > 100


def test_a_large_genome_gets_a_small_report(tab, results, tmp_path, cli, monkeypatch):
    monkeypatch.setattr(pages, "MAX_EMBEDDED_BYTES", 1000)
    monkeypatch.setattr(pages, "ROWS_WITHOUT_BROWSER", 10)
    folder = shutil.copytree(results, tmp_path / "large")
    cli("report", folder)
    assert (folder / "report.html").stat().st_size < 100_000
    tab.page.goto((folder / "report.html").as_uri())
    expect(tab.page.locator(".notice")).to_contain_text("hmmgenome view")
    expect(tab.page.locator(".notice")).to_contain_text("first 10 of 42")
    assert tab.page.locator("#features tbody tr").count() == 10


def test_the_index_shows_summary_and_comparison(tab, results):
    tab.page.goto((results.parent / "index.html").as_uri())
    expect(tab.page.locator("#summary tbody")).to_contain_text("180 kb")
    expect(tab.page.locator("#comparison td").first).to_contain_text("</script><img")


def test_the_summary_counts(results):
    with (results.parent / "summary.tsv").open() as handle:
        [row] = csv.DictReader(handle, delimiter="\t")
    letters = "".join(
        line for line in (results / "genome.fa").read_text().split("\n") if ">" not in line
    )
    assert float(row["gc_percent"]) == round((letters.count("G") + letters.count("C")) / 1800, 2)
    coding = 3 * sum(1200 + 27 * number for number in range(1, 14))
    assert float(row["coding_percent"]) == round(coding / 1800, 2)
    counts = [row[key] for key in ("sequences", "bases", "n50", "genes", "cpg_islands")]
    assert counts == ["3", "180000", "60000", "39", "3"]


def test_a_folder_without_results_is_named(cli, tmp_path):
    assert "genome.fa is missing" in cli("report", tmp_path, code=1).output
    assert "no index.html or report.html" in cli("view", tmp_path, code=1).output
