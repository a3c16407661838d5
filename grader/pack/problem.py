"""One problem: what its `problem.toml` declares, and where its other files lie."""

import hashlib
import os
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.model import schemas
from grader.model.errors import PackError
from grader.model.submission import DATA_BYTES, File
from grader.model.values import Value
from grader.pack import packages
from grader.pack.arguments import Argument, parse_arguments, passed
from grader.pack.call import Call, parse_call
from grader.pack.data import DataError, typed
from grader.pack.filling import MOST_DRAWN, filled
from grader.pack.forbid import Forbid
from grader.pack.sizes import Sizes
from grader.pack.skeleton import Skeleton, files_in
from grader.pack.types import (
    FLOAT32_EPSILON,
    OrNone,
    Tolerance,
    Type,
    coarsest_rounding,
    parse_type,
)

EXAMPLES = "examples"  # the group that the statement prints and `--examples` runs


@dataclass(frozen=True)
class PackFile:
    """A file of a pack. Messages give its name within the pack, never the host's path."""

    root: Path
    name: str

    @property
    def path(self) -> Path:
        return self.root / self.name

    def exists(self) -> bool:
        return self.path.is_file()

    def text(self) -> str:
        """Return the file's text. Raises PackError if it cannot be read."""
        try:
            return self.path.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise self.error(f"cannot be read ({error.strerror})") from None
        except UnicodeDecodeError as error:
            raise self.error(f"is not UTF-8 text (at byte {error.start})") from None

    def as_file(self) -> File:
        """Return the file in the form that a child is given. Raises PackError."""
        return File.of(self.name, self.text())

    def error(self, cause: str, detail: str = "") -> PackError:
        """Return an error that names this file. Only the operator sees `detail`."""
        return PackError(self.name, cause, detail)


@dataclass(frozen=True)
class Group:
    """A group of cases. A submission earns the group's weight by passing all of them."""

    name: str
    hidden: bool = False
    weight: float = 1
    draws: int = 32  # how many times each case is called, if the problem is random
    goal: float | None = None  # is passed to the problem's own check, such as an accuracy to reach


# How far above its stated memory limit a child is stopped. The allocator takes memory in large
# blocks and keeps some that was freed, by an amount that differs from run to run. With too small a
# margin, code within the limit would sometimes fail; with too large a one, code over it would pass.
_MARGIN_MIB = 16


@dataclass(frozen=True)
class Limits:
    """The time and memory that a submission may use, over all its cases."""

    cpu_seconds: float = 10
    memory_mib: int = 1024

    @property
    def memory_bytes(self) -> int:
        """The memory limit that is enforced: the stated one, plus a margin for the allocator."""
        return (self.memory_mib + _MARGIN_MIB) << 20


@dataclass(frozen=True, eq=False)
class Problem:
    """What a `problem.toml` declares. docs/format.md explains each key.

    If there is a `call`, then `arguments` and `result` include what that adds, such as a module's
    weights and gradients.
    """

    root: Path  # the pack's folder
    slug: str
    title: str
    track: str | None
    step: int
    difficulty: str
    points: float
    functions: tuple[str, ...]  # the names that an answer must define
    arguments: tuple[Argument, ...]
    result: Type
    may_change_inputs: bool
    limits: Limits
    topics: tuple[str, ...]
    hints: tuple[str, ...]
    groups: dict[str, Group]
    seed: int  # of the stored cases
    skeleton: Skeleton | None
    module: str | None  # the dotted name of the Python module that holds the answer
    call: Call | None  # None unless there are keywords, gradients, changes or a class to build
    epsilon: float | None  # the machine epsilon of its coarsest dtype, if the tolerance is "auto"
    compare: str  # "values" to compare with the reference, or "check" to let `rules.py` decide
    free_sizes: bool  # Sizes that no argument fixes may differ from the reference's.
    random: bool  # The answer draws random numbers, so each case is called many times.
    forbid: Forbid
    mixed_precision: bool  # Any operation may mix float32 tensors with float64 ones.
    uploads: tuple[str, ...]  # the paths of the files that only the student may supply
    requires: tuple[str, ...]  # the packages that an answer may import
    uses_staff_answers: bool  # An answer is also tried with the references of earlier problems.

    @property
    def compares_values(self) -> bool:
        """Whether a result must be close to the reference's. If not, many answers are right."""
        return self.compare == "values"

    @property
    def differentiated(self) -> list[str]:
        """The inputs with respect to which gradients are compared."""
        patterns = self.call.settings["gradients"] if self.call else ()
        return [each.name for each in self.arguments if each.name in patterns]

    @property
    def place(self) -> str | None:
        """The relative path of the file that holds the answer, if the problem names a `module`."""
        if self.module is None:
            return None
        path = self.module.replace(".", "/")
        is_package = self.skeleton and f"{path}/__init__.py" in self.skeleton.files
        return f"{path}/__init__.py" if is_package else f"{path}.py"

    @cached_property
    def handed_out(self) -> dict[str, File]:
        """The skeleton's files that a submission gets, which are all but the uploads."""
        files = self.skeleton.files if self.skeleton else {}
        return {path: file for path, file in files.items() if path not in self.uploads}

    @cached_property
    def staff_files(self) -> dict[str, File]:
        """The helpers and checkpoints that the pack's own solutions have. Raises PackError."""
        return files_in(self.root, f"solutions/{self.slug}/files")

    @property
    def data_folder(self) -> str:
        return f"testcases/{self.slug}/data"

    @cached_property
    def private_data(self) -> dict[str, File]:
        """The files that only the generator and the rules may read. Raises PackError."""
        return files_in(self.root, self.data_folder)

    def check_requirements(self) -> None:
        """Raise PackError if this host lacks a package that an answer may import."""
        if lacking := [name for name in self.requires if not packages.is_installed(name)]:
            cause = f"requires {' and '.join(lacking)}, which the judge's Python does not have"
            raise self.manifest.error(f"{cause}. Install that where `grade` is installed")

    def _file(self, folder: str, name: str) -> PackFile:
        return PackFile(self.root, f"{folder}/{self.slug}/{name}")

    def public_file(self, name: str) -> PackFile:
        """Return a file of this problem's folder under `problem/`, which learners may see."""
        return self._file("problem", name)

    @property
    def manifest(self) -> PackFile:
        return self.public_file("problem.toml")

    @property
    def statement(self) -> PackFile:
        return self.public_file("statement.md")

    @property
    def starter(self) -> PackFile:
        return self.public_file("starter.py")

    @property
    def driver(self) -> PackFile:
        return self.public_file("driver.py")

    @cached_property
    def has_own_driver(self) -> bool:
        return self.driver.exists()

    @property
    def reference(self) -> PackFile:
        return self._file("solutions", "reference.py")

    @property
    def mistakes(self) -> PackFile:
        return self._file("solutions", "mistakes.toml")

    @property
    def generator(self) -> PackFile:
        return self._file("testcases", "generate.py")

    @property
    def rules(self) -> PackFile:
        return self._file("testcases", "rules.py")

    @property
    def cases(self) -> PackFile:
        return self._file("testcases", "cases.json")

    def statement_with_rules(self) -> str:
        """Return the statement in Markdown, followed by anything that the problem forbids."""
        text = self.statement.text()
        rules = "".join(f"- {rule}\n" for rule in self.forbid.in_words().values())
        return f"{text.rstrip()}\n\n## Rules\n\n{rules}" if rules else text

    def solutions(self, folder: str) -> list[PackFile]:
        """Return the files of `accepted` or `wrong`, sorted so that `a.py` precedes `a.form.py`."""
        paths = self._file("solutions", folder).path.glob("[!._]*.py")
        names = sorted((path.name for path in paths), key=lambda name: name.split(".")[:-1])
        return [self._file("solutions", f"{folder}/{name}") for name in names]

    def digest(self) -> str:
        """Return a hash of every file that can affect a verdict."""
        files = (self.manifest, self.driver, self.reference, self.generator, self.rules, self.cases)
        # An "auto" tolerance is measured on the accepted solutions.
        measured = self.solutions("accepted") if self.epsilon else []
        # The starter's lines are exempt from bans.
        exempt = [self.starter] if self.forbid else []
        every = (*files, *measured, *exempt)
        texts = (f"{file.name}\0{file.text()}\0" for file in every if file.exists())
        digest = hashlib.sha256("".join(texts).encode())
        skeleton = self.skeleton.files if self.skeleton else {}
        for folder in (skeleton, self.staff_files, self.private_data):
            for path, given in folder.items():
                digest.update(os.fsencode(f"{path}\0") + given.read(DATA_BYTES))
        return digest.hexdigest()

    def typed_input(
        self, data: Any, sizes: Sizes, most_drawn: int = MOST_DRAWN
    ) -> dict[str, Value]:
        """Convert a case's input to the declared types, in the order of the arguments.

        Missing parameters and `dout` are drawn. Raises DataError if the input does not fit.

        sizes: this is filled with what each size's name stands for in the case.
        most_drawn: how many numbers may be drawn for one input.
        """
        if not isinstance(data, dict):
            raise DataError(("input",), "must be a dict of arguments by name")
        names = [argument.name for argument in self.arguments]
        for name in data:
            if name not in names:
                raise DataError((name,), f"is not one of the arguments ({', '.join(names)})")
        for argument in self.arguments:
            if argument.name not in data and not (argument.has_default or argument.is_drawn):
                raise DataError((argument.name,), "is missing")
        inputs: dict[str, Value] = {}
        constructor = (self.call and self.call.constructor) or ()
        for argument in self.arguments:
            name, given = argument.name, data.get(argument.name)
            if self.call and self.call.only_if and name == "parameters":
                absent = self.call.absent_parameters(inputs, sizes)
                given = absent | given if isinstance(given, dict) else given or absent
            if argument.is_drawn:
                # A size of the result that no array has may be named after an int argument.
                ints = {k: v for k, v in self.with_defaults(inputs).items() if type(v) is int}
                given = filled(name, argument.type, given, inputs, ints | sizes, most_drawn)
            if name in data or argument.is_drawn:
                inputs[name] = typed(argument.type, given, (name,), sizes)
            # Each int argument of a class's constructor is also a size of that name.
            value = inputs.get(name, argument.default)
            if argument in constructor and type(value) is int:
                sizes[name] = value
        return inputs

    def with_defaults(self, inputs: dict[str, Value]) -> dict[str, Value]:
        """Return the inputs, with the declared default for each argument that they leave out."""
        return {a.name: inputs.get(a.name, a.default) for a in self.arguments}

    def positional(self, inputs: dict[str, Value]) -> list[Value]:
        """Return the values to pass to the answer, or to its driver, in order.

        Arguments that the case leaves out at the end are not passed, to test the answer's defaults.
        """
        if self.call:
            return self.call.values(inputs)
        return list(passed(self.arguments, inputs).values())


def load_problem(root: Path, slug: str) -> Problem:
    """Read and check a problem's `problem.toml`. Raises PackError."""
    file = PackFile(root, f"problem/{slug}/problem.toml")
    try:
        written = tomllib.loads(file.text())
    except tomllib.TOMLDecodeError as error:
        raise file.error(str(error)) from None
    if violation := schemas.violation("problem", written):
        raise file.error(f"at {violation.json_path}: {violation.message}")
    try:
        problem = build_problem(root, slug, written)
    except ValueError as error:
        raise file.error(str(error)) from None
    if len(problem.functions) > 1 and not problem.driver.exists():
        raise file.error("names several functions, so it needs a driver.py beside it")
    if problem.call and problem.driver.exists():
        raise file.error(
            "has class, gradients, changes or keyword, but its driver.py makes the calls"
        )
    return problem


def build_problem(root: Path, slug: str, written: dict[str, Any]) -> Problem:
    """Return the problem for a parsed `problem.toml` that already fits the schema.

    Raises ValueError if it breaks a rule that the schema does not check.
    """
    is_auto = written.get("tolerance") == "auto"
    tolerance = Tolerance(is_auto=True) if is_auto else Tolerance(**written.get("tolerance", {}))
    for key in ("arguments", "groups"):
        names = [item["name"] for item in written[key]]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two {key} are called {twice[0]!r}")
    is_random, forbid = written.get("random", False), written.get("forbid", {})
    if not is_random and any("draws" in each for each in (written, *written["groups"])):
        raise ValueError("draws needs random = true")
    if written.get("free_sizes") and written.get("compare") != "check":
        raise ValueError('free_sizes needs compare = "check"')
    if is_auto and (is_random or written.get("compare") == "check"):
        raise ValueError('tolerance = "auto" is for a problem with one right answer')
    defaults = {"draws": written.get("draws", Group.draws)}
    groups = {group["name"]: Group(**(defaults | group)) for group in written["groups"]}
    if EXAMPLES not in groups or groups[EXAMPLES].hidden:
        raise ValueError(f"there must be a shown group called {EXAMPLES!r}")
    if not any(group.weight > 0 for group in groups.values()):
        raise ValueError("at least one group needs a weight above zero")
    for upload in written.get("uploads", ()):
        if {"", ".", ".."}.intersection(upload.split("/")) or "\\" in upload:
            raise ValueError(f"the upload {upload!r} must be a relative path, with forward slashes")
    function, skeleton = written["function"], None
    if "skeleton" in written:
        skeleton = Skeleton(root, written["skeleton"], tuple(written.get("protected", ())))
        skeleton.check()
    arguments = parse_arguments(written["arguments"], tolerance)
    result = parse_type(written["result"], tolerance)
    if call := parse_call(written, arguments, result, tolerance):
        arguments, result = call.arguments, call.result
    if isinstance(result, OrNone):
        raise ValueError("a part of the result may be None, but not the whole of it")
    epsilon = coarsest_rounding(result, *(argument.type for argument in arguments))
    if not epsilon and written.get("mixed_precision"):
        epsilon = FLOAT32_EPSILON
    if is_auto and not epsilon:
        raise ValueError('tolerance = "auto" is for float32, float16 or mixed_precision')
    return Problem(
        root=root,
        slug=slug,
        title=written["title"],
        track=written.get("track"),
        step=written.get("step", 1),
        difficulty=written.get("difficulty", "medium"),
        points=written.get("points", 10),
        functions=(function,) if isinstance(function, str) else tuple(function),
        arguments=arguments,
        result=result,
        may_change_inputs=written.get("may_change_inputs", True),
        limits=Limits(**written.get("limits", {})),
        topics=tuple(written.get("topics", ())),
        hints=tuple(written.get("hints", ())),
        groups=groups,
        seed=written.get("seed", 0),
        skeleton=skeleton,
        module=written.get("module"),
        call=call,
        epsilon=epsilon if is_auto else None,
        compare=written.get("compare", "values"),
        free_sizes=written.get("free_sizes", False),
        random=is_random,
        forbid=Forbid(tuple(forbid.get("calls", ())), forbid.get("loops", False)),
        mixed_precision=written.get("mixed_precision", False),
        uploads=tuple(written.get("uploads", ())),
        requires=tuple(written.get("requires", ())),
        uses_staff_answers=written.get("earlier_answers") == "staff",
    )
