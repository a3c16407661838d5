"""Write the autograder zip that a teacher uploads to Gradescope."""

import json
import os
import stat
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from grader.formats import gradescope
from grader.frontends.export import settings
from grader.frontends.export.contents import contents, requirements_of, skeleton_of
from grader.model.report import Report, Verdict
from grader.pack import FOLDERS, Pack
from grader.pack.packages import requirement
from grader.pack.problem import Problem

_HERE = Path(__file__).resolve().parent
_SCRIPTS = ("setup.sh", "run_autograder")
# `run_autograder` puts this result in place first, in case the judge never writes one.
_STOPPED = Report(verdict=Verdict.JE, message="The autograder stopped before it had finished.")


def write_autograder(path: Path, pack: Pack, chosen: settings.Settings) -> None:
    """Write the autograder for the problems that `chosen` names to `path`."""
    files = {
        **{name: (_HERE / name).read_text(encoding="utf-8").encode() for name in _SCRIPTS},
        settings.FILE: json.dumps(asdict(chosen), indent=1).encode(),
        "unfinished.json": gradescope.render([_STOPPED]).encode(),
        **_version_files([pack.problem(slug) for slug in chosen.problems]),
        **_grader_package(),
    }
    for problem in map(pack.problem, chosen.problems):
        files |= {f"pack/{name}": data for name, data in _needed_for(problem, pack).items()}
    _write_private_zip(path, files)


def _needed_for(problem: Problem, pack: Pack) -> dict[str, bytes]:
    """Return the pack's files that grading a problem needs, by their paths within the pack.

    They include the references of the problems that share its skeleton, which its own reference may
    import, and any earlier ones that it is graded with.
    """
    files = skeleton_of(problem)
    for folder in FOLDERS:
        files |= contents(pack.root, f"{folder}/{problem.slug}")
    earlier = pack.earlier(problem) if problem.uses_staff_answers else []
    for other in (*pack.assignment(problem), *earlier):
        files |= skeleton_of(other) | contents(pack.root, f"solutions/{other.slug}/files")
        needed = (other.manifest, other.driver, other.reference)
        files |= {file.name: file.path.read_bytes() for file in needed if file.exists()}
    return files


def _version_files(problems: Sequence[Problem]) -> dict[str, bytes]:
    """Return the files that tell `setup.sh` which Python and which packages to install.

    Python, torch and NumPy are pinned to the teacher's versions, so that the seed draws the same
    cases on Gradescope.
    """
    torch, numpy = requirement("torch"), requirement("numpy")
    needed = [line for line in metadata.requires("tensorgrade") or () if "extra ==" not in line]
    needed += requirements_of(problems)
    return {
        "python-version.txt": "{}.{}\n".format(*sys.version_info).encode(),
        "requirements-torch.txt": f"{torch}\n".encode(),
        "requirements.txt": "".join(f"{line}\n" for line in (*needed, numpy)).encode(),
    }


def _grader_package() -> dict[str, bytes]:
    """Return the files of the `grader` package itself, which cannot be installed from an index.

    The bundled pack is left out, because submissions can read the installed package.
    """
    files = contents(_HERE.parents[2], "grader", leaving_out="bundled")
    # Without this folder, the package would take its parent for the bundled pack.
    return files | {"grader/bundled/problem/empty.txt": b""}


def _write_private_zip(path: Path, files: dict[str, bytes]) -> None:
    """Write a zip atomically. Only their owner can read the zip and the files unpacked from it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file, ZipFile(file, "w") as archive:
            for name, data in sorted(files.items()):
                member = ZipInfo(name)  # Its date is fixed, so equal exports have equal bytes.
                member.create_system = 3  # This means Unix, so that the mode below is honoured.
                mode = 0o700 if name in _SCRIPTS else 0o600
                member.external_attr = (stat.S_IFREG | mode) << 16
                archive.writestr(member, data, ZIP_DEFLATED)
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)
