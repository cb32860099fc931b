"""The .json files that say what a command decided."""

import json
from typing import Any

from hmmgenome.core.archive import Data


def format_json(data: Data) -> str:
    return json.dumps(data, indent=2, default=_plain) + "\n"


def _plain(value: Any) -> object:
    """Turn a NumPy array or number into Python's."""
    return value.tolist()
