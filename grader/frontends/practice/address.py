"""Where a folder is served. It is remembered, so that an open tab outlives a restart."""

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
USUAL_PORT = 8642


def place_of(folder: Path, pack_root: Path) -> str:
    """The name under which things are kept for this folder, here and in the browser."""
    return hashlib.sha256(bytes(folder) + b"\0" + bytes(pack_root)).hexdigest()[:16]


@dataclass(frozen=True)
class Address:
    secret: str
    port: int
    spare: int  # where a restart goes if the port is taken, and where open tabs then look

    @property
    def origin(self) -> str:
        return f"http://{HOST}:{self.port}"

    @property
    def home(self) -> str:
        return f"/{self.secret}/"

    @classmethod
    def recall(cls, file: Path) -> Self | None:
        with suppress(OSError, ValueError, TypeError):
            known = cls(**json.loads(file.read_bytes()))
            has_ports = all(type(n) is int and 0 < n < 1 << 16 for n in (known.port, known.spare))
            if has_ports and re.fullmatch("[0-9a-f]{32}", known.secret):
                return known
        return None

    def remember(self, file: Path) -> None:
        """Where only this user can read it. Raises OSError."""
        file.parent.mkdir(parents=True, exist_ok=True)
        os.chmod(file.parent, 0o700)
        write_atomically(file, json.dumps(asdict(self)).encode())


def listen(port: int | None, last: Address | None) -> tuple[socket.socket, Address]:
    """On this port, or else on the best one that is free. Raises OSError."""
    listener = _first_free([last.port, last.spare] if last else [USUAL_PORT], port)
    port = listener.getsockname()[1]
    if last and last.port == port:
        return listener, last
    with socket.create_server((HOST, 0)) as free:
        spare = free.getsockname()[1]
    return listener, Address(last.secret if last else secrets.token_hex(16), port, spare)


def _first_free(preferred: list[int], required: int | None) -> socket.socket:
    for port in preferred if required is None else []:
        with suppress(OSError):
            return socket.create_server((HOST, port))
    return socket.create_server((HOST, required or 0))
