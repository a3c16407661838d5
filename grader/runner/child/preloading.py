"""Keep the learner from being charged for the modules that torch imports on first use.

Those take over a second to import, and most code never needs them, so most children lack them. A
child that does need one tells the judge, which starts again in a *preloaded* child that has them.
"""

import gc
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

# `torch.optim`, `torch.func`, `torch.compile`, and `backward` with a gradient import these.
_SLOW_MODULES = ("torch._dynamo", "torch.fx.experimental.symbolic_shapes")
is_done = False


def preload() -> None:
    global is_done
    for name in _SLOW_MODULES:
        with suppress(ImportError):
            import_module(name)
    gc.freeze()
    is_done = True


class Tripwire:
    """An import hook that installs itself, and calls `trip` if a slow module is imported."""

    def __init__(self, trip: Callable[[], None]) -> None:
        self._trip = trip
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name in _SLOW_MODULES:
            self._trip()
