"""What is known so far of a new problem: how its answer is called, and with what."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from grader.authoring.from_file.annotations import AnnotationReader
from grader.authoring.from_file.definitions import AuthorFile, Parameter, compared_strings
from grader.authoring.from_file.subject import Calling, Inputs
from grader.drawing.slots import Leaf, slot_name, values_in
from grader.model.values import Path, Value, plain
from grader.pack.data import typed
from grader.pack.sizes import Sizes
from grader.pack.types import (
    ArrayType,
    DictType,
    ListType,
    MapType,
    OneOf,
    OrNone,
    ScalarType,
    Tolerance,
    TupleType,
    Type,
)

# A "pair" is a forward and a backward function that share a cache. A "replay" is an object on which
# a recorded sequence of calls is made again.
Kind = Literal["function", "module", "pair", "replay"]
NONE = OrNone(ScalarType("None", Tolerance()))


@dataclass(frozen=True)
class Example:
    """An input that the reference accepts.

    inputs: with a value for every argument, even one that was left to its default.
    left_out: the arguments that were left to their defaults.
    is_recorded: whether the author's tests made this call. Otherwise it was derived from one.
    training, state: a module's mode, and its parameters and buffers.
    """

    name: str
    inputs: Inputs
    left_out: frozenset[str] = frozenset()
    is_recorded: bool = True
    training: bool = False
    state: dict[str, Value] = field(default_factory=dict)


@dataclass
class Interface:
    """The parts of `problem.toml` that describe the answer, filled in as they are learnt.

    targets: the functions, and the methods as `Class.name`, that a learner must write.
    parameters: the author's parameter for each part of an input that stands for one.
    defaults: the default of each argument that a case may leave out.
    inputs: the type of a whole input, with the constructor's arguments first.
    choices: the possible values of each slot that has only a few.
    drawn_as: the values to draw for some other slots, although more are valid.
    module: the table `[class]`, apart from its `arguments`.
    requirements: sentences for the statement. `notes` are for the author.
    """

    file: AuthorFile
    reader: AnnotationReader
    kind: Kind
    targets: list[str]
    calling: Calling
    parameters: dict[Path, Parameter]
    defaults: dict[str, Value] = field(default_factory=dict)
    inputs: DictType = field(default_factory=lambda: DictType({}))
    result: Type = NONE
    choices: dict[Path, list[Any]] = field(default_factory=dict)
    drawn_as: dict[Path, list[Any]] = field(default_factory=dict)
    module: dict[str, Any] = field(default_factory=dict)
    changes: list[str] = field(default_factory=list)
    gradients: list[str] = field(default_factory=list)
    requirements: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """The functions and classes that an answer must define."""
        return list(dict.fromkeys(target.partition(".")[0] for target in self.targets))

    def retype(self, change: Callable[[Path, Type], Type]) -> None:
        """Apply `retyped` to the type of the input."""
        changed = retyped(change, (), self.inputs)
        assert isinstance(changed, DictType)
        self.inputs = changed

    def drop(self, name: str) -> None:
        """Remove an argument, which cases then always leave to its default."""
        fields = {key: item for key, item in self.inputs.fields.items() if key != name}
        self.inputs = DictType(fields, self.inputs.optional - {name})
        self.defaults.pop(name, None)
        self.choices.pop((name,), None)

    def find_choices(self, examples: list[Example]) -> None:
        """Fill in `choices`, from `Literal` annotations and the strings that the code looks for."""
        for path, parameter in self.parameters.items():
            annotation = parameter.annotation
            choices = self.reader.choices_of(annotation) if annotation else []
            seen = [
                v for e in examples for at, _, v in slots_in(self.inputs, e.inputs) if at == path
            ]
            is_text = any(isinstance(each, str) for each in seen)
            is_text |= str(self.inputs.fields.get(slot_name(path))).startswith("str")
            if not choices and is_text:
                choices = list(compared_strings(self.file.tree, parameter.name))
                seen += [self.defaults.get(slot_name(path))]
            if choices:
                distinct = dict.fromkeys([*choices, *seen])
                self.choices[path] = [each for each in distinct if each is not None]


def retyped(change: Callable[[Path, Type], Type], path: Path, declared: Type) -> Type:
    """Return a type with `change` applied to each part of it, the innermost first."""
    match declared:
        case TupleType(items):
            declared = TupleType(tuple(retyped(change, (*path, i), t) for i, t in enumerate(items)))
        case OneOf(items):
            declared = OneOf(tuple(retyped(change, path, item) for item in items))
        case DictType(fields):
            fields = {key: retyped(change, (*path, key), item) for key, item in fields.items()}
            declared = replace(declared, fields=fields)
        case ListType() | MapType() | OrNone():
            declared = replace(declared, item=retyped(change, path, declared.item))
    return change(path, declared)


def with_sizes(rename: Callable[[str], str | None], declared: Type) -> Type:
    """Return a type with each size renamed. Where `rename` returns None, any size will do."""

    def renamed(_: Path, part: Type) -> Type:
        match part:
            case ArrayType(dims=dims):
                unnamed = ("..." if dim.startswith("...") else "*" for dim in dims)
                pairs = zip(dims, unnamed, strict=True)
                return replace(part, dims=tuple(rename(dim) or other for dim, other in pairs))
            case ListType(length=str(size)):
                return replace(part, length=rename(size))
            case ScalarType(size=str(size)):
                return replace(part, size=rename(size))
        return part

    return retyped(renamed, (), declared)


def sizes_in(declared: Type) -> Iterator[str]:
    """Yield each size that a type spells out, in order."""
    found: list[str] = []
    with_sizes(found.append, declared)
    return iter(found)


def conformed(declared: DictType, inputs: Any, sizes: Sizes | None = None) -> Inputs:
    """Return an input converted to its type. Raises `DataError` if it does not fit.

    sizes: is filled with what each size's name stands for.
    """
    given = {name: value for name, value in inputs.items() if name in declared.fields}
    converted: Any = typed(declared, given, (), {} if sizes is None else sizes)
    return dict(converted)


def sizes_of(declared: DictType, inputs: Inputs) -> Sizes:
    """Return what each size's name stands for in an input."""
    sizes: Sizes = {}
    conformed(declared, inputs, sizes)
    return sizes


def slots_in(declared: DictType, inputs: Inputs) -> list[tuple[Path, Leaf, Any]]:
    """Return each array and scalar of an input, with the path and the type of its slot."""
    return values_in((), declared, {k: plain(v) for k, v in inputs.items() if k in declared.fields})
