"""Find out whether one of a person's files defines an answer. None of it runs."""

import ast
import hashlib
import re
from collections.abc import Sequence

from grader.loader.child import stubs
from grader.loader.child.program import Definition, Program

# The judge keeps a list of the names that each file could bind, to avoid asking about it again. A
# file past these limits gets no list, and is just surveyed each time. Larger limits would cost the
# judge more memory.
_MOST_NAMES = 2000
_LARGEST_SCANNED = 1 << 17  # in bytes, both of an unparsed file and of all the names together
_FINGERPRINT_DIGITS = 16  # in hexadecimal, which is enough to make a chance match negligible


def may_define(data: bytes, names: Sequence[str]) -> bool:
    """Say whether any of the names occurs in the file's bytes. If none does, it needs no parsing.

    NUL bytes are ignored, so that a file saved as UTF-16 is found, and can be refused with a
    reason.
    """
    data = data.replace(b"\0", b"")
    return any(name.encode() in data for name in names)


def words(data: bytes) -> list[str] | None:
    """Return every word in an unparsed file, or None if there are too many.

    They include all the names that it could bind.
    """
    if len(data) > _LARGEST_SCANNED:
        return None
    text = data.replace(b"\0", b"").decode(errors="replace")
    # In a notebook's JSON, the letter of an escaped line break or tab would join the next word.
    text = re.sub(r"\\[nrt]", " ", text)
    return _if_few(set(re.findall(r"\w+", text)))


def attempts(data: bytes, names: Sequence[str]) -> list[str]:
    """Return those of the names that follow `def` or `class` in a file that cannot be parsed."""
    text = data.replace(b"\0", b"").decode(errors="replace")
    return [name for name in names if re.search(rf"(def|class)\s+{name}\b", text)]


def uses(program: Program, names: Sequence[str]) -> dict[str, list[str]]:
    """Return each of the names that the program defines, with those that its code leads to."""
    found = {}
    for name in names:
        if name in program.definitions:
            _, mentioned = program.reach(name)
            found[name] = sorted(mentioned.intersection(names))
    return found


def outline(program: Program, names: Sequence[str]) -> dict[str, object]:
    """Return the fields of a `requests.Outline`. With no names, the code is not examined."""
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
        "unfinished": stubs.unfinished(program, names),
    }


def contents(program: Program, names: Sequence[str]) -> dict[str, object]:
    """Return the fields of a `requests.Contents`."""
    used = uses(program, names)
    return {
        "defined": {name: _fingerprint(program, name) for name in used},
        "borrowed": sorted(program.borrowed().intersection(names)),
        "uses": used,
        "may_bind": _if_few({*program.definitions, *program.borrowed()}),
    }


def _if_few(names: set[str]) -> list[str] | None:
    """Return the names as a list, or None if they are too many to send to the judge."""
    is_few = len(names) <= _MOST_NAMES and sum(map(len, names)) <= _LARGEST_SCANNED
    return list(names) if is_few else None


def _fingerprint(program: Program, name: str) -> str:
    """Return a hash of a name's code and its helpers', which shows whether a stub was changed."""
    statements, _ = program.reach(name)
    code = "".join(map(_dump_code, statements))
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()[:_FINGERPRINT_DIGITS]


def _dump_code(statement: ast.stmt) -> str:
    """Return the syntax tree of a definition's body, or of an assignment, as text.

    A docstring is left out, since an editor may change its white space.
    """
    if isinstance(statement, Definition) and ast.get_docstring(statement) is not None:
        return "".join(map(ast.dump, statement.body[1:]))
    return "".join(map(ast.dump, getattr(statement, "body", [statement])))
