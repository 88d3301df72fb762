"""Every way to edit the IR, each of which can be undone."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from conversion.ir.base import Attribute, Type
from conversion.ir.builder import Builder, not_an_op
from conversion.ir.core import Block, Op, Region, Value
from conversion.ir.core.blocks import set_regions_erased
from conversion.ir.core.values import as_values
from conversion.ir.declaration import SEGMENTS, flatten_groups, segment_sizes
from conversion.ir.diagnostics import describe, pluralize
from conversion.ir.origins import NOWHERE
from conversion.rewrite.journal import current_journal, undo_erase, undo_insert, undo_modify
from conversion.support.generics import Self, TypeVar, mypyc_attr

_Op = TypeVar("_Op", bound=Op)


@mypyc_attr(allow_interpreted_subclasses=True)
class Rewriter(Builder):
    """A builder that also changes and removes IR. It joins the transaction that is open."""

    def __init__(self) -> None:
        super().__init__()
        self.journal = current_journal()
        self.touched: list[Op] = []
        """The ops that were inserted or modified, for a driver to visit."""

    def at(self, op: Op) -> Self:
        """Makes new ops go before `op`, and have its origin."""
        self.block, self.anchor, self.origin = op.parent, op, op.origin
        return self

    def _insertion_block(self) -> Block:
        """An anchor that was moved, as by `split_block`, takes the insertion point with it."""
        block = self.block if self.anchor is None else self.anchor.parent
        if block is None:
            raise ValueError("the rewriter has no insertion point; set one with before or at_end")
        self.block = block
        return block

    # Ops

    def insert(self, op: _Op) -> _Op:
        """Inserts `op` and returns it."""
        block = self._insertion_block()
        if not isinstance(op, Op):
            raise not_an_op(op)
        if op.origin is NOWHERE:
            op.origin = self.origin
        if op.regions:
            _check_outside(op, block)
            if op.parent is None and op.regions[0].is_erased != block.is_erased:
                self.journal.append((set_regions_erased, op, op.regions[0].is_erased))
        block.insert(op, self.anchor)
        self.journal.append((undo_insert, op))
        self.touched.append(op)
        return op

    def replace_op(self, op: Op, new: Op | Value | Sequence[Value]) -> None:
        """Erases `op`; its uses get `new`, or the results of `new`, inserted if need be."""
        if not isinstance(op, Op):
            raise TypeError(f"replace_op takes an op, not {describe(op)}; see replace_all_uses")
        if new is op:
            raise ValueError(f"'{op.name}' cannot replace itself; change it in place with modify")
        if isinstance(new, Op):
            if new.parent is None:
                self.insert(new)
            new = new.results
        elif isinstance(new, Value):
            new = (new,)
        else:
            new = as_values(new, "a replacement")
        if len(new) != len(op.results):
            raise self._miscounted(op, len(new))
        for old, value in zip(op.results, new, strict=False):
            self.replace_all_uses(old, value)
        self.erase_op(op)

    def _miscounted(self, op: Op, given: int) -> ValueError:
        has, got = pluralize(len(op.results), "result"), pluralize(given, "replacement")
        return ValueError(f"'{op.name}' has {has}, but got {got}")

    def erase_op(self, op: Op) -> None:
        """Erases an op whose results are unused, and everything in it."""
        for value in op.results:
            for user in value.users:
                if user.ancestor_in(op.block) is not op:
                    raise ValueError(f"'{op.name}' cannot be erased while its results are used")
        self._erase(op)

    def _erase(self, op: Op) -> None:
        block = op.block
        if self.anchor is op:
            self.anchor = op.next
        self.journal.append((undo_erase, op, block, op.next))
        block.remove(op)
        if op.regions:
            set_regions_erased(op, True)

    def move(self, op: Op) -> None:
        """Moves `op` to the insertion point."""
        if op is self.anchor:
            self.anchor = op.next
            return
        block = self._insertion_block()
        if op.regions:
            _check_outside(op, block)
        self.journal.append((_move, op, op.block, op.next))
        _move(op, block, self.anchor)

    # Changes in place

    def _set(self, op: Op, member: str, value: object) -> None:
        self.journal.append((undo_modify, op, member, getattr(op, member)))
        undo_modify(op, member, value)

    def set_operands(self, op: Op, operands: Iterable[Value]) -> None:
        """Gives `op` other operands."""
        self._set(op, "operands", as_values(operands, "an operand"))
        self.touched.append(op)

    def set_operand(self, op: Op, index: int, value: Value) -> None:
        """Changes one operand of `op`."""
        if not 0 <= index < len(op.operands):
            raise IndexError(f"'{op.name}' has no operand #{index}")
        self.set_operands(op, (*op.operands[:index], value, *op.operands[index + 1 :]))

    def set_attributes(self, op: Op, changes: Mapping[str, Attribute | None]) -> None:
        """Changes attributes of `op`; None removes one."""
        self._set(op, "attributes", op.attributes.updated(changes))
        self.touched.append(op)

    def add_result(self, op: Op, type_: Type) -> Value:
        """Appends a result to `op`."""
        result = Value(type_, op, len(op.results))
        self._set(op, "results", (*op.results, result))
        return result

    def set_successors(self, op: Op, successors: Iterable[Block]) -> None:
        """Makes `op` branch elsewhere."""
        self._set(op, "successors", tuple(successors))
        self.touched.append(op)

    def modify(self, op: Op, **fields: object) -> None:
        """Changes operand and attribute fields of `op`, given as its constructor takes them."""
        declaration = op.declaration
        split = declaration.groups(op, "operand", op.operands)
        groups = {f.name: group for f, group in zip(declaration.operands, split, strict=True)}
        changes: dict[str, Attribute | None] = {}
        for name, value in fields.items():
            field = declaration.fields.get(name)
            if field is not None and field.role == "attribute":
                is_absent = field.optional and value is field.absent
                changes[field.key] = None if is_absent else field.codec.encode(value)
            elif field is not None and field.sizes_key and isinstance(value, Iterable):
                groups[name], changes[field.sizes_key] = flatten_groups(value)
            elif name in groups:
                groups[name] = as_values(() if value is None else value, f"operand '{name}'")
            else:
                raise TypeError(f"'{op.name}' has no operand or attribute called '{name}'")
        if declaration.has_segments:
            changes[SEGMENTS] = segment_sizes(tuple(map(len, groups.values())))
        if groups.keys() & fields.keys():
            self.set_operands(op, (value for group in groups.values() for value in group))
        self.set_attributes(op, changes)

    def replace_all_uses(self, old: Value, new: Value) -> None:
        """Makes every user of `old` use `new`."""
        if not isinstance(old, Value) or not isinstance(new, Value):
            as_values([old, new], "each argument of replace_all_uses")
        if old is not new:
            for user in _users(old):
                self._set(user, "operands", tuple([new if v is old else v for v in user.operands]))

    def replace_uses_if(self, old: Value, new: Value, condition: Callable[[Op], bool]) -> None:
        """Makes the users of `old` that meet `condition` use `new`."""
        for user in list(filter(condition, _users(old))):
            self._set(user, "operands", tuple([new if v is old else v for v in user.operands]))

    # Blocks

    def create_block(
        self, region: Region, argument_types: Iterable[Type] = (), before: Block | None = None
    ) -> Block:
        """Adds a block to `region`, by default at its end, and moves the insertion point there."""
        block = Block(argument_types)
        self.move_block(block, region, before)
        self.at_end(block)
        return block

    def move_block(self, block: Block, region: Region | None, before: Block | None = None) -> None:
        """Moves `block` into `region`, by default to its end."""
        if before is block:
            return
        if region is not None:
            _check_destination([block], region, before)
        if (source := block.parent) is not None:
            self._remove_blocks(source, source.index(block), 1)
        if region is not None:
            self._insert_blocks([block], region, before)

    def _remove_blocks(self, region: Region, index: int, count: int) -> list[Block]:
        blocks = region.remove(index, count)
        self.journal.append((_put_back, region, index, blocks))
        return blocks

    def _insert_blocks(self, blocks: Sequence[Block], region: Region, before: Block | None) -> None:
        index = len(region.blocks) if before is None else region.index(before)
        self._keep_erasure(blocks, region.is_erased)
        self.journal.append((Region.remove, region, index, len(blocks)))
        region.insert(index, blocks)

    def _keep_erasure(self, blocks: Sequence[Block], becomes_erased: bool) -> None:
        """Lets a rollback erase or revive the blocks again, where their move changes that."""
        changing = (block for block in blocks if block.is_erased != becomes_erased)
        self.journal += [(Block.set_erased, block, block.is_erased) for block in changing]

    def split_block(self, at: Op) -> Block:
        """Moves `at` and the ops after it to a new block, which follows theirs."""
        block, rest = at.block, Block()
        if (region := block.parent) is None:
            raise ValueError("only a block that is in a region can be split")
        index = region.index(block) + 1
        following = region.blocks[index] if index < len(region.blocks) else None
        self._insert_blocks([rest], region, following)
        self.journal.append((Block.absorb, block, rest))
        block.split_off(at, rest)
        if self.anchor is not None:
            self.block = self.anchor.parent
        return rest

    def inline_block(self, block: Block, arguments: Sequence[Value] = ()) -> None:
        """Moves the ops of `block` to the insertion point, with `arguments` for its own."""
        if len(arguments) != len(block.arguments):
            takes = pluralize(len(block.arguments), "argument")
            raise ValueError(f"the block takes {takes}, but got {len(arguments)}")
        destination = self._insertion_block()
        if _is_within(destination, block):
            raise ValueError("a block cannot be inlined into itself")
        for old, new in zip(block.arguments, arguments, strict=False):
            self.replace_all_uses(old, new)
        if self.anchor is not None:
            for op in block:
                self.move(op)
        elif block.first is not None:
            self._keep_erasure([block], destination.is_erased)
            self.journal.append((Block.split_off, destination, block.first, block))
            destination.absorb(block)
        self.move_block(block, None)

    def merge_blocks(self, source: Block, into: Block, arguments: Sequence[Value] = ()) -> None:
        """Appends the ops of `source` to `into`, as by `inline_block`."""
        with self.excursion():
            self.at_end(into).inline_block(source, arguments)

    def erase_block(self, block: Block) -> None:
        """Erases a block that nothing branches to, and its ops."""
        for op in reversed(block):
            self._erase(op)
        self.move_block(block, None)

    def add_argument(self, block: Block, type_: Type) -> Value:
        """Appends an argument to `block`."""
        return self.add_arguments(block, [type_])[0]

    def add_arguments(self, block: Block, types: Iterable[Type]) -> list[Value]:
        """Appends many arguments at once, which is faster than one by one."""
        added = [Value(type_, block, i) for i, type_ in enumerate(types, len(block.arguments))]
        self.set_arguments(block, (*block.arguments, *added))
        return added

    def set_arguments(self, block: Block, arguments: Sequence[Value]) -> None:
        """Makes these the arguments of `block`. Any that it loses must be replaced."""
        self.journal.append((_set_arguments, block, block.arguments))
        _set_arguments(block, tuple(arguments))

    # Regions

    def take_region(self, region: Region) -> Region:
        """A new region with the blocks of `region`, to build another op with."""
        return Region(*self._remove_blocks(region, 0, len(region.blocks)))

    def inline_region(self, source: Region, into: Region, before: Block | None = None) -> None:
        """Moves all blocks of `source` into another region, by default to its end."""
        if source is into:
            raise ValueError("a region cannot be inlined into itself")
        _check_destination(source.blocks, into, before)
        self._insert_blocks(self._remove_blocks(source, 0, len(source.blocks)), into, before)

    def clone_region(
        self,
        source: Region,
        into: Region,
        before: Block | None = None,
        mapping: dict[Value, Value] | None = None,
    ) -> None:
        """Like `inline_region`, with copies of the blocks. `mapping` is as for `Op.clone`."""
        copy = source.clone({} if mapping is None else mapping)
        self.touched += (op for block in copy.blocks for op in block)
        self.inline_region(copy, into, before)


def _users(value: Value) -> list[Op]:
    """The users, with those that were erased along with `value`: their region may yet be moved."""
    owner = value.owner
    home = owner if isinstance(owner, Block) else None if owner.is_live else owner.parent
    if home is None or not home.is_erased:
        return list(value.users)
    blocks = [home] if home.parent is None else home.parent.blocks
    erased = (op for block in blocks for op in block.walk())
    return [*value.users, *(op for op in erased if value in op.operands)]


def _is_within(inner: Block, outer: Block) -> bool:
    holder = inner.parent_op
    return inner is outer or (holder is not None and holder.ancestor_in(outer) is not None)


def _check_outside(op: Op, block: Block) -> None:
    holder = block.parent_op
    while holder is not None and holder is not op:
        holder = holder.parent_op
    if holder is op:
        raise ValueError(f"'{op.name}' cannot be put inside itself")


def _move(op: Op, block: Block, before: Op | None) -> None:
    op.block.remove(op)
    block.insert(op, before)


def _check_destination(blocks: Sequence[Block], region: Region, before: Block | None) -> None:
    if before is not None and before.parent is not region:
        raise ValueError("the block to go before is not in that region")
    if region.parent is not None and any(op.parent in blocks for op in region.parent.ancestors()):
        raise ValueError("a block cannot be moved into itself")


def _put_back(region: Region, index: int, blocks: Sequence[Block]) -> None:
    for block in blocks:
        if block.parent is not None:  # `Region(block)`, which keeps no journal, has taken it
            block.parent.remove(block.parent.index(block), 1)
    region.insert(index, blocks)


def _set_arguments(block: Block, arguments: tuple[Value, ...]) -> None:
    block.arguments = arguments
    for index, argument in enumerate(arguments):
        argument.index = index
