"""Finds the faulty line, from two kinds of evidence. docs/faulty-line.md explains the method.

Start reading at `faulty_line.py`, which runs both:

- The *trace* compares the values that the code computes with those of the right solutions, and
  gives a *lead*: the line of the first wrong one. `first_wrong.py` has the method.
- The *search* looks for a small edit after which every shown case passes. `proved_edit.py` runs it,
  and `search.py` has the method.

The modules here run in the judge, which chooses what to try and compares the results. The package
`child` runs in a child process. It records values and runs edits, and never sees an expected value.

Concepts of the search:

- An *edit* is one small change to the learner's code, proposed by a family in `grader.mutation`.
  Its *cost* says how unlikely a person is to need it. Families are grouped by cost into *tiers*,
  so that the many costly edits are proposed only if the cheap ones do not help.
- A *patch* is a sequence of edits, each made on top of the one before. The empty patch is the file
  as it was submitted. A *hunk* is a run of lines of a patch that can only be undone together.
- A *probe* is a failing case that is quick to run. Each edit is first tried on a probe alone.
- A *sample* is a few probes and at most one passing case. The child watches a patch run on a
  sample, and proposes edits from what it sees.
- A *path* is how the judge names a patch, since the judge never handles the code itself. For each
  edit, it holds the sample for which the edit was proposed, and the edit's number among those
  proposals. A new child can rebuild any patch from its path.
- *Fitness* says how near the result on one case is to the right one.
- *Steps* count the lines and calls that a run executes, and *work* estimates the whole search's
  time from such counts. Unlike seconds, both are the same on every run, so a file gets the same
  line each time.
"""
