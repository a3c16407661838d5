"""`grade batch`: grade many independent files, and write a row for each as soon as it is graded.

The source is the folder, zip or JSON Lines file that holds the batch. It is read as a series of
items, each either a file to grade or a file that is skipped for a stated reason. Grading an item
gives a `BatchResult`, which becomes one row of output for each problem.

- `files.py` reads the source, with `lines.py` and `ignored_files.py`. `entries.py` defines the
  items.
- `run.py` grades the items. Start reading there, or at the command in `cli/teachers.py`.
- `rows.py`, `feedback.py` and `summary.py` write the results.

All of this runs in the judge's process. For one row for each student, see `course/`.
"""
