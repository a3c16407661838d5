"""Top-level `await`, on an event loop that needs no socket, which the sandbox would refuse."""

import time
from collections.abc import Coroutine
from typing import Any


def run(coroutine: Coroutine[Any, Any, Any]) -> None:
    import asyncio

    class Loop(asyncio.BaseEventLoop):
        class _selector:
            @staticmethod
            def select(seconds: float | None) -> None:
                time.sleep(min(0.01, 0.01 if seconds is None else seconds))

        def _process_events(self, events: None) -> None: ...

        def _write_to_self(self) -> None: ...

    Loop().run_until_complete(coroutine)
