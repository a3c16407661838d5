"""A problem's mistakes: the edits of `mistakes.toml`, and the whole files of `wrong/`."""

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

    mistake: str
    says: str
    text: str
    file: PackFile  # that it is, or that it edits
    edits: tuple[Change, ...] = ()
    number: int = 0  # among its mistake's forms in `mistakes.toml`

    @property
    def name(self) -> str:
        return f"{self.mistake}, form {self.number}" if self.edits else self.file.path.name

    @property
    def can_combine(self) -> bool:
        """An edit of a wrong file would bring that file's mistake along."""
        return bool(self.edits) and self.file.path.parent.name != "wrong"

    def error(self, problem: Problem, cause: str, detail: str = "") -> PackError:
        if self.edits:
            return problem.mistakes.error(f"{self.name}: {cause}", detail)
        return self.file.error(cause, detail)


@dataclass(frozen=True)
class Catalogue:
    forms: list[WrongSolution]
    says: dict[str, str]  # for each mistake, whether or not it has a form


def wrong_solutions(problem: Problem) -> list[WrongSolution]:
    """Every form of every mistake, each with its whole text."""
    return load_mistakes(problem).forms


def load_mistakes(problem: Problem) -> Catalogue:
    written = _read(problem.mistakes)
    says = {mistake: _one_line(entry["says"]) for mistake, entry in written.items()}
    forms = [_whole(file, says) for file in problem.solutions("wrong")]
    forms += _edited(problem, written)
    for form in forms:
        says.setdefault(form.mistake, form.says)
    return Catalogue(sorted(forms, key=lambda form: form.mistake), says)


def combined(one: WrongSolution, other: WrongSolution) -> WrongSolution | None:
    """The solution with both mistakes, if their edits can both be made."""
    if one.file != other.file:
        return None
    edits = tuple(merged(one.edits, other.edits))
    try:
        ast.parse(text := edited(one.edits[0].source, edits))
    except (EditError, SyntaxError):
        return None
    return replace(one, mistake=f"{other.name} with {one.mistake}", text=text, edits=edits)


def _read(file: PackFile) -> dict[str, Any]:
    if not file.exists():
        return {}
    try:
        written = tomllib.loads(file.text())
    except tomllib.TOMLDecodeError as error:
        raise file.error(str(error)) from None
    if violation := schemas.violation("mistakes", written):
        raise file.error(f"at {violation.json_path}: {violation.message}")
    return written


def _whole(file: PackFile, says: dict[str, str]) -> WrongSolution:
    mistake, text = file.path.name.partition(".")[0], file.text()
    try:
        docstring = ast.get_docstring(ast.parse(text))
    except SyntaxError as error:
        raise file.error(f"line {error.lineno}: {error.msg}") from None
    return WrongSolution(mistake, _one_line(docstring or says.get(mistake, "")), text, file)


def _edited(problem: Problem, written: dict[str, Any]) -> Iterator[WrongSolution]:
    """Raises one error for all the faulty forms, as a change to a solution may break many."""
    folder, faults = f"solutions/{problem.slug}", []
    source_of = cache(lambda file: Source(file.text()))
    for mistake, entry in written.items():
        for number, form in enumerate(entry.get("forms", ()), 1):
            of = form.get("of", entry.get("of", "reference.py"))
            file = PackFile(problem.root, f"{folder}/{of}")
            try:
                if not file.exists():
                    raise EditError("there is no such file")
                edits = tuple(_edits(source_of(file), form))
                text = edited(source_of(file), edits)
            except EditError as error:
                faults.append(f"{mistake}, form {number}: in {of}, {error}")
            else:
                says = _one_line(form.get("says", entry["says"]))
                yield WrongSolution(mistake, says, text, file, edits, number)
    if faults:
        raise problem.mistakes.error(faults[0], "\n".join(faults[1:]))


def _edits(source: Source, form: dict[str, Any]) -> Iterator[Change]:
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
