"""Students' work on the assignments of docs/example-pack."""

import csv
import io

from support import ROOT

PACK = ROOT / "docs/example-pack"
PLACES = {
    "standardize": "tinynet/features.py",
    "class-scores": "tinynet/layers.py",
    "classifier-loss": "tinynet/models/classifier.py",
}
FEATURES, LAYERS, LOSS = ((PACK / f"solutions/{s}/reference.py").read_text() for s in PLACES)
SKELETON = {
    path.relative_to(PACK / "skeletons/classifier").as_posix(): path.read_text()
    for path in (PACK / "skeletons/classifier").rglob("*.*")
    if path.suffix in (".py", ".csv")
}
SOLVED = SKELETON | dict(zip(PLACES.values(), (FEATURES, LAYERS, LOSS), strict=True))
SUMMED = SOLVED | {PLACES["classifier-loss"]: LOSS.replace(".mean()", ".sum()")}
UNSCALED = FEATURES.replace("/ deviation", "/ deviation**2")
SKELETON_OF_RINGS = (PACK / "skeletons/rings/model.py").read_text()
RINGS = {
    "model.py": SKELETON_OF_RINGS.replace(
        "nn.Linear(2, 3)", "nn.Sequential(nn.Linear(2, 24), nn.ReLU(), nn.Linear(24, 3))"
    ),
    "model.pth": (PACK / "solutions/rings/files/model.pth").read_bytes(),
}


def table(path):
    return list(csv.reader(io.StringIO(path.read_text("utf-8"))))


def totals(folder):
    return {row[0]: row[-1] for row in table(folder / "out/grades.csv")[1:]}
