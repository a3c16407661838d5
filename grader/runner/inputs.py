"""Arguments as the judge sends them: the bytes of their arrays, and then a pickle of all else.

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
_Place = tuple[ArrayKind, str, tuple[int, ...], int, int]  # the dtype, shape, size and offset


def dump(values: Value) -> tuple[list[wire.Chunk], int]:
    """A payload, and where its pickle starts."""
    pickler = _Pickler(stream := io.BytesIO())
    # A pickle would keep a list that two calls share as one, for the first call to change.
    pickler.dump(mapped(lambda leaf: leaf, values))
    return [*pickler.chunks, stream.getvalue()], pickler.end


def load(payload: bytearray, start: int, build: Build) -> Any:
    """`build` makes each array from a view of the payload."""
    return _Unpickler(payload, start, build).load()


class _Pickler(pickle.Pickler):
    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.chunks: list[wire.Chunk] = []
        self.end = 0

    def persistent_id(self, value: object) -> _Place | None:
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
        """Not by an import, which the submission's own `grader.py` might answer."""
        return {"Opaque": Opaque}[name]

    def persistent_load(self, place: _Place) -> Any:
        kind, dtype, shape, size, offset = place
        data = np.frombuffer(self._payload, DTYPES[dtype], size, offset)
        return self._build(kind, data.reshape(shape))
