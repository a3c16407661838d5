"""What a teacher hands on: an autograder for Gradescope, and a pack for students."""
