"""The zip that a teacher uploads to Gradescope."""

import json
import os
import stat
import sys
import tempfile
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from grader.formats import gradescope
from grader.frontends.export import settings
from grader.frontends.export.contents import contents, skeleton_of
from grader.model.report import Report, Verdict
from grader.pack import FOLDERS, Pack
from grader.pack.problem import Problem

_HERE = Path(__file__).resolve().parent
_SCRIPTS = ("setup.sh", "run_autograder")
_STOPPED = Report(verdict=Verdict.JE, message="The autograder stopped before it had finished.")


def write_autograder(path: Path, pack: Pack, chosen: settings.Settings) -> None:
    files = {
        **{name: (_HERE / name).read_text(encoding="utf-8").encode() for name in _SCRIPTS},
        settings.FILE: json.dumps(asdict(chosen), indent=1).encode(),
        "unfinished.json": gradescope.render([_STOPPED]).encode(),
        **_versions(),
        **_package(),
    }
    for problem in map(pack.problem, chosen.problems):
        files |= {f"pack/{name}": data for name, data in _needed_for(problem, pack).items()}
    _write_private_zip(path, files)


def _needed_for(problem: Problem, pack: Pack) -> dict[str, bytes]:
    """Its reference may import those of the assignment's other problems."""
    files = skeleton_of(problem)
    for folder in FOLDERS:
        files |= contents(pack.root, f"{folder}/{problem.slug}")
    for other in pack.assignment(problem):
        needed = (other.manifest, other.driver, other.reference)
        files |= {file.name: file.path.read_bytes() for file in needed if file.exists()}
    return files


def _versions() -> dict[str, bytes]:
    """The teacher's own Python, torch and NumPy, so that the seed draws the same cases there."""
    torch, numpy = (f"{n}=={metadata.version(n).partition('+')[0]}" for n in ("torch", "numpy"))
    needed = [line for line in metadata.requires("tensorgrade") or () if "extra ==" not in line]
    return {
        "python-version.txt": "{}.{}\n".format(*sys.version_info).encode(),
        "requirements-torch.txt": f"{torch}\n".encode(),
        "requirements.txt": "".join(f"{line}\n" for line in (*needed, numpy)).encode(),
    }


def _package() -> dict[str, bytes]:
    """This very package, which no index has. Submissions can read it, so it carries no answers."""
    files = contents(_HERE.parents[2], "grader", leaving_out="bundled")
    # Without this folder, the package would take its parent for the bundled pack.
    return files | {"grader/bundled/problem/empty.txt": b""}


def _write_private_zip(path: Path, files: dict[str, bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file, ZipFile(file, "w") as archive:
            for name, data in sorted(files.items()):
                member = ZipInfo(name)  # undated, so that the same export has the same bytes
                member.create_system = 3  # Unix, whose modes these are
                member.external_attr = (stat.S_IFREG | (0o700 if name in _SCRIPTS else 0o600)) << 16
                archive.writestr(member, data, ZIP_DEFLATED)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
