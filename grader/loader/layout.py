"""Lay a person's files over a problem's skeleton, by their names, however they were zipped."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from itertools import product

from grader.loader.setup import Workspace
from grader.model.submission import DATA_BYTES, NOTEBOOK_BYTES, File, Submission, is_code
from grader.pack.problem import Problem

# What a browser, a file manager or a course platform adds to the name of a second copy.
_COPY = re.compile(r"( ?\(\d+\)|-\d{1,2}|( -)? copy( \d+)?)+(?=\.\w+$)")
_MOST_BYTES = 4 * DATA_BYTES  # of one person's files, since each must be written to disk
_MOST_NAMED = 100


def plain_name(path: str) -> str:
    return _COPY.sub("", posixpath.basename(path).casefold())


def lay_out(problem: Problem, submission: Submission) -> Workspace | None:
    """None for a lone file with no skeleton, which has nothing to import or open."""
    skeleton, answer = problem.skeleton, submission.answer
    if answer is None or (submission.is_lone and not skeleton and not problem.place):
        return None
    given = skeleton.files if skeleton else {}
    theirs, ours = _matching_folders(submission.files, answer, given, problem.place)
    own = {
        ours + path.removeprefix(theirs): file
        for path, file in submission.files.items()
        if path.startswith(theirs) and path
    }
    strays = _strays(submission, answer, own, given)
    own = _companions(submission, strays, given) | own
    own |= {place: submission.files[path] for place, path in strays.items()}
    place = problem.place or ours + answer.removeprefix(theirs) or "submission.py"
    is_beside = own.get(place, submission.files[answer]) is not submission.files[answer]
    kept = {path: file for path, file in own.items() if not (skeleton and skeleton.protects(path))}
    left_out = _too_large(kept)
    files = {place: submission.files[answer], **given}
    files |= {path: file for path, file in kept.items() if path not in left_out}
    return Workspace(
        files,
        place,
        is_script=not skeleton and not problem.place,
        is_beside=is_beside,
        # The student may have run the code from outside its folder, or have renamed the package.
        renamed={posixpath.basename(theirs[:-1]): ours[:-1]} if theirs else {},
        left_out={posixpath.basename(p): left_out[p] for p in list(left_out)[-_MOST_NAMED:]},
    )


def _too_large(files: Mapping[str, File]) -> dict[str, str]:
    """Return the files that do not fit, with the limit. Code goes in first, then the smallest."""
    left_out, room = {}, _MOST_BYTES
    for path in sorted(files, key=lambda path: (not is_code(path), files[path].size)):
        if files[path].size > DATA_BYTES:
            left_out[path] = f"it is over the limit of {DATA_BYTES >> 20} MiB"
        elif files[path].size > room:
            left_out[path] = f"the files are over the limit of {_MOST_BYTES >> 20} MiB in all"
        else:
            room -= files[path].size
    return left_out


def _matching_folders(
    files: Mapping[str, File], answer: str, given: Mapping[str, File], place: str | None
) -> tuple[str, str]:
    """A folder around the answer, and the skeleton's folder that it is a copy of."""

    skeletons = [path for path in given if not path.endswith("__init__.py")]

    def fit(pair: tuple[str, str]) -> tuple[int, ...]:
        theirs, ours = pair
        moved = (theirs + path.removeprefix(ours) for path in skeletons if path.startswith(ours))
        is_in_place = ours + answer.removeprefix(theirs) == place
        return is_in_place, sum(path in files for path in moved), -len(ours), -len(theirs)

    best = max(product(_folders_around(answer), _folders_around(place or "")), key=fit)
    if any(fit(best)[:2]) or not (given or place):
        return best
    return _folders_around(answer)[-1], _folders_around(place or "")[-1]


def _strays(
    submission: Submission, answer: str, placed: Mapping[str, File], given: Mapping[str, File]
) -> dict[str, str]:
    """By its place, each of the skeleton's files that lies elsewhere or has been renamed."""
    places = defaultdict(list)
    for path in given:
        places[plain_name(path)].append(path)
    settled = {file for path, file in placed.items() if path in given}
    nearest_last = sorted(submission.files, key=lambda p: len(posixpath.commonprefix([p, answer])))
    claims = [(place, path) for place, path in submission.stand_ins.items() if place in given]
    for path in nearest_last:
        match places.get(plain_name(path)):
            case [place] if not path.endswith("__init__.py"):
                claims.append((place, path))
    found = {}
    for place, path in claims:
        if (file := submission.files[path]) not in settled:
            is_free = place not in placed or _is_copy(placed[place], given[place])
            if is_free and not _is_copy(file, given[place]):
                found[place] = path
    return found


def _companions(
    submission: Submission, strays: Mapping[str, str], given: Mapping[str, File]
) -> dict[str, File]:
    """The student's own files beside a stray module go with it, since it may import them."""
    known = {"__init__.py", *map(plain_name, given)}
    moves = {(posixpath.dirname(p), posixpath.dirname(place)) for place, p in strays.items()}
    return {
        posixpath.join(new, posixpath.basename(path)): submission.files[path]
        for old, new in sorted(moves)
        for path in submission.code
        if posixpath.dirname(path) == old and plain_name(path) not in known
    }


def _is_copy(file: File, original: File) -> bool:
    with suppress(OSError):
        texts = (each.read(NOTEBOOK_BYTES).split() for each in (file, original))
        return next(texts) == next(texts)
    return False


def _folders_around(path: str) -> list[str]:
    """The outermost first, each with its closing slash."""
    return ["", *(path[: index + 1] for index, letter in enumerate(path) if letter == "/")]
