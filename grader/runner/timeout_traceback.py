"""Ask a child that has run out of time which line it is on.

The judge sends two signals, and the child answers both on its channel. On the first, `faulthandler`
writes the stack at once, even within a long call of C code. The second has a Python handler, which
may run late or never, but gives the line's text too, between two copies of `MARK`.
"""

import re
import select
import signal
import socket
import sys
import time
from contextlib import suppress

SIGNALS = () if sys.platform == "win32" else (signal.SIGIO, signal.SIGURG)
MARK = b"\x00\xfe\x1erunning\x1e\xfe\x00"

# Longer waits delay the verdict, and shorter ones lose the line on a busy host.
_WAIT_SECONDS = 1.0  # for either answer
_WAIT_FOR_TEXT_SECONDS = 0.2  # for the second answer, once the first has come
_KEPT_BYTES = 1 << 16  # how much earlier data to search, since a child may flood the channel
_MARKED_TEXT = re.compile(re.escape(MARK) + b"(.{0,1000}?)" + re.escape(MARK), re.DOTALL)
# Matches a frame of the submission or the pack. A library's file name starts with "/" or "<".
_OWN_FRAME = re.compile(rb'\n  File "([^/<"][^"\n]{0,200})", line (\d{1,9}) in ([^\n]{1,60})\n')


def read_location(channel: socket.socket) -> str:
    """Return where a signalled child says that it is, or "". The channel is unusable afterwards."""
    data, stack = b"", None
    deadline = time.monotonic() + _WAIT_SECONDS
    with suppress(OSError, ValueError):
        while (left := deadline - time.monotonic()) > 0 and _is_readable(channel, left):
            if not (more := channel.recv(_KEPT_BYTES)):
                break
            data = data[-_KEPT_BYTES:] + more
            if answer := _MARKED_TEXT.search(data):
                return answer[1].decode(errors="replace")
            if not stack and (stack := _OWN_FRAME.search(data)):
                deadline = time.monotonic() + _WAIT_FOR_TEXT_SECONDS
    if not stack:
        return ""
    file, line, function = (part.decode("unicode_escape", "replace") for part in stack.groups())
    return f"  {file}, line {line}, in {function}".encode(errors="replace").decode()


def _is_readable(channel: socket.socket, seconds: float) -> bool:
    poll = select.poll()
    poll.register(channel, select.POLLIN)
    return bool(poll.poll(seconds * 1000))
