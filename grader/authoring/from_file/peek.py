"""Build an author's module with several sets of arguments, and report its parameters and buffers.

This runs in a child: `draft.py` copies it into the temporary pack, as the problem's `driver.py`.
"""

import json
from types import ModuleType


def run(answer: ModuleType, request: str) -> str:
    """Return JSON of `[states, failure]`: a state for each module built, and the last error.

    answer: the author's file, imported.
    request: JSON of the class's name, the sets of constructor arguments to try, and the number of
        modules after which to stop.
    """
    name, candidates, enough = json.loads(request)
    states, failure = [], ""
    for arguments in candidates:
        try:
            module = getattr(answer, name)(**arguments)
        except Exception as error:
            failure = f"{type(error).__name__}: {error}"
            continue
        # A tied parameter has several names, of which `named_parameters` gives only the first.
        first_names = {id(tensor): key for key, tensor in module.named_parameters()}
        with_duplicates = list(module.named_parameters(remove_duplicate=False))
        # Only running statistics count. Other buffers are taken to be constants, which an answer
        # may store however it likes.
        running = [(key, tensor) for key, tensor in module.named_buffers() if "running_" in key]
        states.append(
            {
                "arguments": arguments,
                "parameters": {key: tensor.shape for key, tensor in module.named_parameters()},
                "buffers": {key: tensor.shape for key, tensor in running},
                "tied": {
                    key: first_names[id(t)]
                    for key, t in with_duplicates
                    if first_names[id(t)] != key
                },
                "frozen": [key for key, t in module.named_parameters() if not t.requires_grad],
            }
        )
        if len(states) == enough:
            break
    return json.dumps([states, failure])
