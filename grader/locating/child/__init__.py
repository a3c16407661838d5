"""The child's part in the search for a faulty line: it proposes edits, and runs them.

The judge leads the search, and only the judge knows whether a result is right. The docstring of
`grader.locating` defines the terms. Start reading at `server.py`, which answers the requests.

The file is loaded only once. A patch is put into the running program by giving its functions new
code (`functions.py`). `tracing.py` watches the code run, `candidates.py` proposes edits from what
that shows, and `patch.py` keeps track of the lines that they change.

The trace of values has a request of its own. `trace.py` answers it, and `values.py` records.
"""
