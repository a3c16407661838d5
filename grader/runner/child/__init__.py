"""The code that runs in a child, beside the submission."""
