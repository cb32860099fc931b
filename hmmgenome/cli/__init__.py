"""The command line. Each module in `commands` is one command."""

from hmmgenome.cli.program import hmmgenome, main

__all__ = ["hmmgenome", "main"]
