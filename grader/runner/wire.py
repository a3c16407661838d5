"""The format of the messages between the judge and a child.

A *frame* is one message: two lengths, a JSON *header*, and a *payload* of raw bytes.

A result is written in the header as a *tree*, in which a list and a scalar stand for themselves.
All else is an object with one key: `{"dict": {...}}`, `{"tuple": [...]}`, `{"opaque": words}`, or
`{"tensor" or "numpy": [dtype, shape, whether its bytes are in the payload]}`. The arrays' bytes
follow in order. Each array, like the header, is padded to a multiple of eight bytes, so that it is
aligned and can be used without a copy.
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
PRINTED_BYTES = 8 << 10  # how much of each step's output is kept
PREFIX = struct.Struct("<II")  # the lengths of the header and the payload
UNBOUNDED = (1 << 32) - 1  # the largest length that the prefix can hold
Chunk = bytes | NDArray[np.uint8]  # a piece of a payload
Frame = bytes | memoryview  # A large frame is a view of the buffer that received it.

_BUFFER_BYTES = 1 << 16  # Frames smaller than this share a buffer, and are copied out of it.
# These bound the stack, memory and time that a hostile reply can cost the judge. Smaller bounds
# would refuse or cut short more results of ordinary code.
_MAX_DEPTH = 24  # containers within containers
_BYTES_PER_ITEM = 8  # A reply may have `max_bytes // _BYTES_PER_ITEM` items.
_MAX_INT_BITS = 4096
_MAX_DIMENSIONS = 64  # of an array, as in NumPy
_LONGEST_KEY = 200  # in characters
_CONTAINERS = (dict, list, tuple)
_BOUNDED_SCALARS = {type(None), bool, float}
_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_loads = json.JSONDecoder().decode


class BadFrame(Exception):
    """The bytes are malformed, or exceed their limit. Only tampering makes a child send such."""


class ReplyTooLarge(Exception):
    """The value has more items or text than the reply's limit allows."""


def joined(chunks: Sequence[Chunk]) -> bytes:
    return b"".join(chunks)  # type: ignore[arg-type] # an array is a buffer


def bytes_of(array: NDArray[Any]) -> tuple[Chunk, Chunk]:
    """Return an array's bytes, without a copy if it is contiguous, and the padding to follow."""
    data = array.ravel().view(np.uint8)
    return data, bytes(-len(data) % 8)


def pack(header: dict[str, Any], chunks: Sequence[Chunk] = ()) -> bytes:
    """Return a frame with this header, whose payload is the chunks end to end."""
    text = _dumps(header).encode()
    text += b" " * (-len(text) % 8)
    return joined((PREFIX.pack(len(text), sum(map(len, chunks))), text, *chunks))


OUT_OF_MEMORY = pack({"out_of_memory": True})  # made in advance, while there is memory
NEEDS_PRELOAD = pack({"needs_preload": True})


def is_notice(frame: Frame) -> bool:
    """Say whether it is `{"at": statement}`, which a child sends unasked as it replays a file."""
    return _opens_with(frame, b'{"at":')


def asks_for_adjustment(frame: Frame) -> bool:
    """Say whether it is `{"adjust": name}`, which a child sends in place of an exception."""
    return _opens_with(frame, b'{"adjust":')


def _opens_with(frame: Frame, text: bytes) -> bool:
    return frame[PREFIX.size : PREFIX.size + len(text)] == text


def unpack(frame: Frame) -> tuple[dict[str, Any], memoryview]:
    """Return the header and the payload of a whole frame. Raises `BadFrame`."""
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
        self.unread = 0  # bytes received, from `_start` on, that are not yet taken as a frame

    def fill(self, read_into: Callable[[memoryview], int]) -> int:
        """Read more of the stream with `read_into`, and return the number of bytes read."""
        if self._start + self.unread == len(self._buffer):
            self._move_to_new_buffer(self.unread + _BUFFER_BYTES)
        count = read_into(self._buffer[self._start + self.unread :])
        self.unread += count
        return count

    def take(self, max_bytes: int) -> Frame | None:
        """Return the next frame, or None if some of it has yet to come.

        Raises `BadFrame` as soon as a prefix declares over `max_bytes`, before allocating for it.
        """
        if self.unread < PREFIX.size:
            return None
        start = self._start
        size: int = PREFIX.size + sum(PREFIX.unpack_from(self._buffer, start))
        if size > max_bytes:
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
        buffer = np.empty(size, np.uint8).data  # It takes no memory until the bytes come.
        buffer[: self.unread] = self._buffer[self._start : self._start + self.unread]
        self._buffer, self._start = buffer, 0


class Encoder:
    """Turns results into header trees and payload chunks.

    max_bytes: the reply's limit. Arrays and strings may fill half of it.
    adopt: turns any other object, such as a tensor, into an `Array` or an `Opaque`. Its second
        argument is the number of bytes still free.
    """

    def __init__(
        self, max_bytes: int = UNBOUNDED, adopt: Callable[[Any, int], Array | Opaque] | None = None
    ) -> None:
        self.chunks: list[Chunk] = []  # views of the values, so pack them before those change
        self._bytes_left = max_bytes // 2
        self._items_left = max_bytes // _BYTES_PER_ITEM
        self._adopt = adopt

    def tree(self, value: Any, ancestors: tuple[int, ...] = ()) -> Any:
        """Return a value's tree, and add its arrays to `chunks`. Raises `ReplyTooLarge`.

        ancestors: the ids of the containers around the value, to detect a cycle.
        """
        self._items_left -= 1
        if self._items_left < 0:
            raise ReplyTooLarge
        if type(value) in _BOUNDED_SCALARS:
            return value
        if type(value) is int:
            return value if value.bit_length() <= _MAX_INT_BITS else {"opaque": "an enormous int"}
        if isinstance(value, str):
            self._bytes_left -= len(value)
            if self._bytes_left < 0:
                raise ReplyTooLarge
            return value
        if isinstance(value, _CONTAINERS):
            return self._container(value, ancestors)
        if self._adopt:
            value = self._adopt(value, self._bytes_left)
        if isinstance(value, Opaque):
            return {"opaque": value.description}
        if value.data is not None:
            self.chunks += bytes_of(value.data)
            self._bytes_left -= value.data.nbytes
        return {value.kind: [value.dtype, value.shape, value.data is not None]}

    def _container(self, value: Any, ancestors: tuple[int, ...]) -> Any:
        if id(value) in ancestors:
            return {"opaque": f"a {type(value).__name__} that contains itself"}
        if len(ancestors) >= _MAX_DEPTH:
            return {"opaque": "something nested too deeply"}
        ancestors = (*ancestors, id(value))
        if isinstance(value, dict):
            keyed = {_key(key): item for key, item in value.items()}
            return {"dict": {key: self.tree(item, ancestors) for key, item in keyed.items()}}
        items = [self.tree(item, ancestors) for item in value]
        return items if isinstance(value, list) else {"tuple": items}


def _key(key: object) -> str:
    """Return a dict's key as a string of bounded length."""
    if isinstance(key, str):
        return key[:_LONGEST_KEY]
    return f"<{type(key).__name__} {key!r:.20}>"


class Decoder:
    """Turns header trees back into values, trusting nothing. Arrays are views of the payload."""

    def __init__(self, payload: memoryview, max_bytes: int) -> None:
        self._offset = 0
        self._payload = payload
        self._items_left = max_bytes // _BYTES_PER_ITEM

    def value(self, tree: Any, depth: int = 0) -> Any:
        """Return the value that a tree stands for. Raises `BadFrame`."""
        self._items_left -= 1
        if self._items_left < 0 or depth > _MAX_DEPTH:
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
        if type(dtype) is not str or type(shape) is not list or len(shape) > _MAX_DIMENSIONS:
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
        self._offset += (data.nbytes + 7) & ~7  # rounded up to a multiple of eight
        return Array(kind, dtype, data.shape, data)


def clipped(text: str, longest: int) -> str:
    """Return a child's text, cleaned and cut to `longest` characters.

    Raises `TypeError` if it is not a string.
    """
    return clean(str.__getitem__(text, slice(longest)))


def clean(text: str) -> str:
    """Replace any lone surrogates, which JSON accepts but UTF-8 cannot encode."""
    return text if text.isascii() else text.encode(errors="replace").decode()
