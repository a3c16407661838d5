"""The families of edits: generators that take one function's `Scope`, and yield `Edit`s.

Each has a row in `mutation/table.py`, and is known by its function's name. `twins.py` holds no
family, only analysis that the families use. The families run in a child on a
submission, and in the judge on a reference solution. Start with `operators.py`.

In the docstrings, `a` -> `b` means that an edit replaces `a` by `b`. An edit is only a guess, which
the caller tests by running it, so it need not be right or even parse.

The `cost` numbers here are added to the family's own cost, and only rank the edits: 0 is an
ordinary guess, a negative number a likelier one, and a positive number a less likely one. The
search has a fixed budget. An edit that costs too much may never be tried, and one that costs too
little delays better ones. For that reason, too, many loops take only their first few candidates.
"""
