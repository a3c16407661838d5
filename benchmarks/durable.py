"""Stored submissions on `grade serve`, which is killed several times along the way.

Each must get one report, and the right one. The same requests then go to `/v1/grade`, for the rate.
"""

import random
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

import click
import httpx
import psutil

from benchmarks.common import GRADE
from benchmarks.service_load import KINDS, Kind

_PATIENCE_SECONDS = 120  # for one request, with its retries
_POLL_SECONDS = 0.25


class Service:
    """One address and one database, and whichever process now serves them."""

    def __init__(self, folder: str) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self._folder, self._command = folder, [GRADE, "serve", f"--port={port}"]
        self.client = httpx.Client(
            base_url=f"http://127.0.0.1:{port}", timeout=_PATIENCE_SECONDS, trust_env=False
        )
        self.start()

    def start(self) -> None:
        self.process = psutil.Popen(self._command, cwd=self._folder, stdout=subprocess.DEVNULL)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def close(self) -> None:
        self.client.close()
        self.kill()

    def ask(self, method: str, path: str, **options: Any) -> Any:
        """Return a response's JSON. The request is repeated for as long as the service is down."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                return self.client.request(method, path, **options).raise_for_status().json()
            except httpx.TransportError:
                time.sleep(_POLL_SECONDS)
        sys.exit("The service did not come back.")


def body_of(number: int, kind: Kind) -> dict[str, str]:
    """Return a request whose code prints its number, which ties the report to it."""
    return {"source": f"{kind.source}\nprint({number})\n", "user": f"user {number % 50}"}


def is_right(number: int, kind: Kind, report: dict[str, Any]) -> bool:
    return (report["printed"].strip(), report["verdict"]) == (str(number), kind.verdict)


def stored(service: Service, kinds: list[Kind], clients: int, kills: int) -> int:
    """Submit everything, kill the service at even steps, and count the right reports."""

    def submit(number: int) -> str:
        body, key = body_of(number, kinds[number]), {"Idempotency-Key": str(number)}
        return str(service.ask("POST", "/v1/submissions", json=body, headers=key)["id"])

    moments = {len(kinds) * step // kills for step in range(kills)}
    right = 0
    with ThreadPoolExecutor(clients) as threads:
        # The first kill comes while submissions are still being sent.
        for number, id_ in enumerate(threads.map(submit, range(len(kinds)))):
            while not (report := service.ask("GET", f"/v1/submissions/{id_}")["report"]):
                time.sleep(_POLL_SECONDS)
            right += is_right(number, kinds[number], report)
            if number in moments or number == len(kinds) - 1:
                print(f"  report {number + 1}: {service.process.memory_info().rss >> 20} MiB")
            if number in moments:
                service.kill()
                service.start()
    return right


def direct(service: Service, kinds: list[Kind], clients: int) -> int:
    def grade(number: int) -> bool:
        report = service.ask("POST", "/v1/grade", json=body_of(number, kinds[number]))
        return is_right(number, kinds[number], report)

    with ThreadPoolExecutor(clients) as threads:
        return sum(threads.map(grade, range(len(kinds))))


@click.command(help=__doc__)
@click.option("--count", type=click.IntRange(1, 10_000), default=10_000, show_default=True)
@click.option("--clients", type=click.IntRange(1, 64), default=16, show_default=True)
@click.option("--kills", type=click.IntRange(min=0), default=5, show_default=True)
def main(count: int, clients: int, kills: int) -> None:
    # A loop would take the same time on both routes, and so hide the difference between them.
    quick = [kind for kind in KINDS if kind.verdict != "TLE"]
    kinds = random.Random(0).choices(quick, [kind.share for kind in quick], k=count)
    with tempfile.TemporaryDirectory() as folder, closing(Service(folder)) as service:
        service.ask("GET", "/healthz")
        start = time.perf_counter()
        right = stored(service, kinds, clients, kills)
        middle = time.perf_counter()
        right_direct = direct(service, kinds, clients)
        end = time.perf_counter()
    print(f"Stored, with {kills} kills: {right} of {count} right, in {middle - start:.0f} s")
    print(f"/v1/grade: {right_direct} of {count} right, in {end - middle:.0f} s")
    print(f"Stored submissions go at {(end - middle) / (middle - start):.0%} of the rate")
    sys.exit(0 if right == right_direct == count else 1)


if __name__ == "__main__":
    main()
