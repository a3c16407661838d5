"""The SQLite database that holds accepted submissions, their reports and the seed.

Each write is on the disk before its method returns. The methods block, so the service calls them
from threads. They raise `StoreError` if the database cannot be used, as when the disk is full.
"""

import os
import secrets
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from grader.model.errors import GraderError

FORMAT = 1
_APPLICATION_ID = 0x74677264  # "tgrd", which tells this database from any other program's
_PRIVATE = 0o600  # SQLite gives its other files the same mode.
_ID_BYTES = 16
_DELETED_AT_ONCE = 500  # A larger batch would keep new submissions waiting longer.
# A request and a report are each JSON, compressed with zlib. A seed is text, as it may not fit in
# one of SQLite's integers.
_SCHEMA = f"""
BEGIN;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE submissions (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    user TEXT NOT NULL,
    idempotency_key TEXT UNIQUE,
    fingerprint TEXT NOT NULL,
    is_full INTEGER NOT NULL,
    seed TEXT NOT NULL,
    accepted REAL NOT NULL,
    finished REAL,
    report BLOB,
    request BLOB NOT NULL
);
CREATE INDEX by_finish ON submissions (finished);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class StoreError(GraderError):
    """The database cannot be opened, read or written."""


class Accepted(NamedTuple):
    """What is stored of a submission, besides its request and its report.

    user, idempotency_key, fingerprint: hashes of the user's name, of that with the caller's key,
        and of the request.
    is_full: whether its report is the full one.
    """

    user: str
    idempotency_key: str | None
    fingerprint: str
    is_full: bool


def files_of(path: Path) -> list[Path]:
    """Return the paths of the database and of SQLite's files beside it, which hold its data too."""
    return [Path(f"{path.resolve()}{suffix}") for suffix in ("", "-wal", "-shm", "-journal")]


class Store:
    """One database, which is opened on first use. Only one service may have it open."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._connection: sqlite3.Connection | None = None
        self._in_use = FileLock(f"{self.path}-lock", mode=_PRIVATE, thread_local=False)
        self._lock = threading.Lock()

    def open(self) -> None:
        """Open the database now, and not on first use. Raises `StoreError` if that fails."""
        with self._transaction():
            pass

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None
            self._in_use.release(force=True)

    def seed(self) -> int | None:
        """Return the seed that was last kept, if any, even while another service has the file."""
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"{self.path.as_uri()}?mode=rw", uri=True)) as database,
        ):
            row = database.execute("SELECT value FROM settings WHERE name = 'seed'").fetchone()
            return int(row[0]) if row else None
        return None

    def keep_seed(self, seed: int) -> None:
        if self.seed() != seed:
            with self._transaction() as database:
                database.execute("REPLACE INTO settings VALUES ('seed', ?)", [str(seed)])

    def add(self, accepted: Accepted, request: str, seed: int) -> str:
        """Store a submission, and return its new id."""
        id_, packed = secrets.token_hex(_ID_BYTES), pack(request)
        with self._transaction() as database:
            database.execute(
                "INSERT INTO submissions (id, user, idempotency_key, fingerprint, is_full, seed, "
                "accepted, request) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [id_, *accepted, str(seed), time.time(), packed],
            )
        return id_

    def with_key(self, key: str) -> tuple[str, str] | None:
        """Return the id and the fingerprint of the submission with this idempotency key."""
        with self._transaction() as database:
            query = "SELECT id, fingerprint FROM submissions WHERE idempotency_key = ?"
            row: tuple[str, str] | None = database.execute(query, [key]).fetchone()
        return row

    def unfinished(self) -> list[tuple[str, str]]:
        """Return the id and the user of each submission that has no report, the oldest first."""
        with self._transaction() as database:
            query = "SELECT id, user FROM submissions WHERE finished IS NULL ORDER BY number"
            return database.execute(query).fetchall()

    def request(self, id_: str) -> tuple[str, int]:
        """Return a submission's request, and the seed to grade it with."""
        with self._transaction() as database:
            query = "SELECT request, seed FROM submissions WHERE id = ?"
            request, seed = database.execute(query, [id_]).fetchone()
        return zlib.decompress(request).decode(), int(seed)

    def finish(self, id_: str, report: bytes) -> None:
        """Store a submission's report, as `pack` gives it. A report is never replaced."""
        with self._transaction() as database:
            query = (
                "UPDATE submissions SET report = ?, finished = ? WHERE id = ? AND finished IS NULL"
            )
            database.execute(query, [report, time.time(), id_])

    def report(self, id_: str) -> tuple[str | None, bool] | None:
        """Return a submission's report so far, and whether that is full. None means no such id."""
        with self._transaction() as database:
            query = "SELECT report, is_full FROM submissions WHERE id = ?"
            row = database.execute(query, [id_]).fetchone()
        return (row[0] and zlib.decompress(row[0]).decode(), bool(row[1])) if row else None

    def delete_finished_before(self, moment: float) -> bool:
        """Delete some submissions that finished before this Unix time. Say whether any did."""
        old = "SELECT number FROM submissions WHERE finished < ? LIMIT ?"
        with self._transaction() as database:
            query = f"DELETE FROM submissions WHERE number IN ({old})"
            return database.execute(query, [moment, _DELETED_AT_ONCE]).rowcount > 0

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._connection = self._connection or self._open()
                with self._connection:
                    yield self._connection
            except Timeout:
                cause = "another service is using it. Give each its own, with --database"
                raise StoreError(f"Cannot use {self.path}: {cause}.") from None
            except (sqlite3.Error, OSError) as error:
                raise StoreError(f"Cannot use {self.path}: {error}.") from None

    def _open(self) -> sqlite3.Connection:
        self._in_use.acquire(timeout=0)
        os.close(os.open(self.path, os.O_RDWR | os.O_CREAT, _PRIVATE))
        database = sqlite3.connect(self.path, check_same_thread=False)
        try:
            (tables,) = database.execute("SELECT count(*) FROM sqlite_master").fetchone()
            (application,) = database.execute("PRAGMA application_id").fetchone()
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if tables and (application, version) != (_APPLICATION_ID, FORMAT):
                raise sqlite3.DatabaseError("it is another program's, or a later version's")
            for each in filter(Path.exists, files_of(self.path)):
                each.chmod(_PRIVATE)  # It may have been restored from a backup with another mode.
            for setting in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
                database.execute(f"PRAGMA {setting}")
            if not tables:
                database.executescript(_SCHEMA)
        except BaseException:
            database.close()
            raise
        return database


def pack(text: str) -> bytes:
    """Return JSON text in the form in which it is stored."""
    return zlib.compress(text.encode(), 1)
