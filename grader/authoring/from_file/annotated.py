"""Read the interface of an answer from its annotations alone, when there are no examples."""

import ast
from collections.abc import Sequence

from grader.authoring.from_file.annotations import TYPE_ADVICE, AnnotationReader, or_none
from grader.authoring.from_file.definitions import AuthorFile, Parameter
from grader.authoring.from_file.errors import Causes, Unsuitable
from grader.authoring.from_file.interface import Interface
from grader.authoring.from_file.subject import Calling
from grader.model.values import Path
from grader.pack.types import DictType, Tolerance, Type, parse_type

_ADD_EXAMPLES = "give tests that call it, with --examples"


def plain_interface(file: AuthorFile, name: str, any_float: str) -> Interface:
    """Return the interface of a function or an `nn.Module`, without its types.

    any_float: the dtype that jaxtyping's `Float` should mean.
    """
    is_module = isinstance(file.definitions[name], ast.ClassDef) and not file.derives_from(
        name, "Function"
    )
    targets = [f"{name}.__init__", f"{name}.forward"] if is_module else [name]
    parameters = [each for target in targets for each in file.parameters(target)]
    names = [each.name for each in parameters]
    if twice := [each for each in parameters if names.count(each.name) > 1]:
        cause = f"both __init__ and forward take {twice[0].name}. Rename one of them"
        raise Unsuitable(cause, twice[-1].node)
    constructor = [each.name for each in file.parameters(targets[0])] if is_module else None
    calling = Calling(name, constructor, [each.name for each in parameters if each.is_positional])
    reader = AnnotationReader(file.tree, any_float)
    by_path: dict[Path, Parameter] = {(each.name,): each for each in parameters}
    return Interface(file, reader, "module" if is_module else "function", targets, calling, by_path)


def read_annotations(file: AuthorFile, candidates: Sequence[str], any_float: str) -> Interface:
    """Return the answer's interface. Raises `Unsuitable`, with every cause that can be seen."""
    name, *others = file.unused(candidates)
    if others:
        listed = ", ".join([name, *others])
        raise Unsuitable(f"defines {listed}. Name the answer with --answer, or {_ADD_EXAMPLES}")
    if file.lineage(name):
        has_base = file.derives_from(name, "Module") or file.derives_from(name, "Function")
        if not has_base or "forward" not in file.methods(name):
            cause = (
                f"{name} is no nn.Module with a forward. To show how it is used, {_ADD_EXAMPLES}"
            )
            raise Unsuitable(cause, file.definitions[name])
    interface, causes = plain_interface(file, name, any_float), Causes()
    fields: dict[str, Type] = {}
    for parameter in interface.parameters.values():
        with causes.collected():
            if declared := _type_of(parameter, interface):
                fields[parameter.name] = declared
        is_int = str(fields.get(parameter.name)) == "int"
        if is_int and parameter.name in (interface.calling.constructor or ()):
            interface.reader.sizes.add(parameter.name)
    interface.inputs = DictType(fields, frozenset(fields))
    called = file.function(interface.targets[-1])
    assert called
    if not file.parameters(interface.targets[-1]):
        causes.add(f"{called.name} takes no named arguments, so no cases can be drawn", called)
    if called.returns is None:
        causes.add(
            f"{called.name} has no result after `->`. Annotate it, or {_ADD_EXAMPLES}", called
        )
    else:
        with causes.collected():
            result = interface.reader.type_of(called.returns, is_result=True)
            interface.result = parse_type(result, Tolerance())
    causes.raise_any()
    interface.find_choices([])
    return interface


def _type_of(parameter: Parameter, interface: Interface) -> Type | None:
    """Return a parameter's type, and note its default. Return None if cases never pass it.

    That is so if its default is not data, as a function or a dtype is not.
    """
    reader, value = interface.reader, None
    try:
        value = reader.value_of(parameter.default) if parameter.default else None
    except Unsuitable:
        return None
    if parameter.annotation:
        try:
            written = reader.type_of(parameter.annotation)
        except Unsuitable as error:
            if parameter.default and "Tensor" not in ast.unparse(parameter.annotation):
                return None
            raise Unsuitable(f"{error} Or {_ADD_EXAMPLES}", parameter.annotation) from None
    elif value is not None:
        written = _type_of_default(value)
    elif parameter.default and parameter.name in ("device", "dtype"):
        return None
    else:
        cause = f"{parameter.name} has no annotation. {TYPE_ADVICE} Or {_ADD_EXAMPLES}"
        raise Unsuitable(cause, parameter.node)
    if parameter.default:
        interface.defaults[parameter.name] = value
    return parse_type(
        or_none(written) if parameter.default and value is None else written, Tolerance()
    )


def _type_of_default(value: object) -> str | dict[str, object]:
    if isinstance(value, list | tuple):
        return {"tuple": [_type_of_default(item) for item in value]}
    return "None" if value is None else type(value).__name__
