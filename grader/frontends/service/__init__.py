"""`grade serve`: the HTTP front end, for judge sites. Its modules need the `service` extra.

A request passes through these modules, in order:

- `server.py` and `connections.py` accept its connection, and drop a client that is too slow.
- `guards.py` checks the token and the size of the body.
- `app.py` has the routes, and `bodies.py` has the JSON that they take and return.
- `desk.py` sees it through to its report, and keeps it in `store.py` if it is to outlive a crash.
- `scheduler.py` makes it wait for a *job*: a turn on one of the host's processors.
- `backends.py` grades it here, or `worker/client.py` has another machine do so.

The *token* is an optional password that the operator sets. A caller who has it may ask for the full
report, with the hidden cases.

All of this runs in the judge's process. Submissions run in its children.

Start reading at `app.py`.
"""
