"""Serving a results folder to this machine, so that the browser can read a genome of any size."""

import socket
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from hmmgenome.core.errors import DataError
from hmmgenome.report.pages import genome_page
from hmmgenome.report.results import OVERVIEW, REPORT, Results, read_json

LOOPBACK = "127.0.0.1"


def listen(port: int) -> socket.socket:
    """Open a port on loopback; 0 takes a free one."""
    return socket.create_server((LOOPBACK, port))


def serve(folder: Path, listener: socket.socket) -> None:
    """Serve `folder`, and nothing outside it, until interrupted."""
    # Checking the host's name stops another site from reading the files by pointing its name here.
    only_local = Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])
    files = Mount("/", _ResultFiles(directory=folder, html=True))
    application = Starlette(routes=[files], middleware=[only_local])
    settings = uvicorn.Config(application, log_level="warning", timeout_graceful_shutdown=1)
    uvicorn.Server(settings).run([listener])


class _ResultFiles(StaticFiles):
    """The files as they are, except that each report comes with the full browser."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        if path == "." and not self.lookup_path("index.html")[1]:
            return RedirectResponse(REPORT)
        if Path(path).name == REPORT:
            overview, found = self.lookup_path(str(Path(path).with_name(OVERVIEW)))
            if found:
                return await run_in_threadpool(_served_report, Path(overview).parent)
        return await super().get_response(path, scope)


def _served_report(folder: Path) -> Response:
    try:
        overview = read_json(folder / OVERVIEW)
        counts = {"genes": overview.get("genes"), "cpg": overview.get("cpg_islands")}
        results = Results.read(folder, [step for step, n in counts.items() if n is not None])
        return HTMLResponse(genome_page(results, overview, served=True))
    except DataError as error:
        return PlainTextResponse(str(error), status_code=500)
