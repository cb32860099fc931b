"""Nested data as bytes: a zip of one JSON document and the arrays that it refers to.

Model files and bundled parameters are both stored this way. Nothing is pickled, and equal data
gives equal bytes.
"""

import io
import json
import zipfile
from importlib import resources
from typing import Any

import numpy as np

Data = dict[str, Any]
"""JSON values and NumPy arrays, nested in dictionaries and lists."""

_DOCUMENT = "data.json"
_ARRAY = "$array"


def pack(data: Data) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def store(name: str, content: bytes) -> None:
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)

        def refer(value: np.ndarray | np.generic) -> object:
            if isinstance(value, np.generic):
                return value.item()
            name, content = f"{len(archive.filelist)}.npy", io.BytesIO()
            np.save(content, np.asarray(value, order="C"), allow_pickle=False)
            store(name, content.getvalue())
            return {_ARRAY: name}

        store(_DOCUMENT, json.dumps(data, default=refer).encode())
    return buffer.getvalue()


def unpack(content: bytes) -> Data:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:

        def resolve(value: Data) -> object:
            if _ARRAY not in value:
                return value
            return np.load(io.BytesIO(archive.read(value[_ARRAY])), allow_pickle=False)

        return json.loads(archive.read(_DOCUMENT), object_hook=resolve)


def bundled(package: str, name: str) -> Data:
    """Load parameters that ship inside a package."""
    return unpack(resources.files(package).joinpath(name).read_bytes())
