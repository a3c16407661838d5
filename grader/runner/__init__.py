"""Runs code that the judge does not trust, and brings back plain data.

    judge ---- control ----> fork server        imports torch once; forks, kills and reaps
      |  <---- status -------'   |              one socket per child: its exit code.
      |                          | fork           Closing it kills the child
      |  <---- channel ----->  child            requests and replies, as `wire` frames
      |  <---- output -------'                  its stdout and stderr

The judge makes a child's three sockets and hands the far ends over, so no source, input or answer
passes through the fork server. A child confines itself, says that it is ready, and then serves
requests: `survey` says whether a file defines an answer, `read` parses one, `load` runs its top
level, and `run` calls it once per case, with the arguments that `inputs` carries.
Before each reply it writes `wire.END_OF_STEP` to its output, which tells the judge whose text is
whose. Where there is no safe fork, `spawn` gives a fresh interpreter the same three sockets.

In the judge:        interface, pool, session, link, and what those use
In the fork server:  server, warmup, sandbox/
In the child:        child/
"""
