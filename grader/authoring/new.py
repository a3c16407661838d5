"""Create a small working problem from `template/`, for `grade new`."""

import keyword
import re
from pathlib import Path

from grader.pack import FOLDERS

SLUG = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
_TEMPLATE = Path(__file__).with_name("template")


def refuse_existing(root: Path, slug: str) -> None:
    """Raise `FileExistsError` if the pack at `root` has any folder for this slug."""
    for folder in FOLDERS:
        if (root / folder / slug).exists():
            raise FileExistsError(f"{root / folder / slug} exists already, and was left as it is.")


def title_of(slug: str) -> str:
    """Return a title for a slug: "Layer Norm" for "layer-norm"."""
    return slug.replace("-", " ").title()


def scaffold(root: Path, slug: str) -> list[Path]:
    """Write a new problem into the pack at `root`, and return the paths of its files.

    Raises `FileExistsError`, before it writes anything, if the problem exists.
    """
    refuse_existing(root, slug)
    function = slug.replace("-", "_")
    if keyword.iskeyword(function):
        function += "_"
    written = []
    for folder in FOLDERS:
        for template in sorted((_TEMPLATE / folder).rglob("*")):
            if template.suffix in (".py", ".md", ".toml"):
                text = template.read_text(encoding="utf-8").replace("FUNCTION_NAME", function)
                text = text.replace("PROBLEM_TITLE", title_of(slug))
                path = root / folder / slug / template.relative_to(_TEMPLATE / folder)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8")
                written.append(path)
    return written
