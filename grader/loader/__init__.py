"""Turns one person's files into something to call.

The modules here run in the judge. `layout.py` decides where each file lies in the child's folder,
and `loading.py`, the place to start reading, has the child load the answer. The package `child` is
the other side, and is the only part that parses or runs a submission.

Concepts:

- A Python file is imported. A notebook, or a file that fails to import, is *replayed*: its
  top-level statements run one at a time, and the replay goes on past any that fails.
- A statement that passes a limit is *cut short*. `pacing.py` decides how long each may take.
- A *spoiler* is a statement that leaves the child unfit to grade, as by keeping too much memory.
  The replay starts again in a new child, without it.
- An *adjustment* is a change to torch that lets code from another machine run on this one, such as
  using the CPU where it asks for a GPU.
- A *skeleton* is the code and data that a course hands out. The student's files are laid over it. A
  file's *place* is its path in the result.
- A *lone* file is one that was handed in by itself, and not in a folder or a zip.
"""
