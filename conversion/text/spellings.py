"""How older LLVM releases spelled ops."""

from collections.abc import Sequence

from conversion.ir.builtin import ModuleOp
from conversion.ir.core import Op


def older_forms(name: str) -> Sequence[type[Op]]:
    """The classes that read `name` as older releases wrote it, newest first."""
    return ()


def upgrade(module: ModuleOp) -> None:
    """Replaces the older forms in a module that was just read."""


def respelled(root: Op, release: int) -> Op:
    """`root`, or a copy of it in the forms of `release`."""
    return root
