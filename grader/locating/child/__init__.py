"""A child's part in the search for a faulty line: it makes edits and runs them.

The judge leads (`diagnosis/search.py`), and alone knows what comes of each. An edit is put into the
loaded program by giving one function new code, so the file is loaded only once.
"""
