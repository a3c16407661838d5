"""Many clients at once on `grade serve`. Each answer must be the right one for its own request."""

import json
import random
import secrets
import statistics
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection, HTTPException
from typing import Literal, NamedTuple

import click

from benchmarks.common import RIGHT, WRONG, serving, wrong_texts

TIME_LIMIT = 1  # CPU seconds, all of which each loop uses


class Kind(NamedTuple):
    share: int  # of a hundred
    source: str
    verdict: str
    mistake: str | None = None


class Outcome(NamedTuple):
    state: Literal["right", "wrong", "lost"]
    seconds: float
    about: str


def doing(statement: str) -> str:
    return f"import ctypes, os\ndef sgns_sgd_step(*arguments):\n    {statement}\n"


KINDS = [
    Kind(65, RIGHT.read_text(), "AC"),
    Kind(13, WRONG.read_text(), "WA", "repeats-overwritten"),
    Kind(12, wrong_texts()["gradient-ascent, form 1"], "WA", "gradient-ascent"),
    Kind(3, doing("raise LookupError"), "RTE"),
    Kind(3, doing("ctypes.string_at(0)"), "RTE"),
    Kind(3, doing("os._exit(0)"), "RTE"),
    Kind(1, doing("while True: pass"), "TLE"),
]


def ask(connection: HTTPConnection, token: str, number: int, kind: Kind) -> Outcome:
    """Once, with no retry. The file prints its number, which ties the report to this request."""
    body = json.dumps({"source": f"{kind.source}\nprint({number})\n"})
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
    start = time.perf_counter()
    try:
        connection.request("POST", "/v1/grade", body, headers)
        answer = connection.getresponse()
        data = answer.read()
        if answer.status != 200:
            raise HTTPException(answer.status, data)
    except (OSError, HTTPException) as error:
        connection.close()
        return Outcome("lost", time.perf_counter() - start, f"request {number}: {error!r}")
    seconds = time.perf_counter() - start
    report = json.loads(data)
    got = report["printed"].strip(), report["verdict"], (report["diagnosis"] or {}).get("id")
    wanted = str(number), kind.verdict, kind.mistake
    about = f"wanted {wanted}, got {got}: {report['message']}"
    return Outcome("right" if got == wanted else "wrong", seconds, about)


def client(port: int, token: str, requests: list[tuple[int, Kind]]) -> list[Outcome]:
    with closing(HTTPConnection("127.0.0.1", port, timeout=300)) as connection:
        return [ask(connection, token, *request) for request in requests]


@click.command(help=__doc__)
@click.option("--count", type=click.IntRange(min=1), default=5000, show_default=True)
@click.option("--clients", type=click.IntRange(min=1), default=32, show_default=True)
def main(count: int, clients: int) -> None:
    hundred = [kind for kind in KINDS for _ in range(kind.share)]
    random.Random(0).shuffle(hundred)
    requests = [(number, hundred[number % len(hundred)]) for number in range(count)]
    token = secrets.token_hex()
    with serving(f"--time-limit={TIME_LIMIT}", f"--queue={clients}", token=token) as port:
        start = time.perf_counter()
        with ThreadPoolExecutor(clients) as threads:
            shares = [requests[first::clients] for first in range(clients)]
            answers = threads.map(partial(client, port, token), shares)
            outcomes = [outcome for share in answers for outcome in share]
        elapsed = time.perf_counter() - start

    faults = [outcome for outcome in outcomes if outcome.state != "right"]
    for fault in faults[:10]:
        print(f"{fault.state}: {fault.about}", file=sys.stderr)
    mix = Counter(kind.verdict for _, kind in requests).most_common()
    states = Counter(outcome.state for outcome in outcomes)
    waits = [outcome.seconds for outcome in outcomes]
    print(f"{count} requests from {clients} clients:", ", ".join(f"{n} {v}" for v, n in mix))
    print(f"{states['right']} right, {states['wrong']} wrong, {states['lost']} lost")
    print(f"{count / elapsed:.1f} answers a second, over {elapsed:.1f} s")
    print(f"median wait {statistics.median(waits):.2f} s, longest {max(waits):.2f} s")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
