"""`conversion-opt`: the command line."""

from typing import TYPE_CHECKING

from conversion.cli.process import run
from conversion.lazy import lazy_exports

__all__ = ["main", "run"]

if TYPE_CHECKING:
    from conversion.cli.command import main
else:
    __getattr__ = lazy_exports(__name__, ".command")
