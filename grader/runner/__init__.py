"""Runs code that the judge does not trust in a separate process, and brings back plain data.

    judge ---- control ----> fork server        imports torch once; forks, kills and reaps
      |  <---- status -------'   |              one socket per child: its exit code.
      |                          | fork           Closing it kills the child
      |  <---- channel ----->  child            requests and replies, as `wire` frames
      |  <---- output -------'                  its stdout and stderr

A *child* is the process that runs a submission or the pack's code. The judge makes its three
sockets and hands the far ends over, so no source, input or answer passes through the fork server.
Where there is no safe fork, `spawn` gives a fresh interpreter the same three sockets.

A child confines itself, says that it is ready, and then serves requests. The runner defines only
`run`, which calls the answer once per case. The requests about files (`survey`, `parse` and `load`)
are sent by `grader/loader/requests.py`, and handled in `grader/child.py`.

A *step* is the work that leads to one reply, such as one case. Before each reply the child writes
`wire.END_OF_STEP` to its output, so the judge can tell which step printed what.

In the judge:        interface, pool, session, connection, and what those use
In the fork server:  fork_server, child/warmup, and sandbox/, which builds the rules
In a child:          child/, and sandbox/, which applies the rules

Start with `interface.py`, then read `session.py` and `child/main.py`.
"""
