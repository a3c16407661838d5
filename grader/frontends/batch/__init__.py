"""Grade a class: find its files, grade them on threads, and write each row as it is known."""
