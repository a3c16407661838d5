"""The part of the loader that runs in a child. `answer` is the place to start reading."""
