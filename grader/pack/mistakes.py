"""Load a problem's known mistakes, and the wrong solutions that make them.

A *form* of a mistake is one wrong solution that makes it. It is either an edit of another solution,
written in `mistakes.toml`, or a whole file in `wrong/`. docs/mistakes.md describes both.
"""

import ast
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from grader.model import schemas
from grader.model.errors import PackError
from grader.mutation.quoted import EditError, edited, inserting, merged, replacing
from grader.mutation.source import Change, Source
from grader.pack.problem import PackFile, Problem


@dataclass(frozen=True, eq=False)
class WrongSolution:
    """One form of a mistake."""

    mistake: str  # the mistake's id
    says: str  # the explanation that the learner reads
    text: str  # the whole source, with any edits made
    file: PackFile  # the file that it edits or, if it has no edits, its own file
    edits: tuple[Change, ...] = ()
    number: int = 0  # its place among its mistake's forms in `mistakes.toml`, from 1

    @property
    def name(self) -> str:
        return f"{self.mistake}, form {self.number}" if self.edits else self.file.path.name

    @property
    def can_combine(self) -> bool:
        """Whether this form may be combined with another: only an edit of a right solution may.

        An edit of a file in `wrong/` would bring that file's own mistake along.
        """
        return bool(self.edits) and self.file.path.parent.name != "wrong"

    def error(self, problem: Problem, cause: str, detail: str = "") -> PackError:
        """Return an error about this form, which names the file where the author wrote it."""
        if self.edits:
            return problem.mistakes.error(f"{self.name}: {cause}", detail)
        return self.file.error(cause, detail)


@dataclass(frozen=True)
class Catalogue:
    """All the known mistakes of one problem."""

    forms: list[WrongSolution]
    says: dict[str, str]  # the explanation of each mistake, even one that has no form


def wrong_solutions(problem: Problem) -> list[WrongSolution]:
    """Return every form of every mistake, each with its whole source. Raises PackError."""
    return load_mistakes(problem).forms


def load_mistakes(problem: Problem) -> Catalogue:
    """Read `mistakes.toml` and the files of `wrong/`. Raises PackError."""
    written = _read(problem.mistakes)
    says = {mistake: _one_line(entry["says"]) for mistake, entry in written.items()}
    forms = [_form_of_file(file, says) for file in problem.solutions("wrong")]
    forms += _forms_of_edits(problem, written)
    for form in forms:
        says.setdefault(form.mistake, form.says)
    return Catalogue(sorted(forms, key=lambda form: form.mistake), says)


def combined(one: WrongSolution, other: WrongSolution) -> WrongSolution | None:
    """Return a solution with both mistakes, or None if their edits cannot both be made."""
    if one.file != other.file:
        return None
    edits = tuple(merged(one.edits, other.edits))
    try:
        ast.parse(text := edited(one.edits[0].source, edits))
    except (EditError, SyntaxError):
        return None
    return replace(one, mistake=f"{other.name} with {one.mistake}", text=text, edits=edits)


def _read(file: PackFile) -> dict[str, Any]:
    """Return the contents of `mistakes.toml`, checked against the schema. The file is optional."""
    if not file.exists():
        return {}
    try:
        written = tomllib.loads(file.text())
    except tomllib.TOMLDecodeError as error:
        raise file.error(str(error)) from None
    if violation := schemas.violation("mistakes", written):
        raise file.error(f"at {violation.json_path}: {violation.message}")
    return written


def _form_of_file(file: PackFile, says: dict[str, str]) -> WrongSolution:
    """Return the form for a file of `wrong/`, whose docstring may explain the mistake."""
    mistake, text = file.path.name.partition(".")[0], file.text()
    try:
        docstring = ast.get_docstring(ast.parse(text))
    except SyntaxError as error:
        raise file.error(f"line {error.lineno}: {error.msg}") from None
    return WrongSolution(mistake, _one_line(docstring or says.get(mistake, "")), text, file)


def _forms_of_edits(problem: Problem, written: dict[str, Any]) -> Iterator[WrongSolution]:
    """Yield each form that `mistakes.toml` lists.

    One PackError at the end reports all the faulty forms, as a change to a solution may break many.
    """
    folder, faults = f"solutions/{problem.slug}", []
    source_of = cache(lambda file: Source(file.text()))
    for mistake, entry in written.items():
        for number, form in enumerate(entry.get("forms", ()), 1):
            base = form.get("of", entry.get("of", "reference.py"))
            file = PackFile(problem.root, f"{folder}/{base}")
            try:
                if not file.exists():
                    raise EditError("there is no such file")
                edits = tuple(_changes_of_form(source_of(file), form))
                text = edited(source_of(file), edits)
            except EditError as error:
                faults.append(f"{mistake}, form {number}: in {base}, {error}")
            else:
                says = _one_line(form.get("says", entry["says"]))
                yield WrongSolution(mistake, says, text, file, edits, number)
    if faults:
        raise problem.mistakes.error(faults[0], "\n".join(faults[1:]))


def _changes_of_form(source: Source, form: dict[str, Any]) -> Iterator[Change]:
    """Yield the changes that a form makes to the source. Raises `EditError`."""
    # A form may hold an edit itself, a list of them under `edits`, or both.
    wanted = [each for each in (form, *form.get("edits", ())) if each.keys() & {"with", "insert"}]
    if not wanted:
        raise EditError("nothing is changed. Give `replace` and `with`, or `before` and `insert`")
    for edit in wanted:
        everywhere = edit.get("all", False)
        if "replace" in edit:
            yield from replacing(source, edit["replace"], edit["with"], everywhere=everywhere)
        if "before" in edit:
            yield from inserting(source, edit["before"], edit["insert"], everywhere=everywhere)


def _one_line(text: str) -> str:
    return " ".join(text.split())
