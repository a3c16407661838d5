"""Make small edits to Python source code. Nothing here runs the code that it edits.

Three features use this package. `locating` searches for an edit that repairs a submission,
`grade verify` breaks a reference solution to test its cases, and `pack.mistakes` builds the wrong
solutions that a `mistakes.toml` describes.

- A *change* replaces one span of a text. An *edit* is one or more changes that are made together.
- A *slip* is a small mistake that a person might make, such as a wrong sign.
- A *family* is a generator that proposes edits of one kind, such as "use another axis".
- A *scope* is what a family is given: one function, and what is known about its values.
- A *cost* ranks edits. It has no unit, and the cheapest edit is tried first.
- A *mutant* is a right solution with one edit that is meant to make it wrong.

A submission is parsed and edited only in a child. The judge uses this package on a pack's own
solutions, and reads the table of families. So nothing here may import torch.

Start with `source.py`, then read `scope.py` and `table.py`. The edits of `mistakes.toml` are in
`quoted.py`, and the rewriting of whole syntax trees is in `rewriting.py`.
"""
