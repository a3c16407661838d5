"""The judge's three requests about a file: survey it, parse it, and run its top level.

`grader.child` has the handlers. Each function here raises `Stopped` if the child cannot go on.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.loader.setup import Setup, Workspace
from grader.model.errors import GraderError, RunnerLost
from grader.model.report import Verdict
from grader.model.submission import NOTEBOOK_BYTES, File
from grader.pack.problem import Limits
from grader.runner import wire
from grader.runner.calls import garbled_if_bad, raised_in, text_in
from grader.runner.errors import Stopped
from grader.runner.session import Session

# A submission may have written the list of names that it lacks, so only this much of it is kept.
_MOST_ABSENT = 20
_LONGEST_NAME = 100  # in characters


class UndefinedNames(Stopped):
    """The file ran to its end, and did not bind these names."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(Verdict.CE, f"Once the file has run, {names[0]} is not defined.")
        self.names = names


@dataclass(frozen=True)
class Contents:
    """What a survey found in one file of several, of the names that the judge asked about.

    defined: each name that the file defines, with a fingerprint of its code.
    borrowed: the names that it may bind in another way, as by an import.
    uses: for each defined name, the wanted names that its code leads to.
    may_bind: every name that the file could bind, wanted or not, or None if that is not known.
    """

    defined: dict[str, str]
    borrowed: list[str]
    uses: dict[str, list[str]] = field(default_factory=dict)
    may_bind: list[str] | None = None


@dataclass(frozen=True)
class Outline:
    """A file that a child has parsed, and what it holds of the names that the judge asked about.

    limits: those under which it was parsed.
    is_plain_python: whether it can be imported. Otherwise it is a notebook, or has magics.
    defined: each name that the file defines, with the wanted names that its code leads to.
    borrowed: the names that it may bind in another way, as by an import.
    mentioned: the names that it could bind in some way that only running it would show.
    seen: all its functions and classes, at any depth.
    unfinished: the wanted functions that are stubs, and any such methods, as `Class.method`.
    """

    file: File
    limits: Limits
    is_plain_python: bool
    defined: Mapping[str, Sequence[str]] = field(default_factory=dict)
    borrowed: Sequence[str] = ()
    mentioned: Sequence[str] = ()
    seen: Sequence[str] = ()
    unfinished: Sequence[str] = ()


def survey(session: Session, file: File, wanted: Sequence[str], limits: Limits) -> Contents:
    """Find which of the wanted names a file defines. A file that does not parse is no error."""
    return Contents(**_send_file(session, "survey", file, wanted, limits))


def parse(session: Session, file: File, limits: Limits, wanted: Sequence[str] = ()) -> Outline:
    """Have the child parse the file that it is to load next."""
    return Outline(file, limits, **_send_file(session, "parse", file, wanted, limits))


def start_again(session: Session, outline: Outline) -> None:
    """Go on in a new child, which has parsed the same file."""
    session.replace_child()
    parse(session, outline.file, outline.limits)


def load(
    session: Session, setup: Setup, *, is_trusted: bool, plan: object = None
) -> dict[str, Any]:
    """Run the top level of the file that was parsed, and return the child's unchecked reply.

    is_trusted: whether the file is the pack's, so that the child may load others after it.
    plan: a `ReplayPlan` as JSON, to replay the file. With None, it is imported.
    """
    connection = session.connection
    _lay_out(session, setup.workspace)
    connection.printed.forget()  # One child may load any number of the pack's files.
    request = {
        "do": "load",
        "setup": setup.to_json(),
        "folders": len(connection.folder.laid_out) if connection.folder else 0,
        "is_trusted": is_trusted,
        "plan": plan,
    }
    return session.ask(request, setup.limits)


def raise_if_failed(reply: dict[str, Any]) -> None:
    """Raise `Stopped` if a reply says that the file could not be parsed or loaded."""
    with garbled_if_bad():
        if "absent" in reply:
            names = [
                wire.clean(str.strip(name)[:_LONGEST_NAME])
                for name in reply["absent"][:_MOST_ABSENT]
            ]
            raise UndefinedNames(names)
        if "refused" in reply:
            raise Stopped(Verdict.CE, text_in(reply, "refused"))
        if "raised" in reply:
            raised = raised_in(reply)
            raise Stopped(raised.verdict, raised.text)


def _send_file(
    session: Session, action: str, file: File, wanted: Sequence[str], limits: Limits
) -> dict[str, Any]:
    """Send a file to the child with a "survey" or "parse" request, and return the reply."""
    try:
        data = file.read(NOTEBOOK_BYTES + 1)  # One byte too many lets the child refuse it.
    except OSError as error:
        raise Stopped(Verdict.CE, f"{file.name} cannot be read: {error.strerror}.") from None
    session.connection.restart_clocks()
    request = {"do": action, "name": file.name, "is_decoded": file.is_decoded, "wanted": wanted}
    reply = session.ask(request, limits, data)
    raise_if_failed(reply)
    return reply


def _lay_out(session: Session, workspace: Workspace | None) -> None:
    """Put the workspace's files in the child's folder."""
    try:
        if not session.connection.folder:
            raise OSError(0, "it has no temporary folder that can be written to")
        session.connection.folder.lay_out(workspace.files if workspace else {})
    except FileNotFoundError:
        raise RunnerLost("The judge's temporary folder has been removed.") from None
    except OSError as error:
        if workspace and not workspace.is_lone:  # A lone file is sent to the child as well.
            cause = f"The judge's host cannot hold the submission's files: {error.strerror}."
            raise GraderError(cause, "Set TMPDIR to a folder with enough free space.") from None
