"""Running a structured op, with the outcome of its sequential loop nest.

The loops that index every output are the *lanes*. No two lanes write one element, so the body runs
for all of them at once, on arrays, while the other loops step in order. Where that could be seen,
as when an output overlaps an input, the whole nest steps one iteration at a time.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from conversion import AffineDim, AffineMap, BufferLike, evaluate_affine
from conversion.interpret import (
    Array,
    Buffer,
    Data,
    ElementKey,
    Fault,
    FaultKind,
    Interpreter,
    Sizes,
    check_in_bounds,
)
from dialects.linalg.ops import IndexOp
from dialects.linalg.structured import StructuredOp


def _loops_in(map_: AffineMap) -> set[int]:
    leaves = (leaf for result in map_.results for leaf in result.leaves())
    return {leaf.position for leaf in leaves if isinstance(leaf, AffineDim)}


class LoopNest:
    """One execution of a structured op."""

    def __init__(self, op: StructuredOp, run: Interpreter) -> None:
        self.op, self.run, self.inputs = op, run, op.input_count
        self.maps, self.body = run.kept((LoopNest, op), lambda: (op.maps(), op.scalar_body()))
        self.operands = [
            run.buffer(value) if isinstance(value.type, BufferLike) else run.data(value)
            for value in op.operands
        ]
        self.extents = self._extents()
        found = (index for inner in self.body.entry for index in inner.find(IndexOp))
        # The body that a named op builds lies in no op.
        self.index_ops = [index for index in found if index.enclosing(StructuredOp) in (op, None)]

    def _extents(self) -> Sizes:
        extents: dict[int, int] = {}
        for map_, operand in zip(self.maps, self.operands, strict=True):
            for loop, size in zip(map_.positions, operand.shape, strict=False):
                if loop is not None and extents.setdefault(loop, size) != size:
                    problem = f"the operands give loop {loop} the sizes {extents[loop]} and {size}"
                    raise Fault(FaultKind.SHAPE, problem)
        return tuple(extents[loop] for loop in range(self.maps[0].dims))

    def results(self) -> list[Data]:
        """Runs the op, and returns the tensors among its outputs."""
        if 0 not in self.extents:
            steps = self._stepping_loops()
            if steps is None:
                self._run_in_order()
            else:
                self._run_lanes(steps)
        pairs = zip(self.op.outs, self.operands[self.inputs :], strict=True)
        return [output.read() for value, output in pairs if not isinstance(value.type, BufferLike)]

    def _stepping_loops(self) -> list[int] | None:
        """The loops that are not lanes; None if there can be no lanes."""
        written = self.maps[self.inputs :]
        loops = [loop for loop, extent in enumerate(self.extents) if extent > 1]
        steps = [loop for loop in loops if any(loop not in map_.positions for map_ in written)]
        if any(_loops_in(map_).intersection(steps) for map_ in written):
            return None
        return steps if self.run.is_lanewise(self.body) and self._is_independent(steps) else None

    def _is_independent(self, steps: list[int]) -> bool:
        """Whether no iteration reads what another writes, other than as its own accumulator."""
        outputs = [
            (position, operand)
            for position, operand in enumerate(self.operands)
            if position >= self.inputs and isinstance(operand, Buffer)
        ]
        used = (value for op in self.body.entry for value in op.operands)
        captured = [value for value in used if isinstance(value.type, BufferLike)]
        for position, output in outputs:
            if output.may_overlap_itself:
                return False
            if any(output.overlaps(self.run.buffer(value)) for value in captured):
                return False
            for other, operand in enumerate(self.operands):
                if other != position and isinstance(operand, Buffer) and output.overlaps(operand):
                    has_same_map = self.maps[other] is self.maps[position]
                    if steps or not (has_same_map and output.is_same_view(operand)):
                        return False
        return True

    def _key(self, position: int, point: Sequence[Array]) -> tuple[Array, ...]:
        """The element of an operand at a point, or at each point of a grid."""
        indices = [
            np.asarray(evaluate_affine(result, point)) for result in self.maps[position].results
        ]
        return check_in_bounds(self.operands[position].shape, indices)

    def _load(self, position: int, key: ElementKey) -> Data | None:
        is_used = self.body.entry.arguments[position].users
        return self.operands[position].read(key) if is_used else None

    def _iterate(self, point: Sequence[Array], elements: Sequence[Data | None]) -> list[Data]:
        for op in self.index_ops:
            self.run[op.result] = Data(point[op.dim])
        self.run.region(self.body, elements)
        return [self.run.data(value) for value in self.body.entry.terminator.operands]

    def _run_lanes(self, steps: list[int]) -> None:
        grid = np.indices(self.extents, sparse=True)
        keys = [self._key(position, grid) for position in range(len(self.operands))]
        loaded = [self._load(position, key) for position, key in enumerate(keys)]
        inputs = loaded[: self.inputs]
        totals: Sequence[Data | None] = loaded[self.inputs :]
        if steps:
            inputs = [data and data.broadcast(self.extents) for data in inputs]
        window, point = [slice(None)] * len(grid), list(grid)
        for step in product(*(range(self.extents[loop]) for loop in steps)):
            for loop, count in zip(steps, step, strict=True):
                window[loop], point[loop] = slice(count, count + 1), np.asarray(count)
            elements = [data and data.read(tuple(window)) for data in inputs] if steps else inputs
            totals = self._iterate(point, [*elements, *totals])
        lanes = tuple(1 if loop in steps else extent for loop, extent in enumerate(self.extents))
        for position, total in enumerate(totals, self.inputs):
            assert total is not None
            key = keys[position]
            shape = np.broadcast_shapes(*map(np.shape, key))
            self._store(position, key, total.broadcast(lanes).reshaped(shape))

    def _run_in_order(self) -> None:
        outputs = [
            self.run.buffer(value)
            if isinstance(value.type, BufferLike)
            else self.run.scratch(value, self.op)
            for value in self.op.outs
        ]
        self.operands[self.inputs :] = outputs
        for counts in np.ndindex(self.extents):
            point = [np.asarray(count) for count in counts]
            keys = [self._key(position, point) for position in range(len(self.operands))]
            totals = self._iterate(point, list(map(self._load, range(len(keys)), keys)))
            for output, key, total in zip(outputs, keys[self.inputs :], totals, strict=True):
                output.write(key, total)
        for position, value in enumerate(self.op.outs, self.inputs):
            if not isinstance(value.type, BufferLike):
                self._store(position, (), self.operands[position].read())

    def _store(self, position: int, key: ElementKey, part: Data) -> None:
        if tensor := self.run.updated(self.op.operands[position], key, part):
            self.operands[position] = tensor
