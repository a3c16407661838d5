"""Write a problem as a prompt for a language model, from its public files alone."""

from grader.pack.problem import Problem

_PROMPT = """\
# {title}

{statement}

## Your answer

Complete this Python file. Reply with the whole file, imports included, in one code block.

```python
{starter}
```
"""


def can_be_prompted(problem: Problem) -> bool:
    """Say whether text alone can answer a problem, as it cannot one that needs a trained model."""
    return not problem.uploads


def prompt_for(problem: Problem) -> str:
    statement, starter = problem.statement_with_rules().strip(), problem.starter.text().strip()
    return _PROMPT.format(title=problem.title, statement=statement, starter=starter)
