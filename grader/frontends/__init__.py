"""The front ends: the ways in which people and programs reach the grader.

Each front end makes a `Submission` of its input, has a `Judge` grade it, and presents the `Report`.
They all run in the judge's process, and none runs a submission itself.

- `cli/`: the `grade` command, which starts most of the others. Start reading there.
- `batch/`: `grade batch`, which grades many independent files.
- `course/`: `grade class`, which grades a class's download and fills in a gradebook.
- `export/`: `grade export`, which writes a Gradescope autograder or a pack for students.
- `practice/`: the practice page in the browser.
- `service/` and `worker/`: the HTTP service and the Celery worker.
- `completions/`: prompts and rewards for language models, behind `grader/rewards.py`.
- `magic.py`: the `%%grade` magic for notebooks.

`asking/`, `files/` and the other modules hold what several front ends share.
"""
