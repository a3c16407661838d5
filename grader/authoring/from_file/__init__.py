"""Make a whole problem from one annotated function or module, for `grade new SLUG --from FILE`.

The *answer* is the function or `nn.Module` in FILE that learners will have to write.

- `signature` and `annotations` read its arguments and types, without running anything.
- `constraints` guesses which inputs are valid, where the types do not say.
- `state` works out a module's parameters and buffers.
- `texts` returns the text of each of the problem's files.
- `draft` writes those to a temporary pack, tries them, and verifies the result.

All of this runs in the judge, except for `peek`, which builds the module in a child. Start reading
at `draft.py`. docs/from-file.md is the author's guide.
"""
