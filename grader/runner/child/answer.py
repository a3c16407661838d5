"""From a parsed file to the callable that each case calls."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import astuple
from functools import partial
from types import ModuleType
from typing import Any

import torch

from grader.model.faults import Fault
from grader.model.report import Skipped
from grader.runner.child import failures, modules
from grader.runner.child.drivers import DRIVERS
from grader.runner.child.forbidding import Offence, Watch
from grader.runner.child.harmless import harmless
from grader.runner.child.packages import Packages
from grader.runner.child.program import Program
from grader.runner.child.replay import Replay, Watcher
from grader.runner.child.seeding import seed
from grader.runner.plan import Cut, Plan

Reply = dict[str, Any]
_MOST_SKIPPED = 100


class Answer:
    """setup: a `Setup`, as JSON. fetch: gives a file of its workspace."""

    def __init__(self, setup: Mapping[str, Any], fetch: Callable[[str], bytes]) -> None:
        self.call: Callable[..., Any]
        self.module: ModuleType
        self.replay: Replay | None = None
        self.packages: Packages | None = None
        self._setup = setup
        self._names = setup["names"]
        self._driver: ModuleType | None = None
        if "workspace" in setup:
            self.packages = Packages(**setup["workspace"], fetch=fetch)
            self.packages.install()
        self._watch = None
        if "forbid" in setup:
            self._watch = Watch(setup["forbid"], setup["driver"][1:] if "driver" in setup else ())
        failures.has_workspace = bool(self.packages)

    def discard(self) -> None:
        """One child may load several of the pack's files in turn."""
        modules.namespaces.clear()
        if self.packages:
            self.packages.uninstall()
        if self._watch:
            self._watch.end()

    def by_import(self, program: Program) -> Reply:
        self._prepare()
        if self.packages:
            return self._take_from(self.packages.import_answer(program))
        return self._take_from(modules.execute("submission", program))

    def by_replay(self, program: Program, plan: Plan, watcher: Watcher) -> Reply:
        self._prepare()
        replay = self.replay = Replay(program, self._names, plan, watcher)
        if packages := self.packages:
            packages.on_failure = replay.skip_elsewhere
            packages.adopt(replay.module)
            if not packages.is_beside and not program.is_notebook:
                packages.stand_in(replay.module)
        with nullcontext() if failures.is_confined else harmless():
            module = replay.run()
        if packages:
            packages.stand_in(module)
        reply = self._take_from(module)
        skipped = [astuple(each) for each in list(replay.skipped.values())[:_MOST_SKIPPED]]
        account = {"cut": [*replay.cut.items()], "needs": [*replay.needs().items()]}
        return account | {"skipped": skipped} | reply

    def explain(self, error: BaseException) -> Reply:
        if isinstance(error, Offence):
            return error.reply
        if isinstance(error, Fault):
            return {"raised": error.name, "text": str(error)}
        reply = {"raised": type(error).__name__[:100], "text": failures.describe(error)}
        name = error.name if isinstance(error, NameError) else None
        if self.replay and name and (found := self.replay.why_unbound(name)):
            return reply | _pointing_to(name, *found, lead=f"{reply['text']}\n")
        return reply

    def _prepare(self) -> None:
        # Asked first, since to set these has a new child copy dozens of pages.
        if (dtype := getattr(torch, self._setup["default_dtype"])) != torch.get_default_dtype():
            torch.set_default_dtype(dtype)
        # In float64, the fused attention misreads a float32 mask. This switch holds on the CPU too.
        torch.backends.cuda.enable_flash_sdp(not self._setup["is_float64"])
        if not torch.is_grad_enabled():
            torch.set_grad_enabled(True)
        seed()
        for name, text in self._setup["modules"].items():
            modules.execute(name, Program.of_python(*text))
        if not self.packages:  # or it may import the answer, which must then be there
            self._load_driver()

    def _load_driver(self) -> None:
        if "driver" in self._setup and not self._driver:
            self._driver = modules.execute("_driver", Program.of_python(*self._setup["driver"]))

    def _take_from(self, module: ModuleType) -> Reply:
        self.module = module
        if absent := [name for name in self._names if not hasattr(module, name)]:
            for name in absent:
                if self.replay and (found := self.replay.why_unbound(name)):
                    if not found[0].code:  # it does not parse
                        return {"refused": found[0].message}
                    return {"raised": "NameError"} | _pointing_to(name, *found)
            return {"absent": absent}
        for name in self._names:
            if not callable(getattr(module, name)):
                return {"refused": f"Once the file has run, {name} is not a function or a class."}
        try:
            self._load_driver()
        except Exception as error:  # it may import any of the student's files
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


def _pointing_to(name: str, skipped: Skipped, cut: Cut | None, lead: str = "") -> Reply:
    what = "failed" if skipped.cause == "failed" else "did not finish"
    text = f"{lead}{name} depends on {skipped.place}, which {what}:\n{skipped.message}"
    return {"text": text, "limit": cut}
