"""`grade worker`: the Celery front end, for judge sites. Its modules need the `celery` extra.

- The *broker* is the Redis that holds the queue of tasks. Each task is one submission.
- The *result backend* is where the reports are stored. It is usually the same Redis.
- The *visibility timeout* is how long a task may stay unfinished before its worker is presumed
  dead, and the task is given to another.

All of this runs in the judge's process, whose threads share one `Judge`. Submissions run in its
children.

Start reading at `tasks.py`. `brokers.py` connects to Redis, and `client.py` is the end that
`grade serve` uses.
"""
