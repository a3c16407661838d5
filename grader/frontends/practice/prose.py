"""Converts a statement or a hint from Markdown to HTML.

Maths becomes MathML, which browsers typeset without any script.
"""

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

# Corrections to the spacing of the generated MathML, as a pattern and its replacement.
_SPACING = {
    # A minus after "(", ",", "=" or "[" is a sign, and must not be spaced as a subtraction.
    r"(<mo[^>]*>&#x000(?:28|2C|3D|5B);</mo>)<mo>(?=&#x02212;)": r'\1<mo form="prefix">',
    # A function's name needs a thin space on each side, which a variable would not get.
    r"<mi>(log|ln|exp|sin|cos|tanh?|det)</mi>": r'<mo lspace="0.17em" rspace="0.17em">\1</mo>',
    # A vertical bar, as in |x|, must not be spaced as an operator.
    r"<mo([^>]*>&#x0007C;)": r'<mo lspace="0" rspace="0"\1',
}


def to_html(markdown: str) -> str:
    """Render Markdown, with LaTeX between dollar signs, as HTML that is safe to put in a page."""
    parser = MarkdownIt("js-default", {"highlight": highlighted})  # this preset escapes raw HTML
    parser.use(dollarmath_plugin, renderer=_maths, double_inline=True, allow_labels=False)
    rendered: str = parser.render(markdown)
    return rendered


def _maths(latex: str, options: dict[str, Any]) -> str:
    """Convert LaTeX to MathML. If that fails, show the LaTeX itself as code."""
    try:
        mathml = convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # latex2mathml's exceptions have no narrower base class in common.
        return f"<code>{escape(latex)}</code>"
    for pattern, spaced in _SPACING.items():
        mathml = re.sub(pattern, spaced, mathml)
    return mathml


def highlighted(code: str, language: str = "python", _: str = "") -> str:
    """Return the code as HTML with syntax highlighting, or just escaped if the language is unknown.

    The last parameter is for markdown-it, which also passes the attributes of a code block.
    """
    try:
        return str(highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True)))
    except ClassNotFound:
        return escape(code)
