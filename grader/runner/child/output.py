"""A child's stdout and stderr, on which printing never fails and a flood costs little."""

import io
import os
import sys
from contextlib import suppress
from typing import Any

from grader.runner.wire import END_OF_STEP, PRINTED_BYTES


class OutputCapture:
    def __init__(self, fd: int) -> None:
        self._fd = fd  # a copy of its own, in case the submission closes or redirects the usual two
        self._written = 0
        self._streams = [
            io.TextIOWrapper(
                _Sink(self, number), "utf-8", "backslashreplace", "\n", line_buffering=True
            )
            for number in (1, 2)
        ]
        sys.stdout, sys.stderr = self._streams

    def write(self, fd: int, data: bytes) -> None:
        # One byte more than is kept tells the judge that there was more.
        if self._written <= PRINTED_BYTES:
            with suppress(OSError):
                os.write(fd, data[: PRINTED_BYTES + 1 - self._written])
            self._written += len(data)

    def end_step(self) -> None:
        for stream in self._streams:
            with suppress(ValueError):  # The submission has closed or detached it.
                stream.flush()
        self._written = 0
        os.write(self._fd, END_OF_STEP)


class _Sink(io.RawIOBase):
    name = "<output>"

    def __init__(self, output: OutputCapture, fd: int) -> None:
        self._output = output
        self._fd = fd

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._fd

    def write(self, data: Any) -> int:
        self._output.write(self._fd, data)
        return len(data)
