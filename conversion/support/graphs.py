"""Graph algorithms that do not recurse, so that no program is too long for them."""

from collections.abc import Callable, Hashable, Iterable

from conversion.support.generics import Generic, TypeVar

_N = TypeVar("_N", bound=Hashable)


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


class UnionFind(Generic[_N]):
    """Disjoint sets. A node that was never joined is a set of its own."""

    def __init__(self) -> None:
        self._parents: dict[_N, _N] = {}

    def find(self, node: _N) -> _N:
        """The node that stands for the set of `node`."""
        parents, root = self._parents, node
        while root in parents:
            root = parents[root]
        while node is not root:
            parents[node], node = root, parents[node]
        return root

    def join(self, a: _N, b: _N) -> None:
        """Merges two sets."""
        a, b = self.find(a), self.find(b)
        if a is not b:
            self._parents[b] = a
