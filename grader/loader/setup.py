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
    """A module of `child.drivers`. Its `run` takes the loaded module, the settings, and a case."""

    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)  # plain JSON


@dataclass(frozen=True)
class Workspace:
    """The files that the judge puts in a child's folder, for the code to import and open.

    files: by their paths within that folder.
    place: the path at which the file to be graded stands.
    is_script: it is run from its own folder. Otherwise it is a module, under the top folder.
    is_beside: it may import another file in that place, so it takes over only once it has run.
    renamed: folders that the student's code knows by other names, by those names.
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
        """The file does not keep its name, which could be `torch.py`."""
        place = "submission.ipynb" if file.name.lower().endswith(".ipynb") else "submission.py"
        return cls({place: file}, place, is_lone=True)

    def to_json(self) -> dict[str, Any]:
        sources = {p: (f.name, f.is_decoded) for p, f in self.files.items() if is_code(p)}
        return vars(self) | {"files": None, "sources": sources}


@dataclass(frozen=True)
class Setup:
    names: Sequence[str]  # that the file must define
    limits: Limits
    driver: File | BuiltInDriver | None = None  # makes the calls, in place of the first name
    modules: Mapping[str, File] = field(default_factory=dict)  # of the pack, for the file to import
    workspace: Workspace | None = None
    default_dtype: str = "float32"  # torch's
    is_float64: bool = False  # whether the cases hold no narrower float
    forbid: Forbid = field(default_factory=Forbid)
    handed_out: Sequence[int] = ()  # the fingerprints of the lines that may break those rules
    adjustments: Sequence[Adjustment] = ()  # to make
    possible_adjustments: Sequence[Adjustment] = ()  # that the child may ask for

    def to_json(self) -> dict[str, Any]:
        request: dict[str, Any] = {
            "names": self.names,
            "default_dtype": self.default_dtype,
            "is_float64": self.is_float64 or self.default_dtype == "float64",
            "adjustments": self.adjustments,
            "possible_adjustments": self.possible_adjustments,
            "modules": {name: _text(file) for name, file in self.modules.items()},
        }
        if isinstance(self.driver, File):
            request["driver"] = _text(self.driver)
        elif self.driver:
            request["built_in"] = (self.driver.name, self.driver.settings)
        if self.forbid:
            request["forbid"] = vars(self.forbid) | {"given": self.handed_out}
        if self.workspace:
            request["workspace"] = self.workspace.to_json()
        return request


def _text(file: File) -> tuple[str, str]:
    return file.read(CODE_BYTES).decode(), file.name
