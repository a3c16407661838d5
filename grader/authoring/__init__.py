"""The tools with which an author makes a problem and checks it.

- `new` and `from_file/` create a problem's files, for `grade new`.
- `cases` writes `cases.json`, for `grade cases`.
- `verify` runs every check of a problem, for `grade verify`. It uses `lint`, `bans` and `attack/`.
- `stress` searches for an input on which a file is wrong, for `grade stress`.

*Stored* cases are those in `cases.json`. *Fresh* cases are drawn anew from each judge's seed. A
*fault* is a defect in a problem, given as a `PackError`. A problem is *proved* if `verify` finds no
fault. An error of N *tolerances* is N times the largest that the problem allows.

This package runs in the judge, except for `from_file/peek.py`. It runs generators and solutions in
children. Start reading at `verify.py`.
"""
