"""Find the packages that a problem's `requires` names, by either of the names that they have."""

from importlib import metadata
from importlib.util import find_spec


def is_installed(name: str) -> bool:
    """Say whether a package of this name is installed, or a module of this name can be imported."""
    return _version(name) is not None or (name.isidentifier() and find_spec(name) is not None)


def requirement(name: str) -> str:
    """Return a line of requirements.txt that installs the package, in its installed version.

    A module's name, such as sklearn, becomes that of its package, scikit-learn.
    """
    if _version(name) is None:
        name = metadata.packages_distributions().get(name, [name])[0]
    version = _version(name)
    # A build suffix, such as +cpu, is not in the public index.
    return f"{name}=={version.partition('+')[0]}" if version else name


def _version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None
