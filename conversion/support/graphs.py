"""Graph algorithms that do not recurse, so that no program is too long for them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import reduce
from itertools import chain

from conversion.support.generics import Self, TypeVar

_N = TypeVar("_N", bound=Hashable)
_X = TypeVar("_X")


def post_order(
    roots: Iterable[_N], successors: Callable[[_N], Iterable[_N]], seen: set[_N] | None = None
) -> list[_N]:
    """The nodes that `roots` reach and that are not yet `seen`, each after its successors."""
    order: list[_N] = []
    seen = set() if seen is None else seen
    path: list[_N] = []
    pending = [iter(roots)]
    while pending:
        for node in pending[-1]:
            if node not in seen:
                seen.add(node)
                path.append(node)
                pending.append(iter(successors(node)))
                break
        else:
            pending.pop()
            if path:
                order.append(path.pop())
    return order


def components(graph: dict[_N, list[_N]]) -> list[list[_N]]:
    """The strongly connected components, each after those that it reaches."""
    reverse: dict[_N, list[_N]] = {node: [] for node in graph}
    for node, targets in graph.items():
        for target in targets:
            reverse[target].append(node)
    seen: set[_N] = set()
    finished = post_order(reversed(graph), reverse.__getitem__)
    found = (post_order([node], graph.__getitem__, seen) for node in reversed(finished))
    return [component for component in found if component]


def fold_reachable(
    roots: Iterable[_N],
    expand: Callable[[_N], tuple[_X, Sequence[_N]]],
    join: Callable[[_X, _X], _X],
    known: dict[_N, _X],
) -> None:
    """Adds to `known`, for each node that `roots` reach, the join over all that the node reaches.

    `expand` gives a node's own value and its successors. Each node is expanded once.
    """
    expanded: dict[_N, tuple[_X, Sequence[_N]]] = {}

    def unknown_successors(node: _N) -> list[_N]:
        if node not in expanded:
            expanded[node] = expand(node)
        return [successor for successor in expanded[node][1] if successor not in known]

    nodes = post_order([root for root in roots if root not in known], unknown_successors)
    for component in components({node: unknown_successors(node) for node in nodes}):
        below = (known[n] for node in component for n in expanded[node][1] if n in known)
        total = reduce(join, chain((expanded[node][0] for node in component), below))
        known.update(dict.fromkeys(component, total))


def connected(links: Iterable[tuple[_N, _N]]) -> list[list[_N]]:
    """The groups of nodes that the links join."""
    neighbours: dict[_N, list[_N]] = {}
    for a, b in links:
        neighbours.setdefault(a, []).append(b)
        neighbours.setdefault(b, []).append(a)
    seen: set[_N] = set()
    groups = (post_order([node], neighbours.__getitem__, seen) for node in neighbours)
    return [group for group in groups if group]


class UnionFind:
    """A set that can become part of another. Subclasses add what their sets hold."""

    __slots__ = ("_parent",)

    def __init__(self) -> None:
        self._parent: Self | None = None

    def find(self) -> Self:
        """The set that this one has become part of, or itself."""
        if self._parent is None:
            return self
        root = node = self
        while root._parent is not None:
            root = root._parent
        while node._parent is not None:
            parent, node._parent = node._parent, root
            node = parent
        return root

    def absorb(self, other: Self) -> None:
        """Makes `other` part of this set. Neither may be part of any set yet."""
        other._parent = self
