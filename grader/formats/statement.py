"""Convert the LaTeX in a statement to text that reads well in a terminal."""

import re
from typing import Any

from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

# Code comes first, so that a dollar sign within it is left alone.
_MATHS = re.compile(
    r"(?P<code>```.*?```|`[^`]*`)|\$\$(?P<display>.+?)\$\$|\$(?P<inline>[^$]+?)\$", re.DOTALL
)
# A subscript or a superscript in braces, such as _{i+1}.
_SCRIPT = re.compile(r"([_^])\{((?:[^{}]|\{[^{}]*\})*)\}")
# A macro that is followed by a space, which LaTeX would swallow.
_BEFORE_SPACE = re.compile(r"(\\[A-Za-z]+)\s+(?![\s{_^])")
# A single number, name or macro, which needs no brackets.
_SIMPLE = re.compile(r"-?\d+|\\?\w+")
# A fraction before a sum or a product. Without brackets, 1/N would seem to divide by the sum too.
_FACTOR = re.compile(r"(\\frac\{[^{}]*\}\{[^{}]*\})\s*(?=\\sum|\\prod)")
# A bar of a norm with the spaces on its inner side, which are dropped.
_NORM = re.compile(r"(\\lVert)\s+|\s+(\\rVert)")
# A definition by cases, in which each row has a value and its condition.
_CASES = re.compile(r"\\begin\{cases\}(.*?)\\end\{cases\}", re.DOTALL)
# The characters that must be escaped, because the result is still Markdown.
_MARKDOWN = re.compile(r"([\\`*_\[\]<>|])")
# The operators that get a space on each side in a displayed formula.
_SPACED = re.compile(r"\s*([=≤≥<>≠∝←·×∈])\s*")
_NO_BREAK_SPACE = "\u00a0"  # Markdown neither collapses these nor takes them for a code block.


def with_plain_maths(markdown: str) -> str:
    """Return the Markdown with each `$...$` and `$$...$$` formula converted to Unicode text."""
    context = get_default_latex_context_db()
    macros = [MacroTextSpec(name, simplify_repl=_fraction) for name in ("frac", "dfrac", "tfrac")]
    macros += [MacroTextSpec(name, simplify_repl=text) for name, text in _SYMBOLS.items()]
    context.add_context_category("terminal", macros=macros, prepend=True)
    as_typed = {"between-macro-and-chars": False, "between-latex-constructs": True}
    converter = LatexNodes2Text(latex_context=context, strict_latex_spaces=as_typed)

    def convert(match: re.Match[str]) -> str:
        if match["code"]:
            return match["code"]
        latex = re.sub(r"\\[dt]frac", r"\\frac", match["display"] or match["inline"])
        latex = _FACTOR.sub(r"(\1) ", _CASES.sub(_cases, latex))
        latex = _NORM.sub(lambda bar: f"{{{bar[1] or bar[2]}}}", latex)
        latex = _BEFORE_SPACE.sub(r"\1\\ ", _SCRIPT.sub(_script, latex))
        text = converter.latex_to_text(latex).replace("∇ ", "∇")
        text = _SPACED.sub(r" \1 ", text) if match["display"] else text
        text = " ".join(text.replace("^⊤", "ᵀ").replace("^2", "²").replace("^-1", "⁻¹").split())
        text = text.replace(_GAP, _NO_BREAK_SPACE * 3)
        indent = _NO_BREAK_SPACE * 4 if match["display"] else ""
        return indent + _MARKDOWN.sub(r"\\\1", text)

    return _MATHS.sub(convert, markdown)


_GAP = "\ue000"  # This stands for a wide space while ordinary spaces are being collapsed.
# The text for these macros, which takes precedence over pylatexenc's own table.
_SYMBOLS = {
    "qquad": _GAP,
    "top": "⊤",
    "lVert": "‖",
    "rVert": "‖",
    "|": "‖",
    "mid": "|",
    "le": "≤",
    "ge": "≥",
    "ne": "≠",
}


def _script(match: re.Match[str]) -> str:
    """Put brackets around a compound exponent or index, since its braces vanish in text."""
    return match[0] if _SIMPLE.fullmatch(match[2]) else f"{match[1]}({match[2]})"


def _cases(match: re.Match[str]) -> str:
    """Write a definition by cases on one line, as `a (condition); b (condition)`."""
    rows = (row.partition("&") for row in match[1].split(r"\\") if row.strip())
    return "; ".join(
        f"{value} ({condition.strip()})" if condition else value for value, _, condition in rows
    )


def _fraction(node: Any, l2tobj: Any) -> str:
    """Return a fraction as `a/b`, with brackets where needed.

    pylatexenc passes its converter only to a parameter that is called `l2tobj`.
    """
    parts = (l2tobj.nodelist_to_text([part]).strip() for part in node.nodeargd.argnlist)
    return "/".join(part if _SIMPLE.fullmatch(part) else f"({part})" for part in parts)
