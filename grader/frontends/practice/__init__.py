"""The practice page: a statement, an editor and the judge, in the learner's own browser."""
