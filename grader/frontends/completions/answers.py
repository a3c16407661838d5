"""Find the code in a language model's reply.

A reply is only roughly Markdown, and a Markdown parser can take hours on one that repeats itself.
So its fences are found here, in one pass over its lines.
"""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.model.submission import CODE_BYTES

Completion = str | Sequence[Mapping[str, Any]]  # a text, or chat messages

_REASONING_TAG = re.compile(r"<(/?)(?:think|thinking|reasoning|scratchpad)>", re.IGNORECASE)
_ANSWER_TAG = re.compile(r"</?(?:answer|solution|code)>", re.IGNORECASE)
# A fence may share its line with other text, but not with more backticks.
_FENCE = re.compile(r"(?P<before>[^`]*+|[ \t]*+(?=~))(?:```++|~~~++) ?(?P<language>\w*+)[^`]*+")
_PYTHON = ("python", "python3", "py", "py3", "ipython", "pytorch", "torch")
_CODE_INDENT = 4  # Backticks that are indented this far within a block are part of its code.
_PARAGRAPH = re.compile(r"\n\n(?=\S)")


@dataclass
class _Block:
    """A fenced block.

    language: the word after its opening fence, in lower case.
    margin: the spaces or marks of quotation before its opening fence.
    """

    language: str
    margin: str
    lines: list[str] = field(default_factory=list)


def sources_in(completion: Completion, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield a file's name and text, to grade. If it cannot be graded, another may follow.

    Several blocks of code become the cells of a notebook. So the last definition counts, helpers
    may come before or after it, and a block that fails costs nothing.

    names: the functions or classes that the problem asks for.
    """
    # Only the end of a huge reply is read, which is where its answer would be.
    text = _without_reasoning(_text_of(completion)[-CODE_BYTES:].replace("\r\n", "\n"))
    blocks, outside = _split_at_fences(text)
    name = rf"\b(?:{'|'.join(names)})\b"
    defining = re.compile(rf"^(?:def|class) +{name}", re.MULTILINE)
    last = max((at for at, each in enumerate(blocks) if defining.search(each)), default=len(blocks))
    # A later block is left out if it would replace the answer, as by importing it from a file.
    replacing = re.compile(rf"^from \S+ import .*{name}|^{name} *=", re.MULTILINE)
    blocks[last + 1 :] = [each for each in blocks[last + 1 :] if not replacing.search(each)]
    if blocks:
        yield ("answer.py", blocks[0]) if len(blocks) == 1 else ("answer.ipynb", _notebook(blocks))
    outside = textwrap.dedent(_ANSWER_TAG.sub("\n", outside))
    if outside.strip() and (not blocks or defining.search(outside)):
        yield "answer.py", outside
        yield "answer.ipynb", _notebook(_PARAGRAPH.split(outside))  # Some of them are prose.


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
    """Return the text that lies outside reasoning tags. One that is not closed runs to the end."""
    first, *rest = _REASONING_TAG.split(text)
    kept, is_inside = [first], False
    for is_closing, following in zip(rest[::2], rest[1::2], strict=True):
        if is_closing and not is_inside:  # The chat template opened the tag, in the prompt.
            kept.clear()
        is_inside = not is_closing
        if is_closing:
            kept.append(following)
    return "\n".join(kept)


def _split_at_fences(text: str) -> tuple[list[str], str]:
    """Return the fenced blocks that may be Python, and the text outside all blocks."""
    blocks: list[_Block] = []
    outside: list[str] = []
    block = None
    for line in text.split("\n"):
        line = line.removeprefix(block.margin) if block else line
        lines = block.lines if block else outside
        fence = _FENCE.fullmatch(line)
        if not fence or (block and _is_in_code(fence)):
            lines.append(line)
            continue
        before, language = fence["before"], fence["language"].lower()
        lines.append(before)
        # A fence that names Python opens a block, even if the one before was never closed.
        if block and language not in _PYTHON:
            block = None
        else:
            blocks.append(block := _Block(language, "" if before.strip("> \t") else before))
    python = (each for each in blocks if each.language in ("", *_PYTHON))
    code = (textwrap.dedent("\n".join(each.lines)) for each in python)
    return [each for each in code if each.strip()], "\n".join(outside)


def _is_in_code(fence: re.Match[str]) -> bool:
    """Say whether backticks within a block belong to a docstring, a comment or a string."""
    if fence["before"].strip():  # Code may end with the closing fence, and nothing else.
        return not fence[0].rstrip().endswith("`")
    return len(fence["before"]) >= _CODE_INDENT


def _notebook(cells: Sequence[str]) -> str:
    return json.dumps({"cells": [{"cell_type": "code", "source": each} for each in cells]})
