"""The command `grade new`, which makes a problem."""

import shlex
import sys
from collections.abc import Sequence
from contextlib import closing
from itertools import islice
from os.path import commonpath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.formats.escaping import escape_controls, one_line
from grader.frontends.cli import common
from grader.frontends.cli.authors import effort_option, judge_of, progress_of, write_cases
from grader.frontends.cli.common import Exit

if TYPE_CHECKING:
    from grader.authoring.from_file.make import CreatedProblem
    from grader.authoring.from_file.recording import Tests

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_MOST_DATA_BYTES = 256 << 20  # of the files around the examples, which they may open


def _tests_at(paths: Sequence[Path], reference: Path) -> "Tests":
    """Return the examples, with the files around them: the project's code, and their own data.

    They are run from the working folder if they lie within it, as they would be by hand. Otherwise
    they are run from the folder above any package that they belong to.
    """
    from grader.authoring.from_file.recording import Tests
    from grader.frontends.files.listing import file_at, in_folder
    from grader.model.submission import MOST_FILES

    paths = [path.resolve() for path in paths]
    folder = root = Path(commonpath([path.parent for path in paths]))
    while (root / "__init__.py").exists():
        root = root.parent
    if root.is_relative_to(Path.cwd()):
        root = Path.cwd()
    names = [path.relative_to(root).as_posix() for path in paths]
    files = {name: file_at(path, name) for name, path in zip(names, paths, strict=True)}
    if reference.resolve().is_relative_to(root):
        name = reference.resolve().relative_to(root).as_posix()
        files[name] = file_at(reference, name)
    bytes_left = _MOST_DATA_BYTES
    for start in dict.fromkeys((folder, root)):
        for entry in islice(in_folder(start), MOST_FILES // 3):
            name = (start / entry.path).relative_to(root).as_posix()
            is_wanted = start == folder or name.endswith((".py", ".toml", ".ini"))
            if entry.file and is_wanted and not entry.is_ignored and entry.file.size <= bytes_left:
                bytes_left -= entry.file.size
                files.setdefault(name, file_at(start / entry.path, name))
    return Tests(files, names)


def _make_from(
    reference: Path, examples: Sequence[Path], pack: Path, slug: str, **options: Any
) -> "CreatedProblem":
    """Make a problem of the code in the file `reference`. The options are fields of `Request`."""
    from grader.authoring.from_file.errors import Unsuitable
    from grader.authoring.from_file.make import Request, make
    from grader.authoring.from_file.source import text_of
    from grader.frontends.files.listing import file_at
    from grader.model.errors import PackError
    from grader.runner.launch import CAN_FORK
    from grader.runner.pool import Pool

    try:
        text = text_of(file_at(reference, reference.name))
        request = Request(
            slug, text, _tests_at(examples, reference) if examples else None, **options
        )
        pool = Pool(pack.resolve(), "auto", spawn=not CAN_FORK)
        with closing(pool), progress_of(slug, when_piped=True) as progress:
            return make(pack, request, pool, progress)
    except Unsuitable as error:
        has_lines = reference.suffix != ".ipynb"  # A notebook's cells have been joined.
        places = (f", line {each.line}" if each.line and has_lines else "" for each in error.causes)
        causes = [f"{reference}{at}: {each}" for at, each in zip(places, error.causes, strict=True)]
    except PackError as error:
        causes = [error.in_full()]
    raise click.ClickException(escape_controls("\n".join(["No problem was made.", *causes])))


def _print_findings(made: "CreatedProblem") -> None:
    from grader.authoring.verify import SEEDS
    from grader.frontends.cli.proof import render

    click.echo()
    common.print_trimmed(*render(made.proof, SEEDS))
    for heading, lines in (
        ("Check these constraints, in rules.py:", made.constraints),
        ("Note:", made.notes),
    ):
        if lines:
            click.echo(heading)
            click.echo("".join(f"  {one_line(each)}\n" for each in dict.fromkeys(lines)))


@click.command()
@click.argument("slug")
@click.option(
    "--pack",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    metavar="DIR",
    help="The pack to add it to, which is made if need be. This folder unless given.",
)
@click.option(
    "--from",
    "reference",
    type=_FILE,
    metavar="FILE",
    help="Make it from the solution in this file or notebook.",
)
@click.option(
    "--examples",
    type=_FILE,
    multiple=True,
    metavar="FILE",
    help="A pytest file, a script or a notebook that calls the solution. Without one, the solution "
    "needs jaxtyping annotations.",
)
@click.option(
    "--answer",
    "answers",
    multiple=True,
    metavar="NAME",
    help="The function or class to set, if FILE has several.",
)
@click.option(
    "--gradients/--no-gradients",
    default=None,
    help="Compare gradients too. By default, only if the examples take any.",
)
@effort_option
def new(
    slug: str, pack: Path, reference: Path | None, examples: tuple[Path, ...], **options: Any
) -> None:
    """Make a working problem: from your own code and tests, or a small one to edit."""
    from grader.authoring.new import SLUG, scaffold

    if not SLUG.fullmatch(slug):
        raise click.UsageError("A slug is lower-case words joined by hyphens, such as layer-norm.")
    if not reference and (examples or options["answers"] or options["gradients"]):
        raise click.UsageError("--examples, --answer and --gradients need --from FILE.")
    try:
        made = _make_from(reference, examples, pack, slug, **options) if reference else None
        written = made.files if made else scaffold(pack, slug)
    except FileExistsError as error:
        raise click.ClickException(one_line(str(error))) from None
    for path in written:
        click.echo(path.relative_to(pack).as_posix())
    if made:
        _print_findings(made)
    else:
        with judge_of(pack) as judge:
            write_cases(judge, slug)
    where = f"{slug} --pack {shlex.quote(str(pack))}"
    click.echo(one_line(f"Edit these, then run `grade cases {where}` and `grade verify {where}`."))
    if made and made.proof.faults:
        sys.exit(Exit.NOT_ACCEPTED)


COMMANDS = [new]
