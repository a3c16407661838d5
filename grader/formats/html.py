"""Write a report as a fragment of HTML, for the practice page, notebooks and a class's feedback."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from grader.formats import grids
from grader.formats.escaping import escape_controls
from grader.formats.fallback import with_fallback
from grader.formats.values import written
from grader.model.report import Report
from grader.model.values import described, is_literal

STYLESHEET = Path(__file__).with_name("feedback.css")
_LONGEST_VALUE = 4000  # in characters. A longer value is cut short, so as not to swamp the page.
_LONGEST_LINE = 60  # in characters. A longer matrix or dict gets a line for each row or key.


def render(report: Report, *, every_case: bool = False) -> str:
    """Return the report as HTML. The page around it must load `STYLESHEET`.

    every_case: show each case with all that it printed, and not only the smallest failure. This
        suits a run of a few cases.
    """
    return _fragments([report], every_case)


@with_fallback
def _fragments(reports: Sequence[Report], every_case: bool) -> str:
    return "".join(_template().render(report=report, every_case=every_case) for report in reports)


def render_styled(report: Report, *, every_case: bool = False) -> str:
    """Return the report as HTML with its styles included, for a page that lacks `STYLESHEET`."""
    styles = STYLESHEET.read_text(encoding="utf-8")
    return f"<style>{styles}</style>{render(report, every_case=every_case)}"


def new_environment() -> jinja2.Environment:
    """Return a Jinja environment that escapes markup and control characters in a user's text."""
    return jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: escape_controls(value) if type(value) is str else value,
    )


@cache
def _template() -> jinja2.Template:
    environment = new_environment()
    environment.filters |= {
        "written": _written,
        "shape": grids.shape_of,
        "compared": grids.compared,
        "parts": grids.parts,
    }
    return environment.from_string(STYLESHEET.with_suffix(".html").read_text(encoding="utf-8"))


def _written(value: object, digits: int | None = None) -> str:
    """Return a value as text for the page, cut short if it is very long."""
    text = _laid_out(value, digits, indent=0)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]} ..."


def _laid_out(value: Any, digits: int | None, indent: int) -> str:
    """Return a value as text, laid out as torch prints a tensor.

    A long value gets a line for each row or key, and a blank line between its matrices.

    digits: significant digits for floats, or None for all of them.
    indent: the column at which the value starts.
    """
    flat = written(value, digits)
    if len(flat) <= _LONGEST_LINE or described(value) or is_literal(value):
        return flat
    margin = " " * (indent + 1)
    if isinstance(value, dict):
        lines = []
        for key, item in value.items():
            label = f"{key!r}: "
            lines.append(label + _laid_out(item, digits, len(margin) + len(label)))
        return "{" + f",\n{margin}".join(lines) + "}"
    if not isinstance(value, list) or len(shape := grids.shape_of(value) or ()) == 1:
        return flat
    gap = "\n\n" if len(shape) > 2 else "\n"
    rows = (_laid_out(item, digits, indent + 1) for item in value)
    return "[" + f",{gap}{margin}".join(rows) + "]"
