"""Find the code in a language model's reply."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from markdown_it import MarkdownIt

from grader.model.submission import CODE_BYTES

Completion = str | Sequence[Mapping[str, Any]]  # a text, or chat messages

_TAGS = "think|thinking|reasoning|scratchpad"
# A chat template may have opened the tag in the prompt, so a closing tag alone ends the reasoning.
_REASONING_ENDS = re.compile(rf"</(?:{_TAGS})>", re.IGNORECASE)
_REASONING_STARTS = re.compile(rf"^[ \t]*<(?:{_TAGS})>", re.IGNORECASE | re.MULTILINE)
_ANSWER_TAG = re.compile(r"</?(?:answer|solution|code)>", re.IGNORECASE)
# Markdown wants a fence on a line of its own, and models do not always give it one.
_LATE_OPENING = re.compile(
    r"(?<=[^\s`])[ \t]?(?=```(?:python3?|py)[ \t]*$)", re.IGNORECASE | re.MULTILINE
)
_EARLY_CLOSING = re.compile(r"^([^`\n]*[^\s`])(?=```[ \t]*$)", re.MULTILINE)
_PYTHON = ("", "python", "python3", "py", "py3", "pytorch", "torch")
_DEFINES_ANYTHING = re.compile(r"^(?:def|class|import) |^from \S+ import ", re.MULTILINE)
_PARAGRAPH = re.compile(r"\n\n(?=\S)")
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable("inline")


def sources_in(completion: Completion, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield a file's name and text, to grade. If it cannot be graded, another may follow.

    Several blocks of code become the cells of a notebook. So the last definition counts, helpers
    may come before or after it, and a block that fails costs nothing.

    names: the functions or classes that the problem asks for.
    """
    # Only the end of a huge reply is read, which is where its answer would be.
    text = _without_reasoning(_text_of(completion)[-CODE_BYTES:].replace("\r\n", "\n"))
    blocks = _code_blocks(text)
    if not blocks:
        if (text := textwrap.dedent(text)).strip():
            yield "answer.py", text
            yield "answer.ipynb", _notebook(_PARAGRAPH.split(text))  # Some of them are prose.
        return
    defining = re.compile(rf"^(?:def|class) +(?:{'|'.join(names)})\b", re.MULTILINE)
    last = max(
        (at for at, block in enumerate(blocks) if defining.search(block)), default=len(blocks)
    )
    # A later block that only uses the answer is left out, and so is one that imports it from a file
    # of that name, as if it had been saved.
    imports_answer = re.compile(rf"^from \S+ import .*\b(?:{'|'.join(names)})\b", re.MULTILINE)
    later = (block for block in blocks[last + 1 :] if not imports_answer.search(block))
    blocks = [*blocks[: last + 1], *filter(_DEFINES_ANYTHING.search, later)]
    yield ("answer.py", blocks[0]) if len(blocks) == 1 else ("answer.ipynb", _notebook(blocks))


def _text_of(completion: Completion) -> str:
    """Return a text as it is, or the text of the assistant's last message that has any."""
    if isinstance(completion, str):
        return completion
    for message in reversed(completion):
        content = message.get("content") or ""
        if not isinstance(content, str):  # It is a list of parts, which may be of other kinds.
            content = "\n".join(
                part.get("text", "") for part in content if part.get("type") == "text"
            )
        if message.get("role", "assistant") == "assistant" and content.strip():
            return content
    return ""


def _without_reasoning(text: str) -> str:
    """Return what follows the reasoning. A reply that was cut off within it has no answer."""
    final = _REASONING_ENDS.split(text)[-1]
    return _ANSWER_TAG.sub("\n", _REASONING_STARTS.split(final)[0])


def _code_blocks(text: str) -> list[str]:
    """Return the fenced blocks that may be Python. One that is not closed runs to the end."""
    text = _EARLY_CLOSING.sub("\\1\n", _LATE_OPENING.sub("\n", text))
    fences = (token for token in _MARKDOWN.parse(text) if token.type == "fence")
    python = (each for each in fences if re.split(r"\W", each.info.strip().lower())[0] in _PYTHON)
    return [textwrap.dedent(each.content) for each in python if each.content.strip()]


def _notebook(cells: Sequence[str]) -> str:
    return json.dumps({"cells": [{"cell_type": "code", "source": each} for each in cells]})
