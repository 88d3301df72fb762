"""What every op has, and how a subclass declares the rest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, NoReturn, cast, final

from conversion.ir.attributes import NO_ATTRIBUTES, DictAttr
from conversion.ir.base import Attribute, Type
from conversion.ir.core.blocks import IN_NO_BLOCK, Block, Membership, Region
from conversion.ir.core.constructors import give_constructor
from conversion.ir.core.ordering import number_around
from conversion.ir.core.values import Value, describe_non_value
from conversion.ir.declaration import Declaration
from conversion.ir.diagnostics import VerifyError, describe
from conversion.ir.effects import Effect
from conversion.ir.fields import always, attr, flag, operand, result, same_type_as
from conversion.ir.format import Format, parse_format
from conversion.ir.locations import Location
from conversion.ir.origins import NOWHERE, Origin
from conversion.ir.printable import Printable
from conversion.support.generics import Self, TypeVar, dataclass_transform, mypyc_attr

if TYPE_CHECKING:
    from conversion.ir.symbols import Symbols

_Op = TypeVar("_Op", bound="Op")

_FEW_USERS = 8
"""Up to this many are kept in a tuple, which takes a quarter of a dict's memory."""


@dataclass_transform(
    eq_default=False, field_specifiers=(operand, result, same_type_as, always, attr, flag)
)
@mypyc_attr(allow_interpreted_subclasses=True)
class Op(Printable):
    """An operation. A subclass declares its fields once; all else follows from them.

    The class keywords are `name`, the assembly `format`, and `effects`: what the op does to memory
    apart from what its operands declare. If neither says anything, its effects are unknown.
    A subclass without a name is a trait, or the base of a family.
    """

    __slots__ = (
        "_membership",
        "_order",
        "attributes",
        "is_live",
        "next",
        "operands",
        "origin",
        "previous",
        "regions",
        "results",
        "successors",
    )

    name: ClassVar[str] = ""
    declaration: ClassVar[Declaration] = Declaration({})
    assembly_format: ClassVar[Format | None] = None
    effects: ClassVar[Effect | None] = None
    has_recursive_effects: ClassVar[bool] = False
    """Whether the op also has the effects of the ops in its regions, and no unknown ones."""
    depends_on_parent: ClassVar[bool] = False
    """Whether its meaning depends on the op around it, so that it must never leave that op."""
    has_graph_regions: ClassVar[bool] = False
    """Whether a region of one block needs no terminator, and may use values in any order."""
    default_dialect: ClassVar[str] = ""
    """The dialect whose prefix the ops directly inside are written without."""
    result_name: ClassVar[str] = ""
    """The `name_hint` of every op of the class."""
    equal_variadics: ClassVar[bool] = False
    """Whether all variadic operands have one length, so that no attribute need hold it."""
    has_operand_segments: ClassVar[bool] = False
    """Whether the op has `operandSegmentSizes` even if at most one operand is variadic."""
    has_result_segments: ClassVar[bool] = False
    """Whether `resultSegmentSizes` divides its results. Otherwise variadic ones have one length."""

    has_properties: ClassVar[bool] = True
    """Whether the generic form has the declared attributes in `<{...}>`."""

    operands: tuple[Value, ...]
    results: tuple[Value, ...]
    attributes: DictAttr
    regions: tuple[Region, ...]
    successors: tuple[Block, ...]
    origin: Origin
    previous: Op | None
    next: Op | None
    is_live: bool
    """Whether the op is among its operands' users: it was inserted, and not erased since."""
    _membership: Membership
    _order: int | None

    def __init_subclass__(
        cls, *, name: str = "", format: str | None = None, effects: Effect | None = None
    ) -> None:
        inherited = cls.declaration
        cls.declaration = Declaration.of(cls, reserved=Op)
        if name:
            cls.name = name
        if effects is not None:
            cls.effects = effects
        elif cls.effects is None and cls.declaration.declares_effects:
            cls.effects = Effect.NONE
        if format is not None:
            cls.assembly_format = parse_format(format)
        changed = format is not None or cls.declaration is not inherited
        if cls.assembly_format is not None and changed:
            cls.declaration.check_format(cls, cls.assembly_format)
        if cls.declaration is not inherited and "__init__" not in vars(cls):
            give_constructor(cls)

    def __init__(self) -> None:
        self._fill((), (), NO_ATTRIBUTES, (), ())

    @final
    def _fill(
        self,
        operands: tuple[Value, ...],
        result_types: Sequence[Type],
        attributes: DictAttr,
        regions: tuple[Region, ...],
        successors: tuple[Block, ...],
    ) -> None:
        self.operands = operands
        if len(result_types) == 1:
            self.results = (Value(result_types[0], self, 0),)
        elif result_types:
            self.results = tuple([Value(t, self, i) for i, t in enumerate(result_types)])
        else:
            self.results = ()
        self.attributes = attributes
        self.regions = regions
        self.successors = successors
        self.origin = NOWHERE
        self._membership = IN_NO_BLOCK
        self.previous = self.next = self._order = None
        self.is_live = False
        for region in regions:
            if not isinstance(region, Region):
                raise TypeError(f"'{self.name}' takes a Region, but got {describe(region)}")
            if region.parent is not None:
                raise ValueError("that region belongs to an op; pass rewriter.take_region(region)")
            region.parent = self

    @classmethod
    @final
    def create(
        cls,
        operands: Iterable[Value] = (),
        result_types: Sequence[Type] = (),
        attributes: Mapping[str, Attribute] = NO_ATTRIBUTES,
        regions: Iterable[Region] = (),
        successors: Iterable[Block] = (),
    ) -> Self:
        """Builds the op from its parts, as the generic form lists them."""
        op = cls.__new__(cls)
        if type(attributes) is not DictAttr:
            attributes = DictAttr(attributes)
        op._fill(tuple(operands), result_types, attributes, tuple(regions), tuple(successors))
        return op

    @final
    def rebuilt(
        self,
        operands: Sequence[Sequence[Value]],
        result_types: Sequence[Type],
        regions: Iterable[Region] = (),
        result_counts: Sequence[int] = (),
    ) -> Self:
        """A new op like this one, in which each operand has become any number of values.

        `result_counts` says how many each result has become, for an op with result segments.
        """
        attributes = self.attributes
        if self.declaration.size_keys:
            sizes = self.declaration.resized(self, list(map(len, operands)), result_counts)
            attributes = attributes.updated(sizes)
        flat = [value for values in operands for value in values]
        return self.create(flat, result_types, attributes, regions, self.successors)

    @final
    def clone(self, mapping: dict[Value, Value] | None = None) -> Self:
        """A deep copy, with the operands that `mapping` gives. Its values are added to that."""
        mapping = {} if mapping is None else mapping
        kind = type(self)
        copy = kind.__new__(kind)
        copy._fill(
            tuple([mapping.get(value, value) for value in self.operands]),
            [value.type for value in self.results],
            self.attributes,
            tuple([region.clone(mapping) for region in self.regions]) if self.regions else (),
            self.successors,
        )
        copy.origin = self.origin
        for value in copy.results:
            mapping[self.results[value.index]] = value
        return copy

    @property
    @final
    def location(self) -> Location:
        """The op's `loc(...)`, or else where it was read."""
        return self.origin.location

    @property
    @final
    def dialect(self) -> str:
        """The name of the op's dialect."""
        return self.name.partition(".")[0]

    @property
    @final
    def parent(self) -> Block | None:
        """The block that holds the op, if any."""
        return self._membership.block

    @property
    @final
    def block(self) -> Block:
        """The block that holds the op, which must be in one."""
        block = self._membership.block
        if block is None:
            raise ValueError(f"'{self.name}' is in no block: it was erased, or never inserted")
        return block

    @property
    @final
    def parent_op(self) -> Op | None:
        """The op whose region holds this one."""
        block = self._membership.block
        return None if block is None or block.parent is None else block.parent.parent

    @final
    def ancestors(self) -> Iterator[Op]:
        """The op itself, then each op around it."""
        op: Op | None = self
        while op is not None:
            yield op
            op = op.parent_op

    @final
    def enclosing(self, kind: type[_Op]) -> _Op | None:
        """The nearest op of class `kind` among `ancestors()`."""
        return next((op for op in self.ancestors() if isinstance(op, kind)), None)

    @final
    def ancestor_in(self, block: Block) -> Op | None:
        """The op of `block` that is or holds this one."""
        op: Op | None = self
        while op is not None and op._membership.block is not block:
            op = op.parent_op
        return op

    @final
    def walk(self) -> list[Op]:
        """The op and all those inside it, parents first. The IR may change while you iterate."""
        ops = [self]
        _collect(self, ops)
        return ops

    @final
    def walk_post_order(self) -> list[Op]:
        """Like `walk`, but each op comes after those inside it."""
        inside = (op for region in self.regions for block in region.blocks for op in block)
        return [*(inner for op in inside for inner in op.walk_post_order()), self]

    @final
    def find(self, kind: type[_Op]) -> list[_Op]:
        """The ops of class `kind` in `walk()`."""
        if isinstance(kind, str):
            raise TypeError("find takes an op class; to find a name, filter walk() by op.name")
        return [op for op in self.walk() if isinstance(op, kind)]

    @property
    @final
    def order(self) -> int:
        """A number that grows along the block. It is valid until the block changes."""
        if self._order is None:
            number_around(self)
        return cast(int, self._order)

    @final
    def is_before(self, other: Op) -> bool:
        """Whether the op comes before `other`, which is in the same block. Amortised O(1)."""
        if other._order is None:
            number_around(other)
        return self.order < other.order

    @final
    def signature(self) -> tuple[object, ...]:
        """A key that is equal for ops of one class with the same attributes and types."""
        key: list[object] = [type(self), self.attributes]
        for value in self.operands:
            key.append(value.type)
        key.append(None)
        for value in self.results:
            key.append(value.type)
        return tuple(key)

    @property
    def is_speculatable(self) -> bool:
        """False if the op, even without effects, may trap or be undefined on its operands."""
        return True

    @property
    def assumes_alignment(self) -> bool:
        """Whether the op relies on how its buffers are aligned. By default, if it states that."""
        return "alignment" in self.attributes

    def operand_effects(self) -> Sequence[Effect] | None:
        """What the op does to each operand that is a buffer, or None if that is unknown."""
        if self.effects is None:
            return None
        if not self.declaration.declares_effects:
            return (Effect.NONE,) * len(self.operands)
        return self.declaration.layout(self, "operand").effects

    def verify_signature(self) -> None:
        """Override to check attributes and types alone. It runs once for each `signature()`."""

    def verify(self) -> None:
        """Override to check anything else, such as regions or the parent. Raise `self.error`."""

    def verify_symbols(self, symbols: Symbols) -> None:
        """Override to check the symbols that the op refers to."""

    @property
    def name_hint(self) -> str:
        """What the printer calls the results, as in `%alloc`; "" numbers them."""
        return self.result_name

    def argument_hints(self, region: Region) -> Sequence[str]:
        """Override to name each argument of the region's entry block in print."""
        return ()

    def has_custom_form(self) -> bool:
        """Override where the assembly format cannot express every op of the class."""
        return self.assembly_format is not None

    def to_generic(self) -> Op:
        """Override where the generic form has parts that the op leaves implicit."""
        return self

    def from_generic(self) -> None:
        """Undoes `to_generic` on an op that was just read."""

    def fold(self) -> Sequence[Value | Attribute] | None:
        """Override to return, for each result, an existing value or the constant that it is."""
        return None

    def can_be_inlined(self, call: Op) -> bool:
        """Override to keep the function around the op from being inlined in the place of `call`."""
        return True

    @final
    def error(self, message: str) -> VerifyError:
        """An error about this op, for its verifier to raise."""
        return VerifyError(f"'{self.name}' op {message}", self.origin)

    @final
    def require(self, holds: object, message: str) -> None:
        """Raises `error(message)` unless `holds`."""
        if not holds:
            raise self.error(message)

    @final
    def link_uses(self) -> None:
        """Adds the op to the users of its operands."""
        self.is_live = True
        try:
            for value in self.operands:
                users = value.users
                if not users:
                    value.users = (self,)
                elif isinstance(users, dict):
                    users[self] = None
                elif self not in users:
                    users += (self,)
                    value.users = users if len(users) <= _FEW_USERS else dict.fromkeys(users)
        except (AttributeError, TypeError):  # the compiled build raises the second
            self._refuse_operands(self.operands)

    @final
    def _refuse_operands(self, operands: tuple[object, ...]) -> NoReturn:
        self.is_live, index = False, 0
        while isinstance(operand := operands[index], Value):
            operand.drop_user(self)
            index += 1
        problem = f"must be a value, but is {describe_non_value(operand)}"
        raise TypeError(f"operand #{index} of '{self.name}' {problem}") from None

    @final
    def unlink_uses(self) -> None:
        """Removes the op from the users of its operands."""
        self.is_live = False
        for value in self.operands:
            value.drop_user(self)

    @final
    def assign_operands(self, operands: tuple[Value, ...]) -> None:
        """Replaces the operands, keeping their users up to date."""
        if self.is_live:
            self.unlink_uses()
            self.operands = operands
            self.link_uses()
        else:
            self.operands = operands

    def __repr__(self) -> str:
        return f"<{self.name} op>"


def _collect(op: Op, ops: list[Op]) -> None:
    for region in op.regions:
        for block in region.blocks:
            inner = block.first
            while inner is not None:
                ops.append(inner)
                if inner.regions:
                    _collect(inner, ops)
                inner = inner.next
