"""`python -P launch.py ARGS` runs this copy of hmmgenome, whichever one the interpreter has."""

import runpy
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path

if __name__ == "__main__":
    # Putting the package's folder on the path would also bring in the libraries beside it.
    spec = PathFinder.find_spec("hmmgenome", [str(Path(__file__).parents[2])])
    assert spec is not None and spec.loader is not None
    package = sys.modules["hmmgenome"] = module_from_spec(spec)
    spec.loader.exec_module(package)
    runpy.run_module("hmmgenome", run_name="__main__")
