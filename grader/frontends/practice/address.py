"""Chooses the port and the secret with which a folder is served.

They are saved in a file, so that an open tab keeps working after the server restarts.
"""

import hashlib
import json
import os
import re
import secrets
import socket
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from grader.model.files import write_atomically

HOST = "127.0.0.1"
USUAL_PORT = 8642  # tried first for a folder that has never been served


def folder_id(folder: Path, pack_root: Path) -> str:
    """Return a short, stable id for this folder and pack.

    It names the file that holds their `Address`, and prefixes their keys in the browser's storage.
    """
    return hashlib.sha256(bytes(folder) + b"\0" + bytes(pack_root)).hexdigest()[:16]


@dataclass(frozen=True)
class Address:
    """Where one folder's page is served: `http://127.0.0.1:<port>/<secret>/`."""

    secret: str  # 32 hexadecimal digits
    port: int
    spare: int  # the port to use if `port` is taken at a restart; open tabs look there too

    @property
    def origin(self) -> str:
        return f"http://{HOST}:{self.port}"

    @property
    def home(self) -> str:
        """The path of the home page. Every private path begins with it."""
        return f"/{self.secret}/"

    @classmethod
    def recall(cls, file: Path) -> Self | None:
        """Return the address that `remember` saved, or None if the file is missing or invalid."""
        with suppress(OSError, ValueError, TypeError):
            known = cls(**json.loads(file.read_bytes()))
            has_ports = all(type(n) is int and 0 < n < 1 << 16 for n in (known.port, known.spare))
            if has_ports and re.fullmatch("[0-9a-f]{32}", known.secret):
                return known
        return None

    def remember(self, file: Path) -> None:
        """Save the address to `file`, and make its folder private to this user. Raises OSError."""
        file.parent.mkdir(parents=True, exist_ok=True)
        os.chmod(file.parent, 0o700)
        write_atomically(file, json.dumps(asdict(self)).encode())


def listen(port: int | None, last: Address | None) -> tuple[socket.socket, Address]:
    """Open a listening socket, and return it with its address. Raises OSError.

    port: the port that the user asked for, where 0 means any free one. If it is None, the last
        port and its spare are tried (or else `USUAL_PORT`), and then any free one.
    last: the address at which this folder was last served, if any. Its secret is kept.
    """
    listener = _first_free([last.port, last.spare] if last else [USUAL_PORT], port)
    port = listener.getsockname()[1]
    if last and last.port == port:
        return listener, last
    with socket.create_server((HOST, 0)) as free:
        spare = free.getsockname()[1]
    return listener, Address(last.secret if last else secrets.token_hex(16), port, spare)


def _first_free(preferred: list[int], required: int | None) -> socket.socket:
    """Listen on `required` if it is given, or else on the first free preferred port, or on any."""
    if required is not None:
        return socket.create_server((HOST, required))
    for port in preferred:
        with suppress(OSError):
            return socket.create_server((HOST, port))
    return socket.create_server((HOST, 0))
