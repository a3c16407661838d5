"""The data types that every layer shares. They import nothing else of the grader, nor torch.

- A `Submission` (`submission.py`) is one person's files: what goes into the judge.
- A `Report` (`report.py`) is the verdict and its explanation: what comes out.
- A `Value` (`values.py`) is an argument or a result as plain data, which can pass between the judge
  and a child, the process that runs a submission or a pack's code.
- A `GraderError` (`errors.py`) is never the learner's fault. The exceptions in `faults.py` are.

Both the judge and its children use this package. Start reading at `report.py`.
"""
