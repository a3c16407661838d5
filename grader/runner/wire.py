"""Frames between judge and child: two lengths, a JSON header, and the raw bytes of arrays.

In a result, a list and a scalar stand for themselves. All else is an object with one key:
`{"dict": {...}}`, `{"tuple": [...]}`, `{"opaque": words}`, and `{"tensor" or "numpy": [dtype,
shape, whether its bytes are in the payload]}`. The bytes follow in order. They and the header are
each padded to eight, so that an array can be used where it lies.
"""

import json
import math
import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.model.values import DTYPES, Array, ArrayKind, Opaque

END_OF_STEP = b"\x00\xfe\x1etensorgrade\x1e\xfe\x00"
PRINTED_BYTES = 8 << 10  # kept of each step's output
PREFIX = struct.Struct("<II")
UNBOUNDED = (1 << 32) - 1
Chunk = bytes | NDArray[np.uint8]
Frame = bytes | memoryview  # a large one stays where it arrived

_BUFFER_BYTES = 1 << 16
_DEEPEST = 24
_BYTES_PER_ITEM = 8  # a frame's room also bounds its items, which cost more once decoded
_LONGEST_KEY = 200
_CONTAINERS = (dict, list, tuple)
_BOUNDED_SCALARS = {type(None), bool, float}
_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_loads = json.JSONDecoder().decode


class BadFrame(Exception):
    """The bytes are not what an honest child sends."""


class ReplyTooLarge(Exception):
    """The value has more items than its frame has room for."""


def joined(chunks: Sequence[Chunk]) -> bytes:
    return b"".join(chunks)  # type: ignore[arg-type] # an array is a buffer


def bytes_of(array: NDArray[Any]) -> tuple[Chunk, Chunk]:
    """Its bytes, as a view if it is contiguous, and their padding."""
    data = array.ravel().view(np.uint8)
    return data, bytes(-len(data) % 8)


def pack(header: dict[str, Any], chunks: Sequence[Chunk] = ()) -> bytes:
    text = _dumps(header).encode()
    text += b" " * (-len(text) % 8)
    return joined((PREFIX.pack(len(text), sum(map(len, chunks))), text, *chunks))


OUT_OF_MEMORY = pack({"out_of_memory": True})  # made while there is memory to make it
NEEDS_PRELOAD = pack({"needs_preload": True})


def is_notice(frame: Frame) -> bool:
    """Whether it is `{"at": statement}`, which a child sends unasked as it goes through a file."""
    return _opens_with(frame, b'{"at":')


def asks_for_adjustment(frame: Frame) -> bool:
    """Whether it is `{"adjust": name}`, which a child sends in place of an exception."""
    return _opens_with(frame, b'{"adjust":')


def _opens_with(frame: Frame, text: bytes) -> bool:
    return frame[PREFIX.size : PREFIX.size + len(text)] == text


def unpack(frame: Frame) -> tuple[dict[str, Any], memoryview]:
    """The header and the payload of a whole frame."""
    middle = PREFIX.size + PREFIX.unpack_from(frame)[0]
    return parse_header(frame[PREFIX.size : middle]), memoryview(frame)[middle:]


def parse_header(text: Frame) -> dict[str, Any]:
    try:
        header = _loads(str(text, "ascii"))
    except (ValueError, RecursionError):
        raise BadFrame from None
    if type(header) is not dict:
        raise BadFrame
    return header


class FrameReader:
    """Cuts a stream into frames. A large one is received into a buffer of its own."""

    def __init__(self) -> None:
        self._buffer = memoryview(b"")
        self._start = 0
        self.unread = 0  # bytes

    def fill(self, read_into: Callable[[memoryview], int]) -> int:
        """Take in more of the stream, and say how much."""
        if self._start + self.unread == len(self._buffer):
            self._move_to_new_buffer(self.unread + _BUFFER_BYTES)
        count = read_into(self._buffer[self._start + self.unread :])
        self.unread += count
        return count

    def take(self, room: int) -> Frame | None:
        """The next frame if all of it is here. One that declares too much is refused at once."""
        if self.unread < PREFIX.size:
            return None
        start = self._start
        size: int = PREFIX.size + sum(PREFIX.unpack_from(self._buffer, start))
        if size > room:
            raise BadFrame
        if self.unread < size:
            if start + size > len(self._buffer):
                self._move_to_new_buffer(max(size, _BUFFER_BYTES))
            return None
        self._start += size
        self.unread -= size
        frame = self._buffer[start : start + size]
        return bytes(frame) if size < _BUFFER_BYTES else frame.toreadonly()

    def _move_to_new_buffer(self, size: int) -> None:
        buffer = np.empty(size, np.uint8).data  # takes no memory until the bytes come
        buffer[: self.unread] = self._buffer[self._start : self._start + self.unread]
        self._buffer, self._start = buffer, 0


class Encoder:
    """Turns results into header trees and payload chunks.

    `adopt` turns a foreign object into an `Array` or an `Opaque`, given the bytes still free.
    """

    def __init__(
        self, room: int = UNBOUNDED, adopt: Callable[[Any, int], Array | Opaque] | None = None
    ) -> None:
        self.chunks: list[Chunk] = []  # views of the values, so pack them before those change
        self._bytes = room // 2
        self._items = room // _BYTES_PER_ITEM
        self._adopt = adopt

    def tree(self, value: Any, within: tuple[int, ...] = ()) -> Any:
        self._items -= 1
        if self._items < 0:
            raise ReplyTooLarge
        if type(value) in _BOUNDED_SCALARS:
            return value
        if type(value) is int:
            return value if value.bit_length() <= 4096 else {"opaque": "an enormous int"}
        if isinstance(value, str):
            self._bytes -= len(value)
            if self._bytes < 0:
                raise ReplyTooLarge
            return value
        if isinstance(value, _CONTAINERS):
            return self._container(value, within)
        if self._adopt:
            value = self._adopt(value, self._bytes)
        if isinstance(value, Opaque):
            return {"opaque": value.description}
        if value.data is not None:
            self.chunks += bytes_of(value.data)
            self._bytes -= value.data.nbytes
        return {value.kind: [value.dtype, value.shape, value.data is not None]}

    def _container(self, value: Any, within: tuple[int, ...]) -> Any:
        if id(value) in within:
            return {"opaque": f"a {type(value).__name__} that contains itself"}
        if len(within) >= _DEEPEST:
            return {"opaque": "something nested too deeply"}
        within = (*within, id(value))
        if isinstance(value, dict):
            keyed = {_key(key): item for key, item in value.items()}
            return {"dict": {key: self.tree(item, within) for key, item in keyed.items()}}
        items = [self.tree(item, within) for item in value]
        return items if isinstance(value, list) else {"tuple": items}


def _key(key: object) -> str:
    if isinstance(key, str):
        return key[:_LONGEST_KEY]
    return f"<{type(key).__name__} {key!r:.20}>"


class Decoder:
    """Turns header trees back into values, trusting nothing. Arrays are views of the payload."""

    def __init__(self, payload: memoryview, room: int) -> None:
        self._offset = 0
        self._payload = payload
        self._items = room // _BYTES_PER_ITEM

    def value(self, tree: Any, depth: int = 0) -> Any:
        self._items -= 1
        if self._items < 0 or depth > _DEEPEST:
            raise BadFrame
        if type(tree) is list:
            return [self.value(item, depth + 1) for item in tree]
        if type(tree) is not dict:
            return clean(tree) if type(tree) is str else tree
        if len(tree) != 1:
            raise BadFrame
        ((tag, body),) = tree.items()
        if tag in ("tensor", "numpy"):
            return self._array(tag, body)
        if tag == "dict" and type(body) is dict:
            return {clean(k[:_LONGEST_KEY]): self.value(v, depth + 1) for k, v in body.items()}
        if tag == "tuple" and type(body) is list:
            return tuple(self.value(item, depth + 1) for item in body)
        if tag == "opaque" and type(body) is str:
            return Opaque(clean(body[:100]))
        raise BadFrame

    def _array(self, kind: ArrayKind, body: Any) -> Array:
        if type(body) is not list or len(body) != 3:
            raise BadFrame
        dtype, shape, has_data = body
        if type(dtype) is not str or type(shape) is not list or len(shape) > 64:
            raise BadFrame
        for length in shape:
            if type(length) is not int or not 0 <= length < 1 << 63:
                raise BadFrame
        if not has_data:
            return Array(kind, clean(dtype[:40]), tuple(shape), None)
        try:
            data = np.frombuffer(self._payload, DTYPES[dtype], math.prod(shape), self._offset)
            data = data.reshape(shape)
        except (KeyError, ValueError, OverflowError):
            raise BadFrame from None
        self._offset += (data.nbytes + 7) & ~7
        return Array(kind, dtype, data.shape, data)


def clean(text: str) -> str:
    """The text without lone surrogates, which JSON lets in and no encoding lets out."""
    return text if text.isascii() else text.encode(errors="replace").decode()
