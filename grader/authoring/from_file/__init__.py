"""Make a whole problem from an author's own code, for `grade new SLUG --from FILE`.

The *answer* is the function or class in FILE that learners will have to write. An *example* is an
input that the reference is known to accept, most often because the author's tests pass it.

`make` leads these steps, and is the place to start reading:

1. Find the answer: `source` and `definitions` read FILE.
2. Learn its `interface`. With tests, `recording` runs them, `from_calls` makes examples of their
   calls, and `learning` finds the types, with `inference`, `ties`, `floats` and `reaching`. Without
   tests, `annotated` and `annotations` read the types.
3. Learn the rest: `state` for what a module holds, `behaviour` for what else the reference does,
   and `constraints` for which inputs are valid.
4. Write the files: `draft` tries them in a temporary pack, with their text from `texts` and
   `handouts`.

All of this runs in the judge. The author's code runs in children, under the drivers in `child/`.
`subject` is how the other modules try the reference on an input. docs/from-file.md is the guide.
"""
