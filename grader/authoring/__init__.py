"""What an author does to a pack: start, fill, prove and stress a problem."""
