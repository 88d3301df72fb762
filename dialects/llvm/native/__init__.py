"""Compiles a module for this processor with llvmlite, and runs it. Needs the extra `[jit]`."""

from importlib.util import find_spec

from conversion import IRError


class MissingJIT(IRError, ImportError):
    """A package that native code needs is not installed."""


for _package in "llvmlite", "numpy", "ml_dtypes":
    if find_spec(_package) is None:
        raise MissingJIT(
            f"running native code needs the package '{_package}'",
            help="install the extra [jit]: pip install 'dialect-conversion[jit]'",
        )
