"""Have a child run an author's tests against the reference, and return the calls that they make.

The tests may import the answer from the author's file, from a learner's unfinished module, or from
a module that does not exist here. Each such module is made to supply the reference's.
"""

import ast
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

from grader.authoring.from_file.definitions import AuthorFile, Definition
from grader.authoring.from_file.errors import Unsuitable
from grader.authoring.from_file.running import program_for
from grader.authoring.from_file.source import needed_for, text_of
from grader.loader.setup import Setup, Workspace
from grader.model.submission import File
from grader.model.values import Value
from grader.mutation.source import Source
from grader.pack.problem import Limits
from grader.runner.interface import Runner

_LIMITS = Limits(cpu_seconds=300, memory_mib=4096)  # for all the tests together
_MODULE = "_reference"  # the name under which the child has the reference
_HAS_TESTS = re.compile(r"^(def test|class Test|class \w+\(.*TestCase\))", re.MULTILINE)
# The text of a module that the tests import, but that the author's folder lacks.
_STAND_IN = f"""\
import {_MODULE}


def __getattr__(name):
    if name.startswith("__"):
        raise AttributeError(name)
    return getattr({_MODULE}, name, None)
"""


@dataclass(frozen=True)
class Tests:
    """An author's tests.

    files: the files around them, which they may import or open, by their paths from the folder in
        which they are run.
    paths: those of the files to run.
    """

    files: Mapping[str, File]
    paths: Sequence[str]


@dataclass(frozen=True)
class RecordedCall:
    """One call that a test made, and that returned.

    target: the function's name, or `Class.method`.
    arguments: those that were passed, by name, as they were before the call.
    links: for an argument that is an item of an earlier result, that call's index and the item's.
    items: the length of the result, if it is a tuple.
    returns: whether the result is something other than None or the object itself.
    changes: the arguments that the call changed. For a method, they include the constructor's.
    grads: the `.grad` of each float tensor among the arguments or, for a method, among the
        constructor's, if the test has changed any since the last call.
    changes_grads: whether the call changed one of those.
    is_differentiated: whether the test went on to take a gradient through the result.
    instance: for a method, the index of the constructor's call.
    assigned: the attributes that the test set before this call or, for a constructor, the weights.
    attributes: the names of those that the call changed.
    training: whether the object was a module in `train` mode.
    """

    test: str
    target: str
    arguments: dict[str, Value]
    links: dict[str, list[int]]
    items: int | None
    returns: bool
    changes: list[str]
    changes_grads: bool
    grads: list[Value] | None = None
    is_differentiated: bool = False
    instance: int | None = None
    assigned: dict[str, Value] = field(default_factory=dict)
    attributes: list[str] = field(default_factory=list)
    training: bool = False


@dataclass(frozen=True)
class Recording:
    """What the tests did."""

    calls: list[RecordedCall]
    failures: list[str]  # a line for each test or statement that failed
    text: str  # the source of the tests


def record(
    runner: Runner, file: AuthorFile, names: Sequence[str], tests: Tests | None
) -> Recording:
    """Run the tests, and record their calls of these names. Raises `Unsuitable` if they make none.

    tests: None for a file in KernelBench's convention, which has inputs of its own.
    """
    files, texts = dict(tests.files if tests else {}), {}
    for path in tests.paths if tests else ():
        try:
            texts[path] = text_of(files[path])
        except Unsuitable as error:
            raise Unsuitable(f"the examples cannot be read. {path}: {error}") from None
    for_pytest = [p for p, text in texts.items() if p.endswith(".py") and _HAS_TESTS.search(text)]
    if for_pytest and not find_spec("pytest"):
        raise Unsuitable(f"{for_pytest[0]} needs pytest. Install it where `grade` is installed")
    files |= {path: File.of(path, text) for path, text in _redirected(files, texts, names).items()}
    scripts = {
        path: _with_reference(text, names) + _calls_of_tests(text)
        for path, text in texts.items()
        if path not in for_pytest
    }
    reference = needed_for(file.text, names)
    place = f"{_MODULE}.py"
    workspace = Workspace(files | {place: File.of(place, reference)}, place, is_script=False)
    setup = Setup(names, _LIMITS, workspace=workspace)
    program = program_for(runner, reference, setup, "recorder", ["snapshots", "kernelbench"])
    request: Any = {
        "names": list(names),
        "pytest": for_pytest,
        "scripts": scripts,
        "kernelbench": "" if tests else file.text,
    }
    reply: Any = program.next_returned(program.call([request]), "the examples failed").value
    calls = [RecordedCall(**each) for each in reply["calls"]]
    if not calls:
        failed = "".join(f"\n  {each}" for each in reply["failures"][:3])
        advice = f"These failed:{failed}" if failed else "Name the answer with --answer"
        raise Unsuitable(
            f"the examples make no call of {' or '.join(names)} that returns. {advice}"
        )
    return Recording(calls, reply["failures"], "\n".join(texts.values()))


def _redirected(
    files: Mapping[str, File], tests: Mapping[str, str], names: Sequence[str]
) -> dict[str, str]:
    """Return new texts for the modules from which the tests may get the answer, by their paths."""
    mentions = re.compile(rf"\b({'|'.join(names)})\b")
    texts = {}
    for path, file in files.items():
        with suppress(Unsuitable, OSError):
            if path.endswith(".py") and mentions.search(file.read(file.size).decode("latin-1")):
                texts[path] = text_of(file)
    changed = {path: _with_reference(text, names) for path, text in texts.items()}
    for path, text in (texts | dict(tests)).items():
        for candidates in _modules_for_answer(path, text, names):
            found = [each for each in candidates if each in files]
            if not found:
                changed[candidates[0]] = _STAND_IN
            elif found[0] not in texts:  # It is a module that learners have yet to fill in.
                before = files[found[0]].read(files[found[0]].size).decode(errors="replace")
                changed[found[0]] = f"{before}\nfrom {_MODULE} import {', '.join(names)}\n"
    return changed


def _with_reference(text: str, names: Sequence[str]) -> str:
    """Return the text, with an import of the reference's after each definition of an answer."""
    source = Source(text)
    lines = list(source.lines)
    for each in reversed(source.tree.body):
        if isinstance(each, Definition) and each.name in names:
            lines.insert(each.end_lineno or 0, f"\nfrom {_MODULE} import {each.name}\n")
    return "".join(lines)


def _calls_of_tests(text: str) -> str:
    """Return code that calls each test function of a notebook, since pytest does not read those."""
    return "".join(f"\n{name}()" for name in re.findall(r"(?m)^def (test\w*)\(\)", text))


def _modules_for_answer(path: str, text: str, names: Sequence[str]) -> Iterator[list[str]]:
    """Yield the paths that each module may have, if this file imports an answer from it.

    Modules that are installed are left out.
    """
    folder = posixpath.dirname(path)
    for node in ast.walk(Source(text).tree):
        modules, level = [], getattr(node, "level", 0)
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = getattr(node, "module", None) or ""
            for alias in node.names:
                if package and alias.name in (*names, "*"):
                    modules.append(package)
                elif any(f"{alias.asname or alias.name}.{name}" in text for name in names):
                    modules.append(f"{package}.{alias.name}".strip("."))
        for module in modules:
            if level or not find_spec(module.partition(".")[0]):
                starts = [folder + "/.." * (level - 1)] if level else ["", folder]
                stems = (posixpath.join(each, module.replace(".", "/")) for each in starts)
                yield [
                    posixpath.normpath(s + end) for s in stems for end in (".py", "/__init__.py")
                ]
