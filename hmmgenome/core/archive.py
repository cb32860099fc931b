"""Nested data as bytes: a zip of one JSON document and the arrays that it refers to.

Model files and bundled parameters are both stored this way. Nothing is pickled, and equal data
gives equal bytes.
"""

import io
import json
import math
import zipfile
from importlib import resources
from typing import Any

import numpy as np

from hmmgenome.core.errors import DataError

Data = dict[str, Any]
"""JSON values and NumPy arrays, nested in dictionaries and lists."""

MAX_BYTES = 512 << 20
"""The most that an archive may hold, packed or unpacked."""

_MAX_DOCUMENT_BYTES = 16 << 20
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
    """Undo `pack`. No size that the content declares is believed until it has been checked."""
    if not content.startswith(b"PK"):
        raise DataError("this is not an hmmgenome model file")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = _read_members(archive)

        def resolve(value: Data) -> object:
            return _load_array(members.pop(value[_ARRAY])) if _ARRAY in value else value

        return dict(json.loads(members.pop(_DOCUMENT), object_hook=resolve))
    except DataError:
        raise
    # Between them zipfile, zlib, json and NumPy raise a dozen kinds of error on damaged bytes.
    except Exception as error:
        raise DataError(f"the model file is truncated or damaged ({error!r:.200})") from error


def _read_members(archive: zipfile.ZipFile) -> dict[str, bytes]:
    members = archive.infolist()
    if sum(member.file_size for member in members) > MAX_BYTES:
        raise DataError(f"the model unpacks to more than the limit of {MAX_BYTES >> 20} MB")
    if archive.getinfo(_DOCUMENT).file_size > _MAX_DOCUMENT_BYTES:
        raise DataError(f"the model's text passes the limit of {_MAX_DOCUMENT_BYTES >> 20} MB")
    # zipfile can bound what deflate unpacks to, and only when asked for a size.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise ValueError("unknown compression")
    return {member.filename: archive.open(member).read(member.file_size) for member in members}


def _load_array(content: bytes) -> np.ndarray:
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in "biufSU" or not dtype.isnative or not dtype.itemsize:
        raise ValueError(f"an array of type {dtype}")
    fits = math.prod(shape) * dtype.itemsize == len(content) - stream.tell()
    if not fits or math.prod(filter(None, shape)) > MAX_BYTES:
        raise ValueError(f"an array that does not hold its shape {shape}")
    return np.asarray(np.load(io.BytesIO(content), allow_pickle=False), order="C")


def bundled(package: str, name: str) -> Data:
    """Load parameters that ship inside a package."""
    return unpack(resources.files(package).joinpath(name).read_bytes())
