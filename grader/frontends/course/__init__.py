"""`grade class`: from a download of everyone's work to grades, feedback and a gradebook."""
