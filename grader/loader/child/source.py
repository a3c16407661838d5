"""From a submitted file's bytes to a program, or to the reason that it is none."""

import codecs
import importlib.util
import re

from grader.loader.child.notebook import read_notebook, read_script
from grader.loader.child.program import Program
from grader.model.faults import Refused
from grader.model.submission import CODE_BYTES, NOTEBOOK_BYTES

_JSON_OBJECT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat)')


def read_program(data: bytes, filename: str, is_decoded: bool) -> Program:
    """`is_decoded`: the caller held text, so it is UTF-8 now whatever its coding line says."""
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
    even, odd = data[:16:2], data[1:16:2]
    return len(data) >= 16 and any(not any(a) and all(b) for a, b in ((even, odd), (odd, even)))
