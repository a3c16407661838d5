"""The parts of `grade new --from` that run the author's code, in a sandboxed child.

Grading never needs them, so they are not imported before a fork. `running.py` sends the child their
text, to serve as the driver of the author's file.
"""
