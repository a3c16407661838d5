"""Run one of the pack's own files in a child: a generator, a solution, a mutant or a picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from grader.loader import requests
from grader.loader.setup import Setup
from grader.model.submission import File
from grader.model.values import Value
from grader.pack.problem import PackFile
from grader.runner.calls import Batch, Outcome, Raised, Returned, decode_outcome
from grader.runner.errors import Stopped
from grader.runner.interface import Runner
from grader.runner.session import Session
from grader.runner.wire import UNBOUNDED, Frame


@dataclass(frozen=True)
class Execution:
    """What came of one batch of calls.

    replies: one for each call, or fewer if the child was stopped.
    printed: what each of those calls printed.
    cpu_seconds: what the calls took, without the loading.
    stopped: why the child did not get to the end, if it did not.
    """

    replies: Sequence[Frame]
    printed: Sequence[str]
    cpu_seconds: float
    stopped: Stopped | None

    def outcomes(self) -> Iterator[Outcome]:
        """Yield what each call returned or raised. Then raise `Stopped`, if the child was."""
        for reply in self.replies:
            yield decode_outcome(reply, UNBOUNDED)
        if self.stopped:
            raise self.stopped


@dataclass(frozen=True, eq=False)
class PackProgram:
    """A file of the pack, ready to be run.

    file: is named in any error.
    text: is run in place of the file's own text, if it is given.
    """

    runner: Runner
    file: PackFile
    setup: Setup
    text: str | None = None

    def run(
        self, batch: Batch, *, cpu_seconds: float | None = None, series: object = None
    ) -> Execution:
        """Load the program and make the calls. Raises `PackError` if it cannot be loaded.

        cpu_seconds: a limit for these calls, in place of the setup's.
        series: runs that pass the same object reuse one child, and a program that the child has
            just run is not loaded again. With None, the run gets a new child.
        """
        limits = self.setup.limits

        def work(session: Session) -> Execution:
            if session.loaded is not self:
                self.load(session)
            connection = session.connection
            connection.limits = replace(limits, cpu_seconds=cpu_seconds or limits.cpu_seconds)
            connection.restart_clocks()
            first_step, replies, stopped = connection.steps, [], None
            try:
                for reply in session.replies(batch):
                    replies.append(reply)
            except Stopped as stop:
                stopped = stop
                session.replace_child()  # The rest of the series needs a living child.
            printed = [connection.printed.of_step(first_step + n) for n in range(len(replies))]
            return Execution(replies, printed, connection.used.cpu_seconds, stopped)

        return self.runner.run_pack_code(work, series)

    def call(self, arguments: list[Value], *, series: object = None) -> Iterator[Outcome]:
        """Make one call, as `run` would. Pass the result to `next_returned`."""
        batch = Batch.pack([(arguments, UNBOUNDED)], watch_inputs=False)
        return self.run(batch, series=series).outcomes()

    def next_returned(self, outcomes: Iterator[Outcome], cause: str, when: str = "") -> Returned:
        """Return the next call's result. If it failed, raise a `PackError` with this cause.

        when: the start of the error's detail, such as "On example-1: ".
        """
        try:
            outcome = next(outcomes)
        except Stopped as stop:
            raise self.file.error(cause, f"{when}{stop}") from None
        if isinstance(outcome, Raised):
            raise self.file.error(cause, f"{when}{outcome.text}")
        return outcome

    def load(self, session: Session) -> None:
        """Have the session's child parse and load the file. Raises `PackError` if it cannot."""
        file = self.file
        source = file.as_file() if self.text is None else File.of(file.name, self.text)
        try:
            requests.parse(session, source, self.setup.limits)
        except Stopped as stop:
            raise file.error(str(stop).removeprefix(f"{file.name}, ")) from None
        try:
            requests.raise_if_failed(requests.load(session, self.setup, is_trusted=True))
        except Stopped as stop:
            raise file.error("cannot be loaded", str(stop)) from None
        session.loaded = self
