"""The part of the loader that runs in a child: it parses a submission, and runs its top level.

`source.py` turns a file's bytes into a `Program`, which is a list of parsed cells. `survey.py` says
what a program defines, without running it. `answer.py`, the place to start reading, runs it and
finds the function to call. The docstring of `grader.loader` defines the terms.
"""
