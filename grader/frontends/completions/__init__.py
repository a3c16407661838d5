"""What is needed to grade a language model, whose reply to a prompt is called a *completion*.

- `prompts.py` writes a problem as a prompt, for `grade export prompts`.
- `answers.py` finds the code in a completion, and `credit.py` scores code that is partly right.
  `grader/rewards.py` joins them, and is the place to start reading.
- `inspect_task.py` offers the same as a task of inspect_ai. Only inspect_ai imports it.

All of this runs in the judge's process, which treats a completion as text and parses no code.
"""
