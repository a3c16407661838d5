"""The names under which torch, NumPy and SciPy offer one operation."""

from dataclasses import dataclass
from itertools import product

# Loops that a library runs on the learner's behalf.
LOOPS = (
    "functools.reduce",
    "numpy.apply_along_axis",
    "numpy.frompyfunc",
    "numpy.vectorize",
    "torch._C.TensorBase.apply_",
    "torch._C.TensorBase.map_",
)
OPERATORS = "torch.ops"

_LIBRARIES = ("torch", "numpy", "scipy")
_METHODS = ("torch.Tensor", "torch._C.TensorBase", "numpy.ndarray")
_HOMES = (
    *_METHODS,
    OPERATORS,
    *(f"torch{each}" for each in ("", ".nn", ".nn.functional", ".nn.utils", ".optim")),
    *(f"torch.{each}" for each in ("special", "linalg", "fft")),
    *(f"torch._C.{each}" for each in ("_nn", "_special", "_linalg", "_VariableFunctionsClass")),
    *(f"numpy{each}" for each in ("", ".linalg", ".fft", ".random")),
    *(f"numpy.random.{each}" for each in ("Generator", "RandomState")),
    *(f"scipy.{each}" for each in ("special", "linalg", "fft", "signal", "spatial.distance")),
)
_PREFIXES = ("", "native", "special", "linalg", "safe", "fused")
_SUFFIXES = ("", "loss", "withindices")
_SYNONYMS = [
    line.split()
    for line in (
        "abs absolute",
        "batchnorm batchnorm1d batchnorm2d batchnorm3d",
        "binarycrossentropy bce",
        "binarycrossentropywithlogits bcewithlogits",
        "cat concat concatenate",
        "clamp clip",
        "div divide truedivide",
        "instancenorm instancenorm1d instancenorm2d instancenorm3d",
        "inv inverse",
        "logsigmoid logexpit",
        "matmul mm bmm",
        "mul multiply",
        "multiheadattention multiheadattentionforward",
        "neg negative",
        "outer ger",
        "pow power",
        "sigmoid expit",
        "softmax softmax2d",
        "sub subtract",
        *(f"a{name} arc{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")),
    )
]
_OTHER_AS_METHOD = {"unfold"}  # the method and the function of this name do different things


@dataclass(frozen=True)
class Ban:
    homes: tuple[str, ...]  # modules and classes
    spellings: frozenset[str]  # each as `flat` gives it

    @classmethod
    def exactly(cls, name: str) -> "Ban":
        home, _, last = name.rpartition(".")
        return cls((home or "builtins",), frozenset([flat(last)]))

    @classmethod
    def with_aliases(cls, name: str) -> "Ban":
        home, _, last = name.rpartition(".")
        if name.partition(".")[0] not in _LIBRARIES:
            return cls.exactly(name)
        stems, homes = _stems(last), _HOMES
        if stems[0] in _OTHER_AS_METHOD:
            homes = tuple(each for each in homes if (each in _METHODS) == (home in _METHODS))
        spellings = map("".join, product(_PREFIXES, stems, _SUFFIXES))
        return cls(tuple(dict.fromkeys((home, *homes))), frozenset(spellings))


def flat(name: str) -> str:
    return name.replace("_", "").lower()


def is_matmul(name: str) -> bool:
    return "matmul" in Ban.with_aliases(name).spellings


def _stems(name: str) -> list[str]:
    stem = flat(name)
    for prefix in _PREFIXES:
        stem = stem.removeprefix(prefix)
    for suffix in _SUFFIXES:
        stem = stem.removesuffix(suffix)
    return next((group for group in _SYNONYMS if stem in group), [stem])
