"""Filling in the pages. Each is one file that needs no network."""

import base64
import hashlib
import zlib
from functools import cache
from importlib import metadata, resources
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from hmmgenome import __version__
from hmmgenome.core.archive import Data
from hmmgenome.report.plots import all_plots
from hmmgenome.report.results import ANNOTATION, SEQUENCE, Finding, Results
from hmmgenome.report.summary import Summary

MAX_EMBEDDED_BYTES = 25_000_000
"""Sequence and annotation together. This lets in bacteria and yeasts, in pages of under 10 MB."""
ROWS_WITHOUT_BROWSER = 2_000

_GZIP = 16 + zlib.MAX_WBITS
_UNSHOWN = {"transl_table", "Name"}
_FILES = {
    ANNOTATION: "genes and islands together, sorted",
    f"{ANNOTATION}.gz": "the same, indexed for IGV and JBrowse",
    SEQUENCE: "the sequence, indexed",
}
_FILES_OF_STEP = {
    "genes": {
        "genes.gff3": "genes",
        "proteins.faa": "proteins",
        "cds.fna": "coding sequences",
        "genes.json": "what was decided about genes, and why",
    },
    "cpg": {
        "cpg_islands.gff3": "CpG islands",
        "cpg_islands.bed": "CpG islands as BED",
        "cpg.json": "what was decided about islands, and why",
    },
}


def genome_page(results: Results, overview: Data, served: bool = False) -> str:
    """Return report.html. A `served` page reads the folder's files instead of holding them."""
    sources = _sources(results, served)
    findings = results.findings if sources else results.findings[:ROWS_WITHOUT_BROWSER]
    return _render(
        "genome.html",
        scripts=[_igv(), _own("genome.js")] if sources else [_own("genome.js")],
        overview=overview,
        decisions=results.decisions,
        plots=all_plots(results),
        finding_count=len(results.findings),
        files=_files(results),
        data={"overview": overview, "sources": sources, "rows": list(map(_row, findings))},
    )


def index_page(summary: Summary) -> str:
    return _render("index.html", scripts=[], **vars(summary))


def _files(results: Results) -> dict[str, str]:
    files = dict(_FILES)
    for step, own in _FILES_OF_STEP.items():
        files |= own if step in results.decisions else {}
    return {name: about for name, about in files.items() if (results.folder / name).exists()}


def _row(finding: Finding) -> list[object]:
    shown = {key: value for key, value in finding.attributes.items() if key not in _UNSHOWN}
    details = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in shown.items())
    place = [finding.sequence, finding.start, finding.end, finding.strand]
    sizes = [finding.length, len(finding.parts) or None]
    return [finding.id, finding.type, *place, *sizes, finding.posterior, details]


def _sources(results: Results, served: bool) -> Data | None:
    """Return the browser's files as links or as content, or `None` if that would be too large."""
    folder = results.folder
    names = {"sequence": SEQUENCE, "sequenceIndex": f"{SEQUENCE}.fai"}
    if results.decisions and served:
        index = "csi" if (folder / f"{ANNOTATION}.gz.csi").exists() else "tbi"
        names |= {"annotation": f"{ANNOTATION}.gz", "annotationIndex": f"{ANNOTATION}.gz.{index}"}
    elif results.decisions:
        names |= {"annotation": ANNOTATION}
    if served:
        return {role: {"url": name} for role, name in names.items()}
    if sum((folder / name).stat().st_size for name in names.values()) > MAX_EMBEDDED_BYTES:
        return None
    return {role: _packed(folder / name) for role, name in names.items()}


def _packed(path: Path) -> Data:
    # DNA has too few repeats to pay for the search for them.
    strategy = zlib.Z_HUFFMAN_ONLY if path.name == SEQUENCE else zlib.Z_DEFAULT_STRATEGY
    compressor = zlib.compressobj(wbits=_GZIP, strategy=strategy)
    content = compressor.compress(path.read_bytes()) + compressor.flush()
    return {"name": path.name, "gzip": base64.b64encode(content).decode()}


@cache
def _igv() -> str:
    # Importing igv_notebook would start IPython.
    path = metadata.distribution("igv-notebook").locate_file("igv_notebook/js/igv.min.js")
    return Path(str(path)).read_text("utf-8").partition("//# sourceMappingURL")[0]


def _own(name: str) -> str:
    return resources.files("hmmgenome.report").joinpath("templates", name).read_text("utf-8")


def _render(template: str, scripts: list[str], **values: Any) -> str:
    digests = [base64.b64encode(hashlib.sha256(text.encode()).digest()) for text in scripts]
    allowed = " ".join(f"'sha256-{digest.decode()}'" for digest in digests) or "'none'"
    page = _templates().get_template(template)
    return page.render(scripts=scripts, allowed_scripts=allowed, version=__version__, **values)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("hmmgenome.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"number": _number, "size": _size, "link": quote}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:,.1f}" if isinstance(value, float) else f"{value:,}"


def _size(bases: int) -> str:
    for size, unit in [(1e9, "Gb"), (1e6, "Mb"), (1e3, "kb")]:
        if (amount := float(f"{bases:.3g}") / size) >= 1:
            return f"{amount:g} {unit}"
    return f"{bases} bases"
