"""Read files, folders and zips that may be broken or hostile, without unpacking anything to disk.

A listing is a series of `Entry`, one for each file or folder, and has the same form for a folder as
for a zip. An ignored file is one that belongs to a tool, such as `.git` or `__pycache__`.

- `submissions.py` makes a `Submission` of one person's file, folder or zip. Start reading there.
- `listing.py` lists a folder or a zip.
- `archive.py` opens a zip and reads its members, within limits.

All of this runs in the judge's process.
"""
