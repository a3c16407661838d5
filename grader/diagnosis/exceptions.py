"""Names the mistakes that an exception gives away by itself, whatever the problem."""

import re
from collections import Counter
from collections.abc import Sequence

from grader.grading.marking import CaseVerdict, PreparedCase
from grader.model.report import Diagnosis, Verdict

# For each mistake's id: what the first line of the exception says, and the explanation. The first
# match wins.
_MISTAKES = {
    "python-2": (
        r"NameError: name '(xrange|raw_input)' "
        r"|no attribute '(iteritems|has_key)'",
        "The code is written for Python 2, and is graded with Python 3. Use `range` for `xrange`, "
        "`items` for `iteritems`, and `//` to divide whole numbers.",
    ),
    "float-for-int": (
        r"float\d*' object cannot be interpreted as an integer|slice indices must be integers"
        r"|indices must be integers.*not float|tuple of ints.*float",
        "A float is given where a size, an index or an axis is needed. If it comes from `/`, which "
        "gives a float as it did not in Python 2, divide with `//`.",
    ),
    "unset-variable": (
        r"^UnboundLocalError",
        "A variable is used before it has a value. It is set further down, or only in a branch or "
        "a loop that does not always run.",
    ),
    "undefined-name": (
        r"^NameError",
        "The code uses a name that is never defined. Look for a misspelling or a missing import.",
    ),
    "no-such-function": (
        r"^AttributeError: (module '[\w.]+' has no attribute|.*was removed in)",
        "The library has no function of that name. Either it is misspelt, or it has been removed "
        "or renamed since the version that the code was written for.",
    ),
    "method-not-called": (
        r"^(Attribute|Type)Error: .*'(builtin_function_or_method|method|function)'",
        "A function or a method is used as if it were a value. Look for missing brackets, or a "
        "variable whose name is misspelt as a function's.",
    ),
    "module-not-initialised": (
        r"before Module\.__init__\(\) call",
        "`__init__` must call `super().__init__()` before it makes a parameter or a layer.",
    ),
    "unpacked-wrongly": (
        r"^ValueError: (too many|not enough) values to unpack",
        "A tuple or a shape is unpacked into the wrong number of names. Count the items where it "
        "is made, and where it is taken apart.",
    ),
    "array-as-condition": (
        r"truth value of an array|Boolean value of Tensor with more",
        "A whole array is used as one condition. `if`, `and`, `or` and Python's `max` need a "
        "single value, so use a mask or `where` to decide for each entry.",
    ),
    "array-as-number": (
        r"only (one element tensors|\S+ arrays) can be converted to Python scalars",
        "A whole array is given where one Python number is needed. The functions of `math` take a "
        "single number, so use torch's or NumPy's function of the same name.",
    ),
    "dtypes-mixed": (
        r"^RuntimeError: .*(same dtype|dtypes must be the same|expected scalar type"
        r"|dtype of the input|dtype to be equal)",
        "An operation is given tensors whose dtypes do not go together. A tensor that you create, "
        "and a mask, do not take the dtype of the input by themselves.",
    ),
}


def diagnose(cases: Sequence[PreparedCase], verdicts: Sequence[CaseVerdict]) -> Diagnosis | None:
    """Return the mistake that the most exceptions on shown cases give away, if any does."""
    found: Counter[str] = Counter()
    for prepared, marked in zip(cases, verdicts, strict=False):
        # If a skipped statement is to blame, the message says so, and the code may be right.
        is_explained = " depends on " in marked.message
        if marked.verdict is Verdict.RTE and not prepared.hidden and not is_explained:
            text = marked.message.partition("\n")[0]
            matches = (each for each, (sign, _) in _MISTAKES.items() if re.search(sign, text))
            found.update(list(matches)[:1])
    for mistake, _ in found.most_common(1):
        _, explanation = _MISTAKES[mistake]
        return Diagnosis(mistake, explanation)
    return None
