"""Load and call a problem's optional `rules.py`, which has its constraints and its own checks.

The pack is trusted, so this file, unlike its other code, runs in the judge itself.
"""

import sys
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from grader.model.errors import PackError
from grader.model.values import Value, plain
from grader.pack.problem import Problem

Objection = tuple[str | None, str]  # the mistake's id, if the check names one, and the message


class Rules:
    """The functions of one problem's `rules.py`. One that the file lacks objects to nothing.

    A function that crashes, or returns something of the wrong form, causes a PackError.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._file = problem.rules
        # The file prints to stderr, because stdout may hold a report and go to a learner.
        namespace: dict[str, Any] = {
            "__name__": __name__,
            "__file__": str(self._file.path),
            "print": partial(print, file=sys.stderr),
        }
        if self._file.exists():
            source = self._file.text()
            try:
                # Constraints are `assert` statements, so they must survive `python -O`.
                exec(compile(source, self._file.path, "exec", optimize=0), namespace)
            except (Exception, SystemExit) as error:
                raise self._pack_error("cannot be loaded", error) from None
        self._validate: Callable[..., Any] | None = namespace.get("validate")
        self._unfairness: Callable[..., Any] | None = namespace.get("unfairness")
        self._check: Callable[..., Any] | None = namespace.get("check")
        self._check_draws: Callable[..., Any] | None = namespace.get("check_draws")
        self._has_goals = any(group.goal is not None for group in problem.groups.values())
        if self._has_goals and not self._check and self._file.exists():
            raise self._file.error("must define check(), since a group in problem.toml has a goal")
        if self._check_draws and not problem.random:
            raise self._file.error("has check_draws(), which needs random = true in problem.toml")
        if not (problem.compares_values or self._check or self._check_draws):
            raise self._file.error(
                'must define check(), since problem.toml has compare = "check"'
                if self._file.exists()
                else "is not in this pack, and only its check can tell a right answer from a wrong "
                "one. So this problem cannot be judged here"
            )

    @property
    def has_check(self) -> bool:
        return self._check is not None

    def as_given(self, inputs: dict[str, Value]) -> dict[str, Any]:
        """Return the inputs as the file's functions take them: in NumPy, with defaults added."""
        given: dict[str, Any] = plain(self._problem.with_defaults(inputs))
        return given

    def broken_constraint(self, inputs: dict[str, Value]) -> str | None:
        """Return why this input may not be a case, being invalid or unfair, or None if it may."""
        return self.invalidity(inputs) or self.unfairness(inputs)

    def invalidity(self, inputs: dict[str, Value]) -> str | None:
        """Return why the problem is not defined for this input, or None if it is.

        A learner's own input is refused only if it is invalid. One that is merely unfair is run.
        """
        if self._validate is None:
            return None
        try:
            returned = self._validate(self.as_given(inputs))
        except AssertionError as error:
            return str(error) or traceback.extract_tb(error.__traceback__)[-1].line
        except (Exception, SystemExit) as error:
            raise self._pack_error("validate() failed", error) from None
        if returned is not None:
            raise self._file.error("validate() must assert each constraint, and return nothing")
        return None

    def unfairness(self, inputs: dict[str, Value]) -> str | None:
        """Return why right solutions could disagree on this valid input, or None if they cannot."""
        if self._unfairness is None:
            return None
        try:
            with np.errstate(all="ignore"):
                reason = self._unfairness(self.as_given(inputs))
        except (Exception, SystemExit) as error:
            raise self._pack_error("unfairness() failed", error) from None
        if reason is not None and not isinstance(reason, str):
            raise self._file.error("unfairness() must return a reason or None")
        return reason

    def check(self, group: str, given: Any, expected: Any, actual: Any) -> Objection | None:
        """Return the file's objection to one result, or None.

        group: the case's. If any group has a goal, this one's is the check's fourth argument.
        given: the inputs, from `as_given`.
        """
        goal = [self._problem.groups[group].goal] if self._has_goals else []
        return self._run_check("check()", self._check, given, expected, actual, *goal)

    def check_draws(self, given: Any, expected: Any, draws: Any) -> Objection | None:
        """Return the file's objection to all the results of a random answer on a case, or None."""
        return self._run_check("check_draws()", self._check_draws, given, expected, draws)

    def _run_check(
        self, name: str, check: Callable[..., Any] | None, *values: Any
    ) -> Objection | None:
        if check is None:
            return None
        try:
            finding = check(*values)
        except (Exception, SystemExit) as error:
            raise self._pack_error(f"{name} failed", error) from None
        match finding:
            case None:
                return None
            case str(message):
                return None, message
            case (str(mistake), str(message)):
                return mistake, message
        raise self._file.error(f"{name} must return None, a message, or (mistake id, message)")

    def _pack_error(self, cause: str, error: BaseException) -> PackError:
        """Return the error for an exception in `rules.py`, with its part of the traceback."""
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename == str(self._file.path)]
        lines = traceback.format_list(own) + traceback.format_exception_only(error)
        line = own[-1].lineno if own else getattr(error, "lineno", None)
        return self._file.error(cause + (f" at line {line}" if line else ""), "".join(lines))
