"""Finding the ops of a few classes, without asking each op what it is."""

from collections.abc import Iterable
from itertools import compress

from conversion.ir.core import Op
from conversion.passes.base import get_analysis
from conversion.support.generics import TypeVar

_Op = TypeVar("_Op", bound=Op)


class OpIndex:
    """A list of ops, and their classes."""

    def __init__(self, ops: Iterable[Op]) -> None:
        self._ops = list(ops)
        self._classes = list(map(type, self._ops))
        self.kinds = set(self._classes)

    def find(self, *kinds: type[_Op]) -> list[_Op]:
        """The ops that are of any of these classes, in order."""
        wanted = {kind for kind in self.kinds if issubclass(kind, kinds)}
        found = compress(self._ops, map(wanted.__contains__, self._classes)) if wanted else ()
        return list(found)  # type: ignore[arg-type]  # they are of those classes


def index_ops(root: Op) -> OpIndex:
    """The index of `root.walk()`. In a pipeline it is made again only after the IR has changed."""
    return get_analysis(_index, root)


def _index(root: Op) -> OpIndex:
    return OpIndex(get_analysis(Op.walk, root))
