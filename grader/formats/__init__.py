"""A report, or a statement, in the forms that people and platforms read."""
