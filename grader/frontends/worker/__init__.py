"""Grading as a Celery worker."""
