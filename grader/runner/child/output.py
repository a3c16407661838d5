"""A child's stdout and stderr, on which printing never fails and excess output is dropped."""

import io
import os
import sys
from contextlib import suppress
from typing import Any

from grader.runner.wire import END_OF_STEP, PRINTED_BYTES


class OutputCapture:
    """Replaces `sys.stdout` and `sys.stderr`, and passes on only the start of each step's output.

    fd: a separate descriptor of the output socket, as the submission may close or redirect 1 and 2.
    """

    def __init__(self, fd: int) -> None:
        self._fd = fd
        self._written = 0  # bytes, in this step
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
        """Flush what this step has printed, and mark its end."""
        for stream in self._streams:
            with suppress(ValueError):  # The submission has closed or detached it.
                stream.flush()
        self._written = 0
        os.write(self._fd, END_OF_STEP)


class _Sink(io.RawIOBase):
    """The raw stream beneath `sys.stdout` or `sys.stderr`. Every write reports success."""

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
