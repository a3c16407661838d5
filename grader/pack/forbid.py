"""Describe what a problem forbids an answer to use. `grader/bans/` enforces it."""

import ast
import re
import warnings
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

# The ids of the diagnoses for breaking each kind of rule.
CALL = "forbidden-call"
LOOP = "forbidden-loop"


@dataclass(frozen=True)
class Forbid:
    """The `forbid` table of `problem.toml`. It is false if nothing is forbidden."""

    calls: tuple[str, ...] = ()
    loops: bool = False

    def __bool__(self) -> bool:
        return bool(self.calls or self.loops)

    def in_words(self) -> dict[str, str]:
        """Return each rule as a sentence in Markdown, under the id of its diagnosis."""
        rules = {}
        if self.calls:
            *others, last = (f"`{name}`" for name in self.calls)
            names = f"{', '.join(others)} or {last}" if others else last
            rules[CALL] = f"Do not call {names}, under any name, as a method or through a module."
        if self.loops:
            rules[LOOP] = (
                "Do not loop: no `for`, `while`, comprehension, `map` or deep recursion, in the "
                "answer or in any helper that it runs. Work on whole arrays."
            )
        return rules


def fingerprint(qualified_name: str, line: str) -> int:
    """Return a hash of a line of code and of the name of the function that holds it.

    Spaces, quotes and comments are ignored, so that a reformatted copy has the same hash.
    """
    # A code object's name has parts such as <locals> and <lambda>, which `fingerprints` lacks.
    function = ".".join(part for part in qualified_name.split(".") if not part.startswith("<"))
    code = re.sub(r"#.*|[\s'\"]", "", line)
    return zlib.crc32(f"{function}:{code}".encode(errors="replace"))


def fingerprints(sources: Iterable[str]) -> list[int]:
    """Return the fingerprint of every line in these sources, which the pack hands out.

    Such a line never counts as breaking a rule, even in the learner's own copy of the file.
    """
    found = set()
    for source in sources:
        lines = re.split(r"\r\n?|\n", source)
        owners = [""] * len(lines)  # for each line, the dotted name of its function or class
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(source)
        except (SyntaxError, ValueError):
            continue
        for node in ast.walk(tree):  # Outer definitions come before those within them.
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                name = f"{owners[node.lineno - 1]}.{node.name}".lstrip(".")
                for index in range(node.lineno - 1, node.end_lineno or 0):
                    owners[index] = name
        found |= set(map(fingerprint, owners, lines))
    return sorted(found)
