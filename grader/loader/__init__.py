"""Goes from one person's files to something to call.

In the judge, `layout` decides where each file lies in the child's folder, and `loading` has the
child load the answer. A Python file is imported. A notebook, or a file that fails to import, is
*replayed*: its top-level statements run one at a time, and the replay goes on past any that fails.
`pacing` decides how long each statement may take.

The package `child` is the other side, and is the only part that parses or runs a submission.
"""
