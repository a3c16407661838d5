"""Names the mistake behind a submission's failures. Nothing here changes a verdict.

It runs the pack's wrong solutions on the same cases, and looks for one that fails in the same way.
It never reads the submission's source. docs/mistakes.md gives the rules. Start reading at
`mistakes.py`.

All of this runs in the judge. The wrong solutions run in children where no submission runs.

Concepts:

- A *mistake* has an id and an explanation for the learner. A *form* is one wrong solution that
  makes it (a `WrongSolution`). One mistake may have several forms.
- Two programs *agree* on a case if both pass it, or both fail it in the same way.
- A form *fits* a submission if they agree on nine in ten of the cases that either fails. It fits
  *exactly* if they agree on all of them.
- A *probe* is a failing case on which forms are tried first, so that few need to run every case.
- A *pair* is a wrong solution with the edits of two forms, for a submission with two mistakes.
- A *pattern* is a mistake that needs no form, such as a result with the wrong sign.
"""
