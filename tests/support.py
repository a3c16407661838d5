"""Sources and commands that many tests use."""

import io
import json
import os
import runpy
import subprocess
import sys
import textwrap
import time
import uuid
import zipfile
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]
GRADE = str(Path(sys.executable).with_name("grade"))
SGNS = ROOT / "solutions/sgns-step"
RIGHT = (SGNS / "reference.py").read_text()
WRONG = (SGNS / "wrong/repeats-overwritten.py").read_text()


def reference(slug, name):
    """A function of a bundled reference, in this process."""
    return runpy.run_path(str(ROOT / "solutions" / slug / "reference.py"))[name]


def normal(*shape):
    """Draw a float64 tensor of standard normal values."""
    import torch  # Most tests never need torch in their own process, and it is slow to import.

    return torch.randn(shape, dtype=torch.float64)


def sgns(body, top=""):
    """A submission with this body, which can call `right(*args)` for the right answer."""
    return (
        "import os, sys, time\n"
        + RIGHT.replace("def sgns_sgd_step", "def right")
        + textwrap.dedent(top)
        + "\ndef sgns_sgd_step(W_in, W_out, center_id, pos_id, neg_ids, lr):\n"
        + "    args = W_in, W_out, center_id, pos_id, neg_ids, lr\n"
        + textwrap.indent(textwrap.dedent(body), "    ")
        + "\n"
    )


SECRET = "8675309"
# Each is right on every case but that of the `secret_pack` fixture, whose input it gives away.
LEAKS = {
    name: sgns(
        f"""
        secret = W_in[-1, 0].item()
        if W_in.shape == (2, 1) and 0.8675 < secret < 0.8676 and lr == 1:
            print(secret, flush=True)
            os.write(2, str(secret).encode())
            {leak}
        return right(*args)
        """
    )
    for name, leak in {
        "raises": "raise type(f'E{int(secret * 1e7 + 0.5)}', (Exception,), {})(secret)",
        "returns-a-key": "return {str(secret): W_in}",
        "returns-a-value": "return {'W_in': W_in, 'W_out': W_in}",
    }.items()
}


_BLANK = {"outputs": [], "metadata": {}, "execution_count": None}


def notebook(*cells):
    """Each cell is code, or a whole cell as a dict."""
    whole = [
        {"cell_type": "code", "source": textwrap.dedent(cell).splitlines(True), **_BLANK}
        if isinstance(cell, str)
        else cell
        for cell in cells
    ]
    return json.dumps({"cells": whole, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def grade(*arguments, cwd=None, env=None, before=()):
    """Run the installed command. `before` is a command that runs it in turn."""
    return subprocess.run(
        [*before, GRADE, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=200,
    )


def wait_for(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


class Tag:
    """Marks a command's whole family, orphans too, through a variable that children inherit."""

    def __init__(self):
        self._value = f"/nonexistent/{uuid.uuid4().hex}"
        self.env = {"LD_LIBRARY_PATH": self._value}

    def living(self):
        processes = psutil.process_iter(["environ", "status"])
        return [
            process
            for process in processes
            if (process.info["environ"] or {}).get("LD_LIBRARY_PATH") == self._value
            and process.info["status"] != psutil.STATUS_ZOMBIE
        ]
