"""Put the staff's answers to earlier problems in place of the student's own."""

from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

from grader.loader.child.program import Program


def replace_answers(
    module: ModuleType, program: Program, staff_answers: Sequence[Mapping[str, Any]]
) -> None:
    """Replace each earlier answer that a file defines, once the file has run as this module.

    Calls within the file then find the staff's answer, and so does any file that imports it.

    staff_answers: each a `StaffAnswer`, as JSON, in the order of the problems.
    """
    for answer in staff_answers:
        if names := [name for name in answer["names"] if name in program.definitions]:
            # The reference runs as if it were at the end of the file, but its helpers stay its own.
            # Its source is not registered, so no traceback quotes it and no ban applies to it.
            namespace = dict(vars(module))
            exec(compile(answer["source"], "<staff>", "exec", dont_inherit=True), namespace)
            vars(module).update({name: namespace[name] for name in names})
