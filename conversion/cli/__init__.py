"""`conversion-opt`: the command line."""

from conversion.cli.command import main, run

__all__ = ["main", "run"]
