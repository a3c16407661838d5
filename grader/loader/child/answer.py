"""Run a parsed file, and find in it the callable that each case calls."""

import os
import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import astuple
from functools import partial
from types import ModuleType
from typing import Any, NoReturn

import torch

from grader.bans.watch import Offence, Watch
from grader.drivers import DRIVERS
from grader.loader.child import accidents, adjustments, earlier
from grader.loader.child.imports import Imports
from grader.loader.child.program import Program
from grader.loader.child.replay import Replay
from grader.loader.child.shell import ZMQInteractiveShell
from grader.loader.child.timed import Process, TimedReplay
from grader.loader.plan import ReplayPlan
from grader.model.faults import Fault
from grader.model.report import Skipped
from grader.runner.child import modules
from grader.runner.child.seeding import seed
from grader.runner.folders import WORK
from grader.tracebacks import failures

Reply = dict[str, Any]


class Answer:
    """One file, loaded in one of three ways: as the pack's own, by import, or by replay.

    Each `load_` method returns the reply for the judge. If all went well, it has also set `call`.

    setup: a `Setup`, as JSON.
    folder: the child's own folder, if the host has anywhere to write.
    ask_to_adjust: tells the judge which adjustment the code needs, and ends this child.
    """

    def __init__(
        self,
        program: Program,
        setup: Mapping[str, Any],
        folder: str | None,
        ask_to_adjust: Callable[[str], NoReturn],
    ) -> None:
        self.call: Callable[..., Any]
        self._program = program
        self._setup = setup
        self._names = setup["names"]
        self._folder = folder
        self._ask_to_adjust = ask_to_adjust
        self._replay = Replay(self._names, self._adjust)
        self._is_trusted = False
        self._driver: ModuleType | None = None
        self._imports: Imports | None = None
        workspace = failures.workspace = setup.get("workspace")
        if workspace and folder:
            self._imports = Imports(os.path.join(folder, WORK), workspace, self._execute)
        self._watch = None
        if "forbid" in setup:
            driver_filenames = setup["driver"][1:] if "driver" in setup else ()
            self._watch = Watch(setup["forbid"], driver_filenames)

    def discard(self) -> None:
        """Undo the loading, since one child may load several of the pack's files in turn."""
        if self._imports:
            self._imports.uninstall()
        if self._watch:
            self._watch.end()

    def load_pack_file(self) -> Reply:
        """Import the file just as Python would. Any failure is the author's to see."""
        self._is_trusted = True
        self._prepare()
        return self._take_from(self._run())

    def load_by_import(self) -> Reply:
        """Import the file. Those that it imports go on past any statement that fails."""
        self._prepare()
        with self._without_accidents(is_notebook=False):
            module = self._run()
        return self._take_from(module) | self._skipped_reply()

    def load_by_replay(self, plan: ReplayPlan, process: Process) -> Reply:
        """Run the file as a notebook, one timed statement after another."""
        replay = self._replay = TimedReplay(self._names, self._adjust, plan, process)
        self._prepare()
        with self._without_accidents(is_notebook=True):
            module = self._run()
        if spoilers := replay.finish():
            return {"spoilers": list(spoilers.items())}
        return self._take_from(module) | self._skipped_reply()

    def explain(self, error: BaseException) -> Reply:
        """Return the reply that describes an exception from the submission's code."""
        if isinstance(error, Offence):
            return error.reply
        if isinstance(error, Fault):
            return {"raised": error.name, "text": str(error)}
        # An error during an import asks for no adjustment. The file will be replayed, which shows
        # whether the answer needs the statement that failed.
        if hasattr(self, "call"):
            self._adjust(error)
        reply = failures.as_reply(error)
        name = error.name if isinstance(error, NameError) else None
        if name and (found := self._replay.why_unbound(name)):
            return reply | _blame_skipped(name, *found, lead=f"{reply['text']}\n")
        return reply

    def _adjust(self, error: BaseException) -> None:
        """If a new, permitted adjustment would prevent this error, ask for it and exit."""
        wanted = adjustments.wanted_for(error, failures.text_of(error))
        is_possible = wanted in self._setup["possible_adjustments"] and not self._is_trusted
        if wanted and is_possible and wanted not in self._setup["adjustments"]:
            self._ask_to_adjust(wanted)

    def _prepare(self) -> None:
        """Set up torch, the random seeds and the import system, before the file runs."""
        torch.set_default_dtype(getattr(torch, self._setup["default_dtype"]))
        # In float64, the fused attention misreads a float32 mask. This switch holds on the CPU too.
        torch.backends.cuda.enable_flash_sdp(not self._setup["is_float64"])
        torch.set_grad_enabled(True)
        seed()
        adjustments.make(self._setup["adjustments"])
        if self._imports:
            self._imports.install(self._program)
        for name, (text, filename) in self._setup["modules"].items():
            modules.execute(name, text, filename)
        workspace = self._setup.get("workspace")
        # With several files the driver may import the answer, so it is loaded afterwards instead.
        if not workspace or workspace["is_lone"]:
            self._load_driver()

    def _without_accidents(self, *, is_notebook: bool) -> Any:
        """Return a context that protects the user's files, if there is no sandbox to do so."""
        if failures.is_confined:
            return nullcontext()
        return accidents.prevented(self._folder, is_notebook=is_notebook)

    def _run(self) -> ModuleType:
        if self._imports:
            return self._imports.import_answer(self._program)
        module = modules.new_module("submission", self._program.filename)
        self._execute(self._program, module)
        return module

    def _execute(self, program: Program, module: ModuleType) -> None:
        """Run the answer, or any file that it imports, in its module."""
        replay, is_answer = self._replay, program is self._program
        replay.show(program, module.__file__)
        if is_answer and isinstance(replay, TimedReplay):
            module.__name__, sys.modules["__main__"] = "__main__", module
            shell = ZMQInteractiveShell(vars(module), replay, self._imports)
            shell.install()
            replay.run(program, vars(module))
            shell.take_from_written_files(self._names, program)
        elif program.code and (is_answer or self._is_trusted):
            exec(program.code, vars(module))
        else:
            replay.run(program, vars(module))
        earlier.replace_answers(module, program, self._setup["staff_answers"])

    def _skipped_reply(self) -> Reply:
        return {"skipped": [astuple(each) for each in self._replay.skipped]}

    def _load_driver(self) -> None:
        if "driver" in self._setup and not self._driver:
            with self._imports.with_own_package() if self._imports else nullcontext():
                self._driver = modules.execute("_driver", *self._setup["driver"])

    def _take_from(self, module: ModuleType) -> Reply:
        """Set `call` from the loaded module. Return {}, or a reply that says what is wrong."""
        if absent := [name for name in self._names if not hasattr(module, name)]:
            for name in absent:
                if found := self._replay.why_unbound(name):
                    skipped, limit = found
                    if not skipped.code:  # The cell does not parse.
                        return {"refused": skipped.message}
                    return {"raised": "NameError"} | _blame_skipped(name, skipped, limit)
            return {"absent": absent}
        for name in self._names:
            if not callable(getattr(module, name)):
                return {"refused": f"Once the file has run, {name} is not a function or a class."}
        try:
            self._load_driver()
        except Exception as error:  # The driver may import any of the student's files.
            if failures.is_out_of_memory(error):
                raise
            return self.explain(error)
        if self._driver:
            self.call = partial(self._driver.run, module)
        elif "built_in" in self._setup:
            name, settings = self._setup["built_in"]
            self.call = partial(DRIVERS[name], module, settings)
        else:
            self.call = getattr(module, self._names[0])
        if self._watch:
            answers = {name: getattr(module, name) for name in self._names}
            self.call = self._watch.around(self.call, answers)
        return {}


def _blame_skipped(name: str, skipped: Skipped, limit: str | None, lead: str = "") -> Reply:
    """Return the part of a reply that blames an unbound name on a skipped statement.

    limit: why the statement was cut short, such as "time", or None if it failed by itself.
    lead: text to put before the explanation.
    """
    what = "failed" if skipped.cause == "failed" else "did not finish"
    text = f"{lead}{name} depends on {skipped.place}, which {what}:\n{skipped.message}"
    return {"text": text, "limit": limit}
