"""Find out whether one of a person's files defines an answer. None of it runs."""

import ast
import hashlib
import re
from collections.abc import Sequence

from grader.loader.child.program import Definition, Program

_MOST_NAMES = 2000
_LARGEST_SCANNED = 1 << 17  # bytes


def may_define(data: bytes, names: Sequence[str]) -> bool:
    """Spares the parsing of most files. NULs go, for the sake of one saved as UTF-16."""
    data = data.replace(b"\0", b"")
    return any(name.encode() in data for name in names)


def words(data: bytes) -> list[str] | None:
    """All that an unparsed file could bind, and more. None if that is too much to tell."""
    if len(data) > _LARGEST_SCANNED:
        return None
    text = data.replace(b"\0", b"").decode(errors="replace")
    return _if_few(set(re.findall(r"\w+", re.sub(r"\\[nrt]", " ", text))))  # a notebook's escapes


def attempts(data: bytes, names: Sequence[str]) -> list[str]:
    """What a file that cannot be parsed was meant to define."""
    text = data.replace(b"\0", b"").decode(errors="replace")
    return [name for name in names if re.search(rf"(def|class)\s+{name}\b", text)]


def uses(program: Program, names: Sequence[str]) -> dict[str, list[str]]:
    """For each of the names that it defines, those that the code leads to."""
    defined = (name for name in names if name in program.definitions)
    return {name: sorted(program.reach(name)[1].intersection(names)) for name in defined}


def outline(program: Program, names: Sequence[str]) -> dict[str, object]:
    """The fields of an `Outline`. The file is looked into only as far as these names call for."""
    found: dict[str, object] = {"is_plain_python": program.code is not None}
    if not names:
        return found
    defined, borrowed = program.definitions.keys() & names, program.borrowed()
    return found | {
        # Which answer uses which matters only where there are several to choose from.
        "defined": uses(program, names) if len(defined) > 1 else dict.fromkeys(defined, ()),
        "borrowed": [name for name in names if name in borrowed],
        "mentioned": [name for name in names if "*" in borrowed or program.mentions(name)],
        "seen": program.seen(),
    }


def contents(program: Program, names: Sequence[str]) -> dict[str, object]:
    used = uses(program, names)
    return {
        "defined": {name: _fingerprint(program, name) for name in used},
        "borrowed": sorted(program.borrowed().intersection(names)),
        "uses": used,
        "may_bind": _if_few({*program.definitions, *program.borrowed()}),
    }


def _if_few(names: set[str]) -> list[str] | None:
    is_few = len(names) <= _MOST_NAMES and sum(map(len, names)) <= _LARGEST_SCANNED
    return list(names) if is_few else None


def _fingerprint(program: Program, name: str) -> str:
    """Equal for two files if the name's code is, with that of each helper that it mentions."""
    shapes = "".join(map(_shape, program.reach(name)[0]))
    return hashlib.sha256(shapes.encode(errors="replace")).hexdigest()[:16]


def _shape(statement: ast.stmt) -> str:
    """Without the docstring, whose white space an editor may change."""
    if isinstance(statement, Definition) and ast.get_docstring(statement) is not None:
        return "".join(map(ast.dump, statement.body[1:]))
    return "".join(map(ast.dump, getattr(statement, "body", [statement])))
