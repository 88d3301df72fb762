"""Chooses one layout for the data of each constant, and folds the relayouts that give it.

The tensors that derive from a constant by reshapes and relayouts form a tree. The data can leave
the file in favour of another layout if every path from a root to a real use passes a relayout that
gives this layout. The deepest such layout is chosen, so the file holds the data once, as before.
If there is none, only the relayouts that change nothing are folded, which for a splat is all.

A result that needs a buffer of its own is copied from the new constant into the old destination.
The program then bufferizes as it did, with a contiguous copy in place of the relayout.
"""

from collections.abc import Sequence
from math import prod

from conversion import (
    ElementsAttr,
    ElementsRelayout,
    Op,
    Rewriter,
    TensorType,
    Value,
    constant_int,
    expect,
    get_analysis,
    transaction,
)
from dialects.arith.ops import ConstantOp
from dialects.linalg.folding import RESHAPES
from dialects.linalg.folding.constants import Constants, Data
from dialects.linalg.folding.steps import Contents, contents_after
from dialects.linalg.folding.uses import ReadOnlyUses, is_scratch
from dialects.linalg.ops import CopyOp
from dialects.tensor import ops as tensor

Layouts = dict[ElementsRelayout, None]
"""An ordered set, with the deepest first."""


class _Node:
    """A constant, or a tensor that derives from one."""

    def __init__(self, value: Value, contents: Contents, parent: "_Node | None" = None) -> None:
        assert isinstance(value.owner, Op)
        self.op, self.value, self.contents, self.parent = value.owner, value, contents, parent
        self.constant: Value = parent.constant if parent else value
        self.is_relayout = parent is not None and not isinstance(self.op, RESHAPES)
        self.has_real_use = False
        """Whether its elements are needed by anything but its children."""
        self.needs_buffer = False
        self.keeps_dest = False
        """Whether the write to its destination may matter even if nothing uses the result."""


def fold_all(root: Op) -> None:
    """Folds the relayouts of all constants in `root`."""
    ops = get_analysis(Op.walk, root)
    with transaction():
        rewriter, uses = Rewriter(), ReadOnlyUses()
        constants = Constants(root, ops, rewriter)
        for data in constants.data:
            nodes = _derived(data, uses)
            if any(node.is_relayout for node in nodes):
                _Folder(data, constants, rewriter).fold(nodes)


def _derived(data: Data, uses: ReadOnlyUses) -> list[_Node]:
    """The trees of all constants with the data, parents first."""
    nodes = [_Node(value, Contents(data.original, _shape_of(value))) for value in data.tensors]
    for node in nodes:
        for user in () if node.keeps_dest else node.value.users:
            if child := _child(node, user, uses):
                nodes.append(child)
            elif _size_asked(user, node) is None:
                node.has_real_use = True
    return nodes


def _child(parent: _Node, user: Op, uses: ReadOnlyUses) -> _Node | None:
    old = parent.contents
    new = contents_after(user, old) if user.operands[0] is parent.value else None
    if new is None:
        return None
    node = _Node(user.results[0], new, parent)
    if node.is_relayout:
        dest = user.operands[1]
        node.has_real_use = node.keeps_dest = dest is not parent.value and not is_scratch(dest)
        node.needs_buffer = node.keeps_dest or not uses.allows_constant(node.value)
        if node.needs_buffer and new.relayout is old.relayout and _is_as_cheap_as_copy(node, old):
            return None
    return node


def _is_as_cheap_as_copy(node: _Node, source: Contents) -> bool:
    """For an op that moves no element: it is a copy already, or a broadcast, which reads less."""
    is_copy = isinstance(node.op, CopyOp) or not source.relayout.is_splat
    return is_copy or prod(node.contents.shape) > prod(source.shape)


def _size_asked(op: Op, node: _Node) -> int | None:
    """The result of `op`, if it is a `tensor.dim` of a known dimension of the node."""
    index = constant_int(op.index) if isinstance(op, tensor.DimOp) else None
    shape = node.contents.shape
    return shape[index] if index is not None and 0 <= index < len(shape) else None


def _common_layout(nodes: Sequence[_Node]) -> ElementsRelayout | None:
    """The deepest layout that a relayout gives on every path to a real use."""
    below: dict[_Node | None, Layouts] = {}
    for node in reversed(nodes):
        layouts = {} if node.has_real_use else below.get(node)
        if layouts is None:
            continue  # it is dead
        if node.is_relayout:
            layouts.setdefault(node.contents.relayout)
        if (others := below.get(node.parent)) is not None:
            few, many = sorted((layouts, others), key=len)
            layouts = {layout: None for layout in few if layout in many}
        below[node.parent] = layouts
    return next(iter(below.get(None, ())), None)


class _Folder:
    """Rewrites the trees of one piece of data."""

    def __init__(self, data: Data, constants: Constants, rewriter: Rewriter) -> None:
        self.data, self.constants, self.rewriter = data, constants, rewriter
        self._contents: ElementsAttr | None = None
        """The data in its new layout. If there is none, the original constants stay."""
        self._added: dict[tuple[Value, ElementsAttr], Value] = {}

    def fold(self, nodes: Sequence[_Node]) -> None:
        layout = self._choose_layout(nodes)
        for node in reversed(nodes):
            if not node.keeps_dest and self._is_only_measured(node):
                self._erase(node)
            elif node.is_relayout and node.contents.relayout is layout:
                self._replace(node)

    def _choose_layout(self, nodes: Sequence[_Node]) -> ElementsRelayout:
        """Also computes the data in that layout, shaped as the last relayout that gives it."""
        layout = None if self.data.is_pinned else _common_layout(nodes)
        if layout is not None and not layout.is_splat:
            found = (n.contents for n in reversed(nodes) if n.is_relayout)
            shape = next(contents.shape for contents in found if contents.relayout is layout)
            self._contents = layout.attribute(shape, self.constants.fresh_blob_name(self.data))
        return layout if layout and self._contents else self.data.original

    def _is_only_measured(self, node: _Node) -> bool:
        return all(_size_asked(user, node) is not None for user in node.value.users)

    def _erase(self, node: _Node) -> None:
        rewriter = self.rewriter
        for dim in list(node.value.users):
            if dim.results[0].users:
                rewriter.at(dim).replace_op(dim, ConstantOp.of(_size_asked(dim, node) or 0))
            else:
                rewriter.erase_op(dim)
        if node.parent is None:
            self.constants.erase(node.op)
            return
        rewriter.erase_op(node.op)
        dest = node.op.operands[1].owner if node.is_relayout else None
        if isinstance(dest, tensor.EmptyOp) and not dest.result.users:
            rewriter.erase_op(dest)

    def _replace(self, node: _Node) -> None:
        source, dest = (expect(operand, TensorType) for operand in node.op.operands[:2])
        constant = expect(self._constant_for(node), TensorType)
        rewriter, type_ = self.rewriter.at(node.op), dest.type
        new = _reshape(constant, node.contents.shape, rewriter)
        if node.needs_buffer:
            if dest is source:  # which is about to be erased
                dest = rewriter.insert(tensor.EmptyOp(new.type)).result
            (new,) = rewriter.insert(CopyOp([new], [dest], tensors=[dest.type])).tensors
        cast = new if new.type is type_ else rewriter.insert(tensor.CastOp(new, type_)).result
        rewriter.replace_all_uses(node.value, cast)
        self._erase(node)

    def _constant_for(self, node: _Node) -> Value:
        """A constant with the node's elements, perhaps in another shape."""
        relayout, shape = node.contents
        contents = relayout.attribute(shape) if relayout.is_splat else self._contents
        if contents is None:
            return node.constant
        key = node.constant, contents
        if key not in self._added:
            self._added[key] = self.constants.add_beside(*key)
        return self._added[key]


def _shape_of(constant: Value) -> tuple[int, ...]:
    return tuple(size or 0 for size in expect(constant, TensorType).type.shape)


def _reshape(
    value: Value[TensorType], shape: tuple[int, ...], rewriter: Rewriter
) -> Value[TensorType]:
    """Collapses all dimensions into one, or a single element into none, and expands that."""
    old, new = value.type, value.type.replace(shape=shape)
    if old is new:
        return value
    flat = old.replace(shape=(old.count,) if old.count != 1 else ())
    if old is not flat:
        groups = (tuple(range(old.rank)),) * flat.rank
        value = rewriter.insert(tensor.CollapseShapeOp(value, groups, flat)).result
    if new is not flat:
        groups = (tuple(range(new.rank)),) * flat.rank
        value = rewriter.insert(tensor.ExpandShapeOp(value, groups, (), shape, new)).result
    return value
