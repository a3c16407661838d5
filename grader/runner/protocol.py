"""What the judge and the fork server say to each other on the control socket.

The server sends `{}` once torch is loaded, takes the arguments of `confinement.choose` as JSON,
and answers with a `Host`. In place of either message it may send `{"failed": cause}`. From then
on the judge only sends fork requests.
"""

from dataclasses import dataclass

from grader.model.report import Isolation

MESSAGE_BYTES = 1 << 16  # the largest JSON message
# Asks for a child. Its folder's name follows, and three sockets: status, channel and output.
FORK_CHILD = b"child "
# Asks for a second fork server, whose children are preloaded. Two sockets follow: status, control.
FORK_SERVER = b"server"
# The module whose `Child` serves the requests. It joins the runner to the features that are built
# on it, so the runner knows it only by name.
CHILD_MODULE = "grader.child"


@dataclass(frozen=True)
class Host:
    """How this host confines children, and where their folders are."""

    isolation: Isolation
    obstacle: str = ""  # why the isolation is not stronger
    folder: str | None = None  # holds the children's folders. None if nothing can be written
