"""Names for values and blocks, chosen as mlir-opt chooses them."""

from collections.abc import Sequence

from conversion.ir.core import Block, Op, Region, Value


class ValueNames:
    """Names everything inside an op, a block or a region. Sibling regions reuse each other's names.

    With `towards`, the regions of ops beside it and beside its ancestors are left out.
    """

    def __init__(self, root: Op | Block | Region, hinted: bool, towards: Op | None = None) -> None:
        self.values: dict[Value, str] = {}
        self.blocks: dict[Block, str] = {}
        self._hinted = hinted
        self._highest = 0
        self._taken: set[str] = set()
        self._path = set(towards.ancestors()) if towards else set()
        if isinstance(root, Op):
            self._name_ops([root], (0, 0, 0), [])
        elif blocks := [root] if isinstance(root, Block) else root.blocks:
            self._name_blocks(blocks, (), (0, 0, 0))

    def add_regions(self, op: Op) -> None:
        """Names the regions of an op that is not in the IR, apart from every other name."""
        self._name_regions(op, (self._highest, self._highest, 0))

    def _name_regions(self, op: Op, counters: tuple[int, int, int]) -> None:
        for region in op.regions:
            if region.blocks:
                hints = op.argument_hints(region) if self._hinted else ()
                self._name_blocks(region.blocks, hints, counters)

    def _name_blocks(
        self, blocks: list[Block], hints: Sequence[str], counters: tuple[int, int, int]
    ) -> None:
        number, argument, conflict = counters
        ops: list[Block | Op] = []
        for index, block in enumerate(blocks):
            self.blocks[block] = f"^bb{index}"
            ops.append(block)
            op = block.first
            while op is not None:
                if op.results or op.regions:
                    ops.append(op)
                op = op.next
        entry = ops.pop(0)
        assert isinstance(entry, Block)
        taken: list[str] = []
        for index, value in enumerate(entry.arguments):
            if hints:
                self.values[value], conflict = self._unique(hints[index], conflict, taken)
            else:
                self.values[value], argument = f"%arg{argument}", argument + 1
        self._name_ops(ops, (number, argument, conflict), taken)

    def _name_ops(
        self, items: list[Block | Op], counters: tuple[int, int, int], taken: list[str]
    ) -> None:
        number, argument, conflict = counters
        values, hinted = self.values, self._hinted
        nested: list[Op] = []
        for item in items:
            if isinstance(item, Block):
                for value in item.arguments:
                    values[value], number = f"%{number}", number + 1
                continue
            if item.regions:
                nested.append(item)
            results = item.results
            if not results:
                continue
            if hinted and (hint := item.name_hint):
                name, conflict = self._unique(hint, conflict, taken)
            else:
                name, number = f"%{number}", number + 1
            if len(results) == 1:
                values[results[0]] = name
            else:
                values.update((value, f"{name}#{value.index}") for value in results)
        self._highest = max(self._highest, number, argument)
        for op in (self._path and self._path.intersection(nested)) or nested:
            self._name_regions(op, (number, argument, conflict))
        self._taken.difference_update(taken)

    def _unique(self, hint: str, conflict: int, taken: list[str]) -> tuple[str, int]:
        name = f"%{hint}"
        while name in self._taken:
            name, conflict = f"%{hint}_{conflict}", conflict + 1
        self._taken.add(name)
        taken.append(name)
        return name, conflict
