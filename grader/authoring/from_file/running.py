"""Run an author's reference in a sandboxed child, under one of the drivers in `child/`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from grader.grading.pack_code import PackProgram
from grader.loader.setup import Setup
from grader.model.submission import File
from grader.pack.problem import PackFile
from grader.runner.interface import Runner

_FOLDER = Path(__file__).with_name("child")


def program_for(
    runner: Runner, text: str, setup: Setup, driver: str, helpers: Sequence[str]
) -> PackProgram:
    """Return the reference with this source, ready to be called through a driver.

    driver, helpers: the names of modules in `child/`. The driver imports the helpers.
    """

    def file_of(name: str) -> File:
        return File.of(f"{name}.py", (_FOLDER / f"{name}.py").read_text(encoding="utf-8"))

    modules = {f"{__package__}.child.{name}": file_of(name) for name in helpers}
    setup = replace(setup, driver=file_of(driver), modules={**modules, **setup.modules})
    return PackProgram(runner, PackFile(Path(), "reference.py"), setup, text)
