"""The built-in drivers. They run in a child. Start with `call.py`.

A *driver* stands between a case and the loaded file, where calling one function is not enough. Its
`run` takes the loaded module, the driver's settings and the case's arguments, and returns a result.
All are imported here, before any fork, because a confined child may be unable to read our files.
"""

from collections.abc import Callable
from typing import Any

import grader.driving  # noqa: F401 (a problem's own driver.py imports it)
from grader.drivers import call, generator, picture

DRIVERS: dict[str, Callable[..., Any]] = {
    "call": call.run,
    "generator": generator.run,
    "picture": picture.run,
}
