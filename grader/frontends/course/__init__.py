"""`grade class`: turn a download of everyone's work into grades, feedback and a gradebook.

The download (SOURCE, on the command line) is a folder or a zip, usually from Canvas or Moodle. A
task is one problem of the assignment, and a mark is one student's result on one task. The record,
kept in the output folder (DIR), holds the seed and every mark, so that a later run grades only what
has changed. The gradebook is the platform's own CSV file, of which DIR gets a filled-in copy.

A run has three steps, which `cli/classes.py` calls in turn. Start reading there.

- `download.py` finds the students and their files, with `entries.py` and `names.py`.
- `marking.py` grades them, and saves the marks through `record.py`.
- `results.py` takes the teacher's entries from grades.csv (`edits.py`), and then writes DIR, with
  `grades.py`, `gradebook.py` and `pages.py`.

All of this runs in the judge's process. docs/class.md describes it for teachers.
"""
