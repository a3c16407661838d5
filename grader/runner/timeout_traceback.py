"""Ask a child that has run out of time which line it is on.

It answers two signals, on its channel. On the first, `faulthandler` writes its stack at once, even
from within a long call of C code. Python handles the second when it can, and knows the line's text.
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

_PATIENCE_SECONDS, _PATIENCE_FOR_TEXT = 1.0, 0.2
_KEPT_BYTES = 1 << 16
_ANSWER = re.compile(re.escape(MARK) + b"(.{0,1000}?)" + re.escape(MARK), re.DOTALL)
_OWN_FRAME = re.compile(rb'\n  File "([^/<"][^"\n]{0,200})", line (\d{1,9}) in ([^\n]{1,60})\n')


def heard(channel: socket.socket) -> str:
    """What a child says once it has had the signals. The channel is of no use afterwards."""
    data, stack = b"", None
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with suppress(OSError, ValueError):
        while (left := deadline - time.monotonic()) > 0 and _is_readable(channel, left):
            if not (more := channel.recv(_KEPT_BYTES)):
                break
            data = data[-_KEPT_BYTES:] + more
            if answer := _ANSWER.search(data):
                return answer[1].decode(errors="replace")
            if not stack and (stack := _OWN_FRAME.search(data)):
                deadline = time.monotonic() + _PATIENCE_FOR_TEXT
    if not stack:
        return ""
    file, line, function = (part.decode("unicode_escape", "replace") for part in stack.groups())
    return f"  {file}, line {line}, in {function}".encode(errors="replace").decode()


def _is_readable(channel: socket.socket, seconds: float) -> bool:
    poll = select.poll()
    poll.register(channel, select.POLLIN)
    return bool(poll.poll(seconds * 1000))
