"""What a child needs, besides the file itself, to turn it into something to call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from grader.model.report import Adjustment
from grader.model.submission import CODE_BYTES, File, is_code
from grader.pack.forbid import Forbid
from grader.pack.problem import Limits


@dataclass(frozen=True)
class BuiltInDriver:
    """A driver in `grader.drivers`, whose `run` takes the loaded module, settings and a case."""

    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)  # plain JSON


@dataclass(frozen=True)
class StaffAnswer:
    """The reference of an earlier problem, which is to replace the submission's own answer."""

    names: Sequence[str]
    source: str


@dataclass(frozen=True)
class Workspace:
    """The files that the judge puts in a child's folder, for the code to import and open.

    files: by their paths within that folder.
    place: the path at which the file to be graded stands.
    is_script: whether that file is run from its own folder. Otherwise it is a module, under the top
        folder.
    is_beside: whether another file lies at `place`. The graded file may import that one, so it
        takes the module's name only once it has run.
    is_lone: whether the graded file is the only one.
    renamed: for each folder that the student's code knows by another name, that name and the
        folder's path here.
    left_out: the names of files that are too large to be put there, each with the limit.
    """

    files: Mapping[str, File]
    place: str
    is_script: bool = True
    is_beside: bool = False
    is_lone: bool = False
    renamed: Mapping[str, str] = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of_lone(cls, file: File) -> Self:
        """Return the workspace of a single file. It is renamed, as its name could be `torch.py`."""
        place = "submission.ipynb" if file.name.lower().endswith(".ipynb") else "submission.py"
        return cls({place: file}, place, is_lone=True)

    def to_json(self) -> dict[str, Any]:
        """Return the fields for a child. The contents are left out, since they are on disk."""
        sources = {p: (f.name, f.is_decoded) for p, f in self.files.items() if is_code(p)}
        return vars(self) | {"files": None, "sources": sources}


@dataclass(frozen=True)
class Setup:
    """How a child is to load a file, and how it is to call the answer.

    names: the functions or classes that the file must define.
    driver: the code that calls the answer on each case. With None, the first name is called.
    modules: files of the pack that the file may import, by the names of their modules.
    default_dtype: torch's default dtype.
    is_float64: whether the cases hold no float narrower than float64.
    forbid: what the problem bans.
    handed_out: the fingerprints of the lines that the pack hands out, to which no ban applies.
    adjustments: the adjustments to make before the file runs.
    possible_adjustments: the adjustments that the child may ask for.
    """

    names: Sequence[str]
    limits: Limits
    driver: File | BuiltInDriver | None = None
    modules: Mapping[str, File] = field(default_factory=dict)
    workspace: Workspace | None = None
    default_dtype: str = "float32"
    is_float64: bool = False
    forbid: Forbid = field(default_factory=Forbid)
    handed_out: Sequence[int] = ()
    adjustments: Sequence[Adjustment] = ()
    possible_adjustments: Sequence[Adjustment] = ()
    staff_answers: Sequence[StaffAnswer] = ()

    def to_json(self) -> dict[str, Any]:
        request: dict[str, Any] = {
            "names": self.names,
            "default_dtype": self.default_dtype,
            "is_float64": self.is_float64 or self.default_dtype == "float64",
            "adjustments": self.adjustments,
            "possible_adjustments": self.possible_adjustments,
            "staff_answers": [vars(each) for each in self.staff_answers],
            "modules": {name: _text_and_name(file) for name, file in self.modules.items()},
        }
        if isinstance(self.driver, File):
            request["driver"] = _text_and_name(self.driver)
        elif self.driver:
            request["built_in"] = (self.driver.name, self.driver.settings)
        if self.forbid:
            request["forbid"] = vars(self.forbid) | {"given": self.handed_out}
        if self.workspace:
            request["workspace"] = self.workspace.to_json()
        return request


def _text_and_name(file: File) -> tuple[str, str]:
    return file.read(CODE_BYTES).decode(), file.name
