"""A statement or a hint as HTML, with its maths as MathML, which browsers typeset themselves."""

import re
from html import escape
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight  # type: ignore[import-untyped]
from pygments.formatters import HtmlFormatter  # type: ignore[import-untyped]
from pygments.lexers import get_lexer_by_name  # type: ignore[import-untyped]
from pygments.util import ClassNotFound  # type: ignore[import-untyped]

# Left alone, browsers space a function's name as a letter, and a sign or a bar as an operator.
_SPACING = {
    r"(<mo[^>]*>&#x000(?:28|2C|3D|5B);</mo>)<mo>(?=&#x02212;)": r'\1<mo form="prefix">',
    r"<mi>(log|ln|exp|sin|cos|tanh?|det)</mi>": r'<mo lspace="0.17em" rspace="0.17em">\1</mo>',
    r"<mo([^>]*>&#x0007C;)": r'<mo lspace="0" rspace="0"\1',
}


def to_html(markdown: str) -> str:
    parser = MarkdownIt("js-default", {"highlight": highlighted})  # this preset escapes raw HTML
    parser.use(dollarmath_plugin, renderer=_maths, double_inline=True, allow_labels=False)
    rendered: str = parser.render(markdown)
    return rendered


def _maths(latex: str, options: dict[str, Any]) -> str:
    try:
        mathml = convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # its errors share no other base
        return f"<code>{escape(latex)}</code>"
    for pattern, spaced in _SPACING.items():
        mathml = re.sub(pattern, spaced, mathml)
    return mathml


def highlighted(code: str, language: str = "python", _: str = "") -> str:
    try:
        return str(highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True)))
    except ClassNotFound:
        return escape(code)
