"""Decode and parse a submitted file, or say why it is not a program."""

import codecs
import importlib.util
import re

from grader.loader.child.notebook import read_notebook, read_script
from grader.loader.child.program import Program
from grader.model.faults import Refused
from grader.model.submission import CODE_BYTES, NOTEBOOK_BYTES

# This matches the start of a notebook, so that one is recognised under any name.
_JSON_OBJECT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat)')
_SAMPLE_BYTES = 16  # how much of a file is looked at to recognise UTF-16


def read_program(data: bytes, filename: str, is_decoded: bool) -> Program:
    """Parse a Python file or a notebook. Raises `Refused`, with a message for the learner.

    is_decoded: whether the file was submitted as text. It is then UTF-8, whatever its coding line
        says.
    """
    is_notebook = filename.lower().endswith(".ipynb") or bool(_JSON_OBJECT.match(data))
    filename = filename or ("submission.ipynb" if is_notebook else "submission.py")
    kind, most = ("notebook", NOTEBOOK_BYTES) if is_notebook else ("source", CODE_BYTES)
    if len(data) > most:
        raise Refused(f"{filename} is over the size limit of {most >> 20} MiB for a {kind} file.")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or _alternates_with_nul(data):
        raise Refused(f"{filename} is saved as UTF-16. Save it as UTF-8.")
    if b"\0" in data:
        raise Refused(f"{filename} is a binary file, not Python source: it holds NUL bytes.")
    data = b"\n".join(data.splitlines())
    try:
        if is_decoded or is_notebook:
            text = data.removeprefix(codecs.BOM_UTF8).decode()
        else:
            text = importlib.util.decode_source(data)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refused(
            f"{filename}, line {line}: this is not {error.encoding.upper()} text. "
            "Save the file as UTF-8."
        ) from None
    except (SyntaxError, LookupError, UnicodeError) as error:
        raise Refused(f"{filename} cannot be read as text ({error}). Save it as UTF-8.") from None
    if not text.strip():
        raise Refused(f"{filename} is empty.")
    return (read_notebook if is_notebook else read_script)(text, filename)


def _alternates_with_nul(data: bytes) -> bool:
    """Say whether the data starts with every other byte NUL, as ASCII does in UTF-16."""
    if len(data) < _SAMPLE_BYTES:
        return False
    even, odd = data[:_SAMPLE_BYTES:2], data[1:_SAMPLE_BYTES:2]
    return (all(odd) and not any(even)) or (all(even) and not any(odd))
