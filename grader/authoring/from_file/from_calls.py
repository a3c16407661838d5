"""Work out from recorded calls what kind of answer a problem has, and make examples of them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from grader.authoring.from_file.annotated import plain_interface
from grader.authoring.from_file.annotations import AnnotationReader
from grader.authoring.from_file.definitions import AuthorFile, Parameter
from grader.authoring.from_file.errors import Causes, Unsuitable
from grader.authoring.from_file.interface import Example, Interface
from grader.authoring.from_file.recording import RecordedCall, Recording
from grader.authoring.from_file.source import needed_for
from grader.authoring.from_file.subject import Calling
from grader.model.values import Opaque, Path, Value, leaves

Found = tuple[Interface, list[Example]]

_PAIR_DRIVER = '''\
"""Runs the forward pass, and gives its cache to the backward pass."""

from grader.driving import both_passes, returning


def run(submission, {every}):
    forward = returning(submission, {forward})
    backward = returning(submission, {backward})
    return both_passes(forward, [{inputs}], backward, [{upstream}])
'''
_REPLAY_DRIVER = '''\
"""Makes a sequence of calls, and returns what each of them did."""

{imports}from grader.driving import replay


def run(submission, init, calls):
{lead}    return replay({build}, init, calls{options})
'''
_DEFERRED = """\
    def build(**arguments):
        return partial(submission.{name}, **arguments)

"""


def from_calls(file: AuthorFile, recording: Recording, any_float: str, *, replays: bool) -> Found:
    """Return the answer's interface, without its types, and its examples. Raises `Unsuitable`.

    replays: replay the calls of a module too, since it keeps something from one to the next.
    """
    calls = recording.calls
    if pairs := _linked_pairs(calls):
        return _of_pair(file, pairs, any_float)
    name, *others = file.unused(
        list(dict.fromkeys(each.target.partition(".")[0] for each in calls))
    )
    if others:
        raise Unsuitable(f"the examples call {', '.join([name, *others])}. Choose with --answer")
    own = [each for each in calls if each.target.partition(".")[0] == name]
    if all(each.target == name for each in own):
        reads_grads = re.search(r"\.grad\b", needed_for(file.text, [name]))
        if reads_grads and any(each.grads for each in own):
            return _of_replay(file, name, [_deferred(each) for each in own], recording.text)
        interface = plain_interface(file, name, any_float)
        return interface, _with_defaults(interface, [Example(c.test, c.arguments) for c in own])
    sessions = _sessions(calls, name)
    if not sessions:
        raise Unsuitable(f"the examples build {name}, but call none of its methods")
    methods = {call.target for _, *rest in sessions for call in rest}
    if file.derives_from(name, "Module") and methods == {f"{name}.forward"} and not replays:
        interface = plain_interface(file, name, any_float)
        return interface, _with_defaults(interface, _of_module(sessions))
    return _of_replay(file, name, sessions, recording.text)


def _sessions(calls: Sequence[RecordedCall], name: str) -> list[list[RecordedCall]]:
    """Return for each object of a class its constructor's call, followed by its methods' calls.

    A call of a static method counts as one on a new object.
    """
    sessions: dict[int, list[RecordedCall]] = {}
    for index, call in enumerate(calls):
        if call.target.startswith(f"{name}."):
            if call.instance is None:
                sessions[index] = [
                    replace(call, target=f"{name}.__init__", arguments={}, changes=[])
                ]
            sessions.setdefault(index if call.instance is None else call.instance, []).append(call)
    return [each for each in sessions.values() if len(each) > 1]


def _deferred(call: RecordedCall) -> list[RecordedCall]:
    """Return a function's call as if an object were built with its arguments, and then called."""
    return [
        replace(call, changes=[]),
        replace(call, target=f"{call.target}.__call__", arguments={}),
    ]


def _of_module(sessions: Sequence[Sequence[RecordedCall]]) -> list[Example]:
    examples = []
    for built, *calls in sessions:
        state = built.assigned
        for call in calls:
            state = state | call.assigned
            inputs = built.arguments | call.arguments
            examples.append(Example(call.test, inputs, training=call.training, state=state))
    return examples


def _linked_pairs(calls: Sequence[RecordedCall]) -> list[tuple[RecordedCall, RecordedCall]]:
    """Return each call whose last argument is the last item that another function returned."""
    pairs = []
    for second in (each for each in calls if each.instance is None and each.arguments):
        index, item = second.links.get(list(second.arguments)[-1], (None, None))
        first = None if index is None else calls[index]
        is_last_item = first and item and item + 1 == first.items
        if first and is_last_item and first.instance is None and first.target != second.target:
            pairs.append((first, second))
    return pairs


def _of_pair(
    file: AuthorFile, pairs: Sequence[tuple[RecordedCall, RecordedCall]], any_float: str
) -> Found:
    targets = list(dict.fromkeys(call.target for pair in pairs for call in pair))
    if len(targets) > 2:
        listed = ", ".join(dict.fromkeys(each.partition(".")[0] for each in targets))
        raise Unsuitable(f"the examples call {listed}. Choose a pair with --answer, given twice")
    inputs, upstream = file.parameters(targets[0]), file.parameters(targets[1])[:-1]
    names = [each.name for each in (*inputs, *upstream)]
    if len(set(names)) < len(names):
        raise Unsuitable(f"{' and '.join(targets)} have a parameter of one name. Rename one")
    first, second = pairs[0]
    outputs = [f"out{number or ''}" for number in range((first.items or 0) - 1)]
    gradients = [f"d{each.name}" for each in inputs] + [f"d{n}" for n in range(second.items or 1)]
    driver = _PAIR_DRIVER.format(
        every=", ".join(names),
        forward=_quoted([targets[0], *outputs, "cache"]),
        backward=_quoted([targets[1], *gradients[: second.items or 1]]),
        inputs=", ".join(each.name for each in inputs),
        upstream=", ".join(each.name for each in upstream),
    )
    calling = Calling(targets[0].partition(".")[0], driver=driver)
    parameters: dict[Path, Parameter] = {(each.name,): each for each in (*inputs, *upstream)}
    reader = AnnotationReader(file.tree, any_float)
    interface = Interface(file, reader, "pair", targets, calling, parameters)
    examples = []
    for first, second in pairs:
        given = dict(list(second.arguments.items())[:-1])
        examples.append(Example(first.test, first.arguments | given))
    examples = _with_defaults(interface, examples)
    interface.defaults = {}  # The driver passes every argument.
    interface.requirements.append(
        f"`{targets[1]}` is given the cache that `{targets[0]}` returned, which may hold anything. "
        f"`{targets[0]}` is called once more in between, on other inputs."
    )
    return interface, [replace(each, left_out=frozenset()) for each in examples]


def _of_replay(
    file: AuthorFile, name: str, sessions: Sequence[Sequence[RecordedCall]], tests: str
) -> Found:
    """Return an interface whose input is a constructor's arguments and a sequence of calls."""
    calls = [call for _, *rest in sessions for call in rest]
    is_function = not file.lineage(name)
    methods = _distinct(_method(call) for call in calls)
    targets = [name] if is_function else [f"{name}.{each}" for each in ("__init__", *methods)]
    parameters: dict[Path, Parameter] = {("init", p.name): p for p in file.parameters(targets[0])}
    for method in () if is_function else methods:
        parameters |= {("calls", method, p.name): p for p in file.parameters(f"{name}.{method}")}
    # Only the attributes that the tests look at belong to the interface.
    changed = (each for call in calls for each in call.attributes)
    options = {
        "results": _distinct(_method(call) for call in calls if call.returns),
        "changes": _distinct(each for call in calls for each in call.changes),
        "attributes": _distinct(each for each in changed if re.search(rf"\.{each}\b", tests)),
    }
    written = "".join(f", {key}=[{_quoted(names)}]" for key, names in options.items() if names)
    changes_grads = any(call.changes_grads for call in calls)
    driver = _REPLAY_DRIVER.format(
        imports="from functools import partial\n\n" if is_function else "",
        lead=_DEFERRED.format(name=name) if is_function else "",
        build="build" if is_function else f"submission.{name}",
        options=written + (", grads=True" if changes_grads else ""),
    )
    reader = AnnotationReader(file.tree, "float64")
    interface = Interface(file, reader, "replay", targets, Calling(name, driver=driver), parameters)
    interface.requirements += _replay_in_words(name, sessions, options, changes_grads)
    examples = _only_data([_replayed(each) for each in sessions])
    return interface, [*examples, _with_defaults_passed(interface, examples[0])]


def _replayed(session: Sequence[RecordedCall]) -> Example:
    built, *calls = session
    steps: list[Value] = [{"_set": built.assigned}] if built.assigned else []
    for call in calls:
        step: dict[str, Value] = {"_set": call.assigned} if call.assigned else {}
        step |= {"_grads": call.grads} if call.grads else {}
        steps.append(step | {_method(call): call.arguments})
    return Example(built.test, {"init": built.arguments, "calls": steps})


def _with_defaults_passed(interface: Interface, example: Example) -> Example:
    """Return a replay that also passes each default, so that those arguments can be varied."""

    def spelled_out(path: Path, given: Any) -> Any:
        given = dict(given)
        for at, parameter in interface.parameters.items():
            with suppress(Unsuitable):
                if at[:-1] == path and parameter.default:
                    default = interface.reader.value_of(parameter.default)
                    given = given if default is None else {parameter.name: default} | given
        return given

    inputs: Any = example.inputs
    calls = [
        {
            key: each if key == "_grads" else spelled_out(("calls", key), each)
            for key, each in step.items()
        }
        for step in inputs["calls"]
    ]
    whole: Any = {"init": spelled_out(("init",), inputs["init"]), "calls": calls}
    return replace(example, inputs=whole, is_recorded=False)


def _replay_in_words(
    name: str,
    sessions: Sequence[Sequence[RecordedCall]],
    options: dict[str, list[str]],
    changes_grads: bool,
) -> Iterable[str]:
    calls = [call for session in sessions for call in session]
    if name in (each.target for each in calls):
        yield f"`{name}` is called with the arguments in `init`."
    else:
        yield f"`{name}` is built with the arguments in `init`. Then each of `calls` is made on it."
    if assigned := _distinct(each for call in calls for each in call.assigned):
        yield f"`_set` assigns these attributes first, by name: {_as_code(assigned)}."
    if any(call.grads for call in calls):
        yield "`_grads` first sets the `.grad` of each tensor in `init`."
    if options["changes"]:
        yield f"Update {_as_code(options['changes'])} in place."
    if options["attributes"]:
        yield f"These attributes are compared after each call: {_as_code(options['attributes'])}."
    if changes_grads:
        yield "Each `.grad` is compared after each call. None counts as zeros."


def _with_defaults(interface: Interface, examples: Sequence[Example]) -> list[Example]:
    """Return the examples with a value for each argument, and note the defaults in `interface`.

    An optional argument that is not data, such as a device or a function, is never passed.
    """
    parameters = {each.name: each for each in interface.parameters.values()}
    for name, parameter in parameters.items():
        with suppress(Unsuitable):
            if parameter.default:
                interface.defaults[name] = interface.reader.value_of(parameter.default)
    completed = []
    for example in examples:
        given = {
            name: value
            for name, value in example.inputs.items()
            if not (name in parameters and parameters[name].default and _is_setting(value))
        }
        left_out = frozenset(interface.defaults.keys() - given.keys())
        inputs = interface.defaults | given
        ordered = {name: inputs[name] for name in (*parameters, *inputs) if name in inputs}
        completed.append(replace(example, inputs=ordered, left_out=left_out))
    completed = _only_data(completed)
    # An argument with no known default must be in every case, or in none.
    ((keys, _),) = Counter(frozenset(each.inputs) for each in completed).most_common(1)
    return [each for each in completed if each.inputs.keys() == keys]


def _is_setting(value: Value) -> bool:
    return isinstance(value, Opaque) and value.description in ("a device", "a dtype")


def _only_data(examples: Sequence[Example]) -> list[Example]:
    """Return the examples that a case can hold. Raises `Unsuitable` if there are none."""
    kept, causes = [], Causes()
    for example in examples:
        others = [(path, leaf) for path, leaf in leaves(example.inputs) if isinstance(leaf, Opaque)]
        kept += [] if others or "*" in example.inputs else [example]
        for path, leaf in others:
            name = next(step for step in reversed(path) if isinstance(step, str))
            causes.add(
                f"the examples pass {leaf.description} in {name}, and a case holds only data. Make "
                "that in a driver.py of your own, as docs/format.md shows"
            )
        if "*" in example.inputs:
            causes.add("the examples pass arguments through *args. Give each a name")
    if not kept:
        causes.raise_any()
    return kept


def _method(call: RecordedCall) -> str:
    return call.target.partition(".")[2]


def _distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _as_code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
