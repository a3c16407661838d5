"""Lay a person's files over a problem's skeleton, by their names, however they were zipped.

Throughout, `given` is the skeleton's files, and a *place* is a path in the child's folder.
docs/several-files.md gives the rules.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product

from grader.loader.setup import Workspace
from grader.model.submission import DATA_BYTES, NOTEBOOK_BYTES, File, Submission, is_code
from grader.pack.problem import Problem

# What a browser, a file manager or a course platform adds to the name of a second copy.
_COPY = re.compile(r"( ?\((upload )?\d+\)|-\d{1,2}|( -)? copy( \d+)?)+(?=\.\w+$)")
# The total size of one person's files that are laid out. It bounds the disk space and the time that
# writing them takes. Code cannot open the files that do not fit.
_MOST_BYTES = 4 * DATA_BYTES
# The child is told the names of this many files that did not fit, so that an error can say why one
# is missing. The limit keeps the request small.
_MOST_LEFT_OUT_NAMED = 100


def plain_name(path: str) -> str:
    """Return a file's name in lower case, without its folders or a suffix such as " (1)"."""
    return _COPY.sub("", posixpath.basename(path).casefold())


def lay_out(problem: Problem, submission: Submission) -> Workspace | None:
    """Return the files for the child's folder: the skeleton's, with the submission's over them.

    Return None if no answer has been chosen, or for a lone file whose problem has neither a
    skeleton nor a module, since that has nothing to import or open.
    """
    skeleton, answer = problem.skeleton, submission.answer
    if answer is None or (submission.is_lone and not skeleton and not problem.place):
        return None
    given = problem.handed_out
    their_folder, our_folder = _matching_folders(submission.files, answer, given, problem.place)
    own = {
        our_folder + path.removeprefix(their_folder): file
        for path, file in submission.files.items()
        if path.startswith(their_folder) and path
    }
    misplaced = _misplaced_files(submission, answer, own, given)
    own = _neighbours_of(submission, misplaced, given) | own
    own |= {place: submission.files[path] for place, path in misplaced.items()}
    place = problem.place or our_folder + answer.removeprefix(their_folder) or "submission.py"
    # Another of the student's files may lie at the answer's place, and the answer may import it.
    is_beside = own.get(place, submission.files[answer]) is not submission.files[answer]
    kept = {path: file for path, file in own.items() if not (skeleton and skeleton.protects(path))}
    kept |= {name: file for name, file in uploads(problem, submission, own).items() if file}
    left_out = _too_large(kept)
    files = {place: submission.files[answer], **given}
    files |= {path: file for path, file in kept.items() if path not in left_out}
    return Workspace(
        files,
        place,
        is_script=not skeleton and not problem.place,
        is_beside=is_beside,
        # The student may have run the code from outside its folder, or have renamed the package.
        renamed={posixpath.basename(their_folder[:-1]): our_folder[:-1]} if their_folder else {},
        left_out={
            posixpath.basename(p): left_out[p] for p in list(left_out)[-_MOST_LEFT_OUT_NAMED:]
        },
    )


def uploads(
    problem: Problem, submission: Submission, placed: Mapping[str, File] | None = None
) -> dict[str, File | None]:
    """Return the student's file for each place in the problem's `uploads`, or None if it has none.

    A file of the right name counts wherever it lies. Of several, one in the right place wins, and
    then the nearest to the answer.

    placed: the student's files that have a place so far, by that place.
    """

    def fit(place: str, path: str) -> tuple[int, ...]:
        is_exact = posixpath.basename(path) == posixpath.basename(place)
        return is_exact, len(posixpath.commonprefix([path, submission.answer or ""]))

    found = {}
    for place in problem.uploads:
        paths = [path for path in submission.files if plain_name(path) == plain_name(place)]
        best = submission.files[max(paths, key=partial(fit, place))] if paths else None
        found[place] = (placed or {}).get(place, best)
    return found


def with_handed_out_answer(problem: Problem, submission: Submission) -> Submission:
    """Add the skeleton's own module, if the problem has uploads and the student left it out.

    Where all the work is in training, a checkpoint alone is a whole answer.
    """
    place = problem.place
    if not problem.uploads or place not in problem.handed_out or submission.refusal:
        return submission
    if submission.is_lone and plain_name(submission.answer or "") in map(
        plain_name, problem.uploads
    ):
        submission = Submission(submission.files)
    if submission.is_lone or plain_name(place) in map(plain_name, submission.files):
        return submission
    return replace(submission, files={**submission.files, place: problem.handed_out[place]})


def _too_large(files: Mapping[str, File]) -> dict[str, str]:
    """Return the files that do not fit, with the limit. Code goes in first, then the smallest."""
    left_out, bytes_left = {}, _MOST_BYTES
    for path in sorted(files, key=lambda path: (not is_code(path), files[path].size)):
        if files[path].size > DATA_BYTES:
            left_out[path] = f"it is over the limit of {DATA_BYTES >> 20} MiB"
        elif files[path].size > bytes_left:
            left_out[path] = f"the files are over the limit of {_MOST_BYTES >> 20} MiB in all"
        else:
            bytes_left -= files[path].size
    return left_out


def _matching_folders(
    files: Mapping[str, File], answer: str, given: Mapping[str, File], place: str | None
) -> tuple[str, str]:
    """Return a folder around the answer, and the skeleton's folder that it is a copy of.

    The best pair puts the answer at its place, then matches the most files of the skeleton, and
    then has the shortest paths. If nothing matches, the answer's own folder is paired with that of
    its place. Each folder is "" or ends with a slash.
    """

    skeleton_paths = [path for path in given if not path.endswith("__init__.py")]

    def fit(pair: tuple[str, str]) -> tuple[int, ...]:
        their_folder, our_folder = pair
        moved = (
            their_folder + path.removeprefix(our_folder)
            for path in skeleton_paths
            if path.startswith(our_folder)
        )
        is_in_place = our_folder + answer.removeprefix(their_folder) == place
        return (
            is_in_place,
            sum(path in files for path in moved),
            -len(our_folder),
            -len(their_folder),
        )

    best = max(product(_folders_around(answer), _folders_around(place or "")), key=fit)
    is_in_place, files_matched, *_ = fit(best)
    if is_in_place or files_matched or not (given or place):
        return best
    return _folders_around(answer)[-1], _folders_around(place or "")[-1]


def _misplaced_files(
    submission: Submission, answer: str, placed: Mapping[str, File], given: Mapping[str, File]
) -> dict[str, str]:
    """Find the student's versions of skeleton files that lie elsewhere or have been renamed.

    Return each one's path in the submission, by its place in the skeleton. It takes that place only
    if it differs from the skeleton's file, and the student has no changed copy there already. Of
    several files of one name, the nearest to the answer wins.

    placed: the student's files that have a place so far, by that place.
    """
    places = defaultdict(list)
    for path in given:
        places[plain_name(path)].append(path)
    settled = {file for path, file in placed.items() if path in given}
    nearest_last = sorted(submission.files, key=lambda p: len(posixpath.commonprefix([p, answer])))
    claims = [(place, path) for place, path in submission.renamed_modules.items() if place in given]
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


def _neighbours_of(
    submission: Submission, misplaced: Mapping[str, str], given: Mapping[str, File]
) -> dict[str, File]:
    """Return the student's own code that lies beside a misplaced file, by its new place.

    It moves along with that file, which may import it.
    """
    known = {"__init__.py", *map(plain_name, given)}
    moves = {
        (posixpath.dirname(path), posixpath.dirname(place)) for place, path in misplaced.items()
    }
    return {
        posixpath.join(new, posixpath.basename(path)): submission.files[path]
        for old, new in sorted(moves)
        for path in submission.code
        if posixpath.dirname(path) == old and plain_name(path) not in known
    }


def _is_copy(file: File, original: File) -> bool:
    """Say whether two files are the same, but for white space in any that is not very large."""
    with suppress(OSError):
        one, other = file.read(DATA_BYTES), original.read(DATA_BYTES)
        is_small = max(len(one), len(other)) <= NOTEBOOK_BYTES
        return one == other or (is_small and one.split() == other.split())
    return False


def _folders_around(path: str) -> list[str]:
    """Return the folders that hold a path, outermost first: "", "a/" and "a/b/" for "a/b/c.py"."""
    return ["", *(path[: index + 1] for index, letter in enumerate(path) if letter == "/")]
