"""Turns an exception into a message for the person who wrote the code.

The message shows only *own frames*: those in the submission's or the pack's files, and not in a
library or the grader. It adds the shapes of the arrays on the failing line (`shape_errors.py`), and
a hint for some common causes.

All of this runs in a child, where the frames are. Start reading at `describe` in `failures.py`.
"""
