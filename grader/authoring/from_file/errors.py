"""The error for an author's file that cannot be made into a problem."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class Unsuitable(Exception):
    """The author's file cannot be made into a problem. The message ends with the next step.

    place: the syntax node or `SyntaxError` that gives the line, if there is one.
    causes: this error alone or, if several were found together, each of them.
    """

    def __init__(self, cause: str, place: object = None) -> None:
        super().__init__(cause)
        self.line: int | None = getattr(place, "lineno", None)
        self.causes = [self]


class Causes:
    """Collects errors, so that the author learns of them all in one run."""

    def __init__(self) -> None:
        self._found: list[Unsuitable] = []

    def add(self, cause: str, place: object = None) -> None:
        self._found.append(Unsuitable(cause, place))

    @contextmanager
    def collected(self) -> Iterator[None]:
        """Return a context that keeps any `Unsuitable` raised within it for later."""
        try:
            yield
        except Unsuitable as error:
            self._found += error.causes

    def raise_any(self) -> None:
        distinct: Sequence[Unsuitable] = list({str(each): each for each in self._found}.values())
        if distinct:
            error = Unsuitable("\n".join(map(str, distinct)))
            error.line, error.causes = distinct[0].line, list(distinct)
            raise error
