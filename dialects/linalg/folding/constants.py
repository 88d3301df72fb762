"""Finding the constants of a program, and all that hold the same data.

A constant is an `arith.constant`, or the `to_tensor` of a constant `memref.global`.
"""

from collections.abc import Iterable, Sequence

from conversion import (
    Attribute,
    DenseResourceAttr,
    DictAttr,
    ElementsAttr,
    ElementsRelayout,
    Op,
    Rewriter,
    SymbolRefAttr,
    Symbols,
    TensorType,
    Value,
    file_of,
)
from dialects.arith.ops import ConstantOp
from dialects.bufferization.ops import ToTensorOp
from dialects.memref.ops import GetGlobalOp, GlobalOp

Holder = ConstantOp | GlobalOp
"""An op with the data of a constant."""


class Data:
    """What the file holds once, after bufferization: a blob, or equal inline elements."""

    def __init__(self, original: ElementsRelayout) -> None:
        self.original = original
        self.tensors: list[Value] = []
        """The constants that have it. For a blob, their shapes may differ."""
        self.is_pinned = False
        """Whether it stays in the file even if those are erased."""


class Constants:
    """Groups the constants under an op by their data, and adds and erases constants."""

    def __init__(self, root: Op, ops: Sequence[Op], rewriter: Rewriter) -> None:
        self._rewriter, self._symbols = rewriter, Symbols()
        self._gets: dict[GlobalOp, set[GetGlobalOp]] = {}
        self._new_globals: dict[tuple[GlobalOp, ElementsAttr], GlobalOp] = {}
        self._data: dict[object, Data] = {}
        self._holders: dict[Holder, Data] = {}
        sees_all_uses = root.parent is None
        for op in ops:
            if isinstance(op, ConstantOp):
                self._add(op, op.value, [op.result])
            elif isinstance(op, GetGlobalOp) and sees_all_uses:
                self._add_global(op)
        others = (op for op in ops if op not in self._holders and not isinstance(op, GetGlobalOp))
        self._named_symbols, self._blob_names = _names_in(op.attributes for op in others)
        self._blob_names.update(name for _, _, name in file_of(root).resources)
        self._pin(sees_all_uses)

    @property
    def data(self) -> Iterable[Data]:
        """Each distinct piece of data that can be rearranged."""
        return self._data.values()

    def _add(self, holder: Holder, contents: Attribute | None, tensors: list[Value]) -> None:
        original = ElementsRelayout.of(contents)
        if original is None or not all(map(_is_plain_tensor, tensors)):
            return
        key: object = original.elements
        if isinstance(key, DenseResourceAttr):
            key = key.resource, key.type.element
        data = self._holders[holder] = self._data.setdefault(key, Data(original))
        data.tensors += tensors

    def _add_global(self, get: GetGlobalOp) -> None:
        holder = self._symbols.lookup(get, get.global_name)
        if isinstance(holder, GlobalOp) and holder.constant and holder.type.layout is None:
            self._gets.setdefault(holder, set()).add(get)
            tensors = [user.results[0] for user in get.result.users if _reads_as_tensor(user)]
            self._add(holder, holder.initial_value, tensors)

    def _pin(self, sees_all_uses: bool) -> None:
        for holder, gets in self._gets.items():
            stays = self._is_referenced(holder) or not all(map(_is_only_tensor, gets))
            if stays and holder in self._holders:
                self._holders[holder].is_pinned = True
        first_named: dict[str, Data] = {}
        for data in self.data:
            if isinstance(elements := data.original.elements, DenseResourceAttr):
                name = elements.resource.name
                data.is_pinned |= not sees_all_uses or name in self._blob_names
                if (other := first_named.setdefault(name, data)) is not data:
                    data.is_pinned = other.is_pinned = True  # it is read as two element types
        self._blob_names.update(first_named)

    def _is_referenced(self, holder: GlobalOp) -> bool:
        return holder.is_public or holder.symbol in self._named_symbols

    def fresh_blob_name(self, data: Data) -> str:
        """A name for the relayout of a blob. The old one would promise the old order."""
        elements = data.original.elements
        if not isinstance(elements, DenseResourceAttr):
            return ""
        name = f"{elements.resource.name}_folded"
        while name in self._blob_names:
            name += "_"
        self._blob_names.add(name)
        return name

    def add_beside(self, constant: Value, contents: ElementsAttr) -> Value:
        """A constant of the same kind, which is visible wherever that one is."""
        op, rewriter = constant.owner, self._rewriter
        assert isinstance(op, ConstantOp | ToTensorOp)
        if isinstance(op, ConstantOp):
            return rewriter.at(op).insert(ConstantOp(contents)).result
        holder = self._global_like(self._global_of(op), contents)
        buffer = rewriter.at(op).insert(GetGlobalOp(holder.sym_name, holder.type)).result
        return rewriter.insert(op.create([buffer], [contents.type], op.attributes)).result

    def _global_like(self, old: GlobalOp, contents: ElementsAttr) -> GlobalOp:
        if (old, contents) not in self._new_globals:
            table, type_ = self._symbols.table(old), old.type.replace(shape=contents.type.shape)
            name = table.fresh_name(f"{old.sym_name}_folded")
            table[name] = new = GlobalOp(name, type_, contents, "private", True, old.alignment)
            self._new_globals[old, contents] = self._rewriter.at(old).insert(new)
        return self._new_globals[old, contents]

    def _global_of(self, op: ToTensorOp) -> GlobalOp:
        get = op.buffer.owner
        assert isinstance(get, GetGlobalOp)
        holder = self._symbols.lookup(get, get.global_name)
        assert isinstance(holder, GlobalOp)
        return holder

    def erase(self, constant: Op) -> None:
        """Erases an unused constant, and its global if nothing else needs that."""
        self._rewriter.erase_op(constant)
        if isinstance(constant, ToTensorOp) and not constant.buffer.users:
            holder, get = self._global_of(constant), constant.buffer.owner
            assert isinstance(get, GetGlobalOp)
            self._rewriter.erase_op(get)
            self._gets[holder].remove(get)
            if not self._gets[holder] and not self._is_referenced(holder):
                self._rewriter.erase_op(holder)


def _is_only_tensor(get: GetGlobalOp) -> bool:
    return bool(get.result.users) and all(map(_reads_as_tensor, get.result.users))


def _reads_as_tensor(op: Op) -> bool:
    return isinstance(op, ToTensorOp) and not op.writable and _is_plain_tensor(op.result)


def _is_plain_tensor(value: Value) -> bool:
    type_ = value.type
    return isinstance(type_, TensorType) and type_.encoding is None and type_.count is not None


def _names_in(attributes: Iterable[Attribute]) -> tuple[set[str], set[str]]:
    """The symbols and the blobs that the attributes name, at any depth."""
    symbols: set[str] = set()
    blobs: set[str] = set()
    seen: set[object] = set(attributes)
    pending: list[object] = list(seen)
    for item in pending:
        if isinstance(item, SymbolRefAttr):
            symbols.update((item.name, *item.nested))
        elif isinstance(item, DenseResourceAttr):
            blobs.add(item.resource.name)
        elif isinstance(item, tuple):
            pending += item
        elif isinstance(item, Attribute):
            for part in (item if isinstance(item, DictAttr) else item.field_values()).values():
                if isinstance(part, Attribute | tuple) and part not in seen:
                    seen.add(part)
                    pending.append(part)
    return symbols, blobs
