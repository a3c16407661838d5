"""Enforces a problem's `forbid` rules: the functions that an answer may not call, and loops.

This is a teaching rule, not a defence: code that sets out to hide a call can do so. docs/rules.md
says what counts. All of this runs in a child. Start reading at `watch.py`.

- A *ban* covers one operation under every name that torch, NumPy and SciPy have for it (`names`).
- A *guard* takes the place of a banned function, and reports each call of it (`guards`).
- Loops and the operator `@` are not calls, so a trace function notices those (`loops`).
- An *offence* is a forbidden call or loop for which a line of the learner's is responsible, and not
  a library or code that was handed out (`blame`).
"""
