"""What the judge and the fork server say to each other on the control socket.

The server sends `{}` once torch is loaded, takes the arguments of `confinement.choose` as JSON,
and answers with a `Host`. In place of either message it may send `{"failed": cause}`. From then
on the judge only sends fork requests.
"""

from dataclasses import dataclass

from grader.model.report import Isolation

MESSAGE_BYTES = 1 << 16
FORK_CHILD = b"child "  # and the name of its folder, with three sockets: status, channel, output
FORK_SERVER = b"server"  # with two: status, control. The new server is preloaded
# The module whose `Child` serves the requests. It joins the runner to the features that are built
# on it, so the runner knows it only by name.
CHILD_MODULE = "grader.child"


@dataclass(frozen=True)
class Host:
    isolation: Isolation
    obstacle: str = ""  # why it is no stronger
    folder: str | None = None  # holds the children's folders. None if nothing can be written
