"""Encode arguments for a child, as the bytes of their arrays and then a pickle of all else.

Only a child unpickles, and only what the judge wrote. What comes back is never a pickle.
"""

import io
import pickle
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.model.values import DTYPES, Array, ArrayKind, Opaque, Value, mapped
from grader.runner import wire

Build = Callable[[ArrayKind, NDArray[Any]], Any]
# An array's kind, dtype, shape, number of entries, and offset in the payload.
_ArrayReference = tuple[ArrayKind, str, tuple[int, ...], int, int]


def dump(values: Value) -> tuple[list[wire.Chunk], int]:
    """Return the chunks of a payload, and the offset in bytes at which its pickle starts."""
    pickler = _Pickler(stream := io.BytesIO())
    # Copy the containers. Pickle would keep a list shared by two calls, and the first could change
    # it.
    pickler.dump(mapped(lambda leaf: leaf, values))
    return [*pickler.chunks, stream.getvalue()], pickler.end


def load(payload: bytearray, start: int, build: Build) -> Any:
    """Decode a payload from `dump`. `build` makes each array from a view of the payload."""
    return _Unpickler(payload, start, build).load()


class _Pickler(pickle.Pickler):
    """Puts each array's bytes in `chunks`, and pickles only a reference to them."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.chunks: list[wire.Chunk] = []
        self.end = 0

    def persistent_id(self, value: object) -> _ArrayReference | None:
        if not isinstance(value, Array) or value.data is None:
            return None
        data, padding = wire.bytes_of(value.data)
        self.chunks += data, padding
        offset, self.end = self.end, self.end + len(data) + len(padding)
        return value.kind, value.dtype, value.shape, value.data.size, offset


class _Unpickler(pickle.Unpickler):
    def __init__(self, payload: bytearray, start: int, build: Build) -> None:
        super().__init__(io.BytesIO(payload[start:]))
        self._payload = payload
        self._build = build

    def find_class(self, module: str, name: str) -> Any:
        """Look a class up without an import, which could find a submission's own `grader.py`."""
        return {"Opaque": Opaque}[name]

    def persistent_load(self, reference: _ArrayReference) -> Any:
        kind, dtype, shape, size, offset = reference
        data = np.frombuffer(self._payload, DTYPES[dtype], size, offset)
        return self._build(kind, data.reshape(shape))
