"""Lists the names under which torch, NumPy and SciPy provide one operation.

A *namespace* is a module or a class that may hold the operation. A *spelling* is a name within one,
in lower case and without underscores, so that `log_softmax_` and `LogSoftmax` are the same.
"""

from dataclasses import dataclass
from itertools import product

# Library functions that run a loop on the learner's behalf.
LOOPS = (
    "functools.reduce",
    "numpy.apply_along_axis",
    "numpy.frompyfunc",
    "numpy.vectorize",
    "torch._C.TensorBase.apply_",
    "torch._C.TensorBase.map_",
)
OPERATORS = "torch.ops"  # This namespace makes its members on demand, so it is guarded differently.

_LIBRARIES = ("torch", "numpy", "scipy")
_ARRAY_CLASSES = ("torch.Tensor", "torch._C.TensorBase", "numpy.ndarray")
_NAMESPACES = (
    *_ARRAY_CLASSES,
    OPERATORS,
    *(f"torch{each}" for each in ("", ".nn", ".nn.functional", ".nn.utils", ".optim")),
    *(f"torch.{each}" for each in ("special", "linalg", "fft")),
    *(f"torch._C.{each}" for each in ("_nn", "_special", "_linalg", "_VariableFunctionsClass")),
    *(f"numpy{each}" for each in ("", ".linalg", ".fft", ".random")),
    *(f"numpy.random.{each}" for each in ("Generator", "RandomState")),
    *(f"scipy.{each}" for each in ("special", "linalg", "fft", "signal", "spatial.distance")),
)
# The libraries add these to an operation's name, as in `native_layer_norm` and `BCELoss`.
_PREFIXES = ("", "native", "special", "linalg", "safe", "fused")
_SUFFIXES = ("", "loss", "withindices")
# Each line lists the spellings of one operation.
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
        "interpolate upsample upsamplingbilinear2d upsamplingnearest2d",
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
# The method and the function of such a name do different things, so a ban covers only one of them.
_DIFFERENT_AS_METHOD = {"unfold"}


@dataclass(frozen=True)
class Ban:
    """Forbids each of these spellings in each of these namespaces."""

    namespaces: tuple[str, ...]
    spellings: frozenset[str]

    @classmethod
    def exactly(cls, name: str) -> "Ban":
        """Return a ban on this name in its own namespace only. A bare name is a built-in."""
        namespace, _, last = name.rpartition(".")
        return cls((namespace or "builtins",), frozenset([normalise(last)]))

    @classmethod
    def with_aliases(cls, name: str) -> "Ban":
        """Return a ban on every name of this operation, if it is torch's, NumPy's or SciPy's."""
        namespace, _, last = name.rpartition(".")
        if name.partition(".")[0] not in _LIBRARIES:
            return cls.exactly(name)
        stems, namespaces = _stems(last), _NAMESPACES
        if stems[0] in _DIFFERENT_AS_METHOD:
            is_method = namespace in _ARRAY_CLASSES
            namespaces = tuple(each for each in namespaces if (each in _ARRAY_CLASSES) == is_method)
        spellings = map("".join, product(_PREFIXES, stems, _SUFFIXES))
        return cls(tuple(dict.fromkeys((namespace, *namespaces))), frozenset(spellings))


def normalise(name: str) -> str:
    """Return the spelling of a name."""
    return name.replace("_", "").lower()


def is_matmul(name: str) -> bool:
    """Say whether a ban on this name covers matrix multiplication, and so the operator `@`."""
    return "matmul" in Ban.with_aliases(name).spellings


def _stems(name: str) -> list[str]:
    """Return the spelling of a name without its prefixes and suffixes, and that of each synonym."""
    stem = normalise(name)
    for prefix in _PREFIXES:
        stem = stem.removeprefix(prefix)
    for suffix in _SUFFIXES:
        stem = stem.removesuffix(suffix)
    return next((group for group in _SYNONYMS if stem in group), [stem])
