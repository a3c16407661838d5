"""A report as a fragment of HTML, for the practice page and for notebooks."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from grader.formats import grids
from grader.formats.escaping import inert
from grader.formats.fallback import or_bare
from grader.formats.values import written
from grader.model.report import Report
from grader.model.values import described, is_literal

STYLESHEET = Path(__file__).with_name("feedback.css")
_LONGEST_VALUE = 4000
_LONGEST_LINE = 60


def render(report: Report, *, every_case: bool = False) -> str:
    """`every_case` is for a run of a few cases: each one, with all that it printed."""
    return _fragments([report], every_case)


@or_bare
def _fragments(reports: Sequence[Report], every_case: bool) -> str:
    return "".join(_template().render(report=report, every_case=every_case) for report in reports)


def render_styled(report: Report, *, every_case: bool = False) -> str:
    """The same with its styles, for a page that is not ours."""
    styles = STYLESHEET.read_text(encoding="utf-8")
    return f"<style>{styles}</style>{render(report, every_case=every_case)}"


def new_environment() -> jinja2.Environment:
    """For templates in which a user's text stays text."""
    return jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: inert(value) if type(value) is str else value,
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
    text = _laid_out(value, digits, indent=0)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]} ..."


def _laid_out(value: Any, digits: int | None, indent: int) -> str:
    """As torch prints: what is long gets a line for each row or key, and a gap between matrices."""
    flat = written(value, digits)
    if len(flat) <= _LONGEST_LINE or described(value) or is_literal(value):
        return flat
    margin = " " * (indent + 1)
    if isinstance(value, dict):
        lines = (
            f"{key!r}: {_laid_out(item, digits, indent + len(repr(key)) + 3)}"
            for key, item in value.items()
        )
        return "{" + f",\n{margin}".join(lines) + "}"
    if not isinstance(value, list) or len(shape := grids.shape_of(value) or ()) == 1:
        return flat
    gap = "\n" * (1 + (len(shape) > 2))
    return f"[{f',{gap}{margin}'.join(_laid_out(item, digits, indent + 1) for item in value)}]"
