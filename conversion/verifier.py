"""Checks that the IR keeps the rules of its structure and of each op."""

from collections.abc import Sequence

from conversion.ir.attributes import NO_ATTRIBUTES, ArrayAttr, DictAttr, StringAttr
from conversion.ir.base import Type
from conversion.ir.builtin import UnregisteredOp, predates
from conversion.ir.core import Block, Op, Region, Value
from conversion.ir.declaration import STORAGE, Declared, Layout
from conversion.ir.diagnostics import Diagnostic, VerifyError, check_argument, pluralize
from conversion.ir.dominance import DominatorTree
from conversion.ir.fields import Constraint
from conversion.ir.interfaces import BranchLike, FunctionLike
from conversion.ir.scoping import ScopeCache, ScopedOperands
from conversion.ir.symbols import Symbols, check_visibility, named_ops
from conversion.ir.traits import IsolatedFromAbove, SingleBlock, SymbolOp, SymbolTableOp, Terminator
from conversion.ir.well_formed import Malformed, WellFormed
from conversion.registry import REGISTRY
from conversion.support.limits import room_for_ir

_REMEMBERED_SIGNATURES = 1 << 14
_FIRST_RELEASE_WITH_SYMBOLS_IN_TABLES = 16


def verify(root: Op, check_symbols: bool = True) -> None:
    """Raises a `VerifyError` at the first op in `root` that breaks a rule."""
    check_argument("what is verified", root, Op)
    with room_for_ir():
        verifier = _Verifier()
        if root.parent is not None and not isinstance(root, IsolatedFromAbove):
            inside = set(root.walk())
            used = {value for op in inside for value in op.operands}
            verifier.visible = {v for v in used if v.block.parent_op not in inside}
        is_whole = not verifier.visible
        verifier.check([root], [])
        if verifier.uses != verifier.listed_uses or not is_whole:
            _check_listed_users(root)
        cache: ScopeCache = {}
        for scoped in verifier.scoped_ops:
            scoped.verify_scopes(cache)
        symbols = Symbols()
        for op in verifier.symbol_users if check_symbols else ():
            op.verify_symbols(symbols)


class _Verifier:
    def __init__(self) -> None:
        self.visible: set[Value] = set()
        self.symbol_users: list[Op] = []
        self.well_formed = WellFormed()
        self.scoped_ops: list[ScopedOperands] = []
        self.uses = self.listed_uses = 0
        """Each use is found in its value's `users`, so equal counts mean that none is stale."""
        self.checked: dict[tuple[object, ...], bool] = {}
        """The signatures that were verified, and whether each such op has checks of its own too."""

    def check(self, ops: list[Op], defined: list[Value]) -> None:
        visible, checked = self.visible, self.checked
        uses = 0
        for op in ops:
            operands = op.operands
            for value in operands:
                if value not in visible:
                    raise _undominated(op, visible)
                if op not in value.users and not op.block.is_erased:
                    raise _broken_use_list(op, "is missing from the users of its operand")
            uses += len(operands) if len(operands) < 2 else len(set(operands))
            signature = op.signature()
            try:
                has_more = checked.get(signature)
            except TypeError:  # something that is no type stands for one, as the checks will say
                has_more = None
            if has_more is None:
                if len(checked) > _REMEMBERED_SIGNATURES:
                    checked.clear()
                self._check_well_formed(op, op.results, op.attributes)
                has_more = checked[signature] = _check_signature(op)
            if has_more or op.regions or op.successors:
                self._check_individually(op)
            for value in op.results:
                visible.add(value)
                defined.append(value)
        self.uses += uses

    def _check_well_formed(self, op: Op, values: Sequence[Value], attributes: DictAttr) -> None:
        try:
            self.well_formed.entries(attributes)
            for value in values:
                self.well_formed.type(value.type)
        except Malformed as problem:
            raise op.error(f"has a malformed type or attribute: {problem}") from None

    def _check_individually(self, op: Op) -> None:
        kind = type(op)
        if op.next is not None and (op.successors or isinstance(op, Terminator)):
            raise op.error("must be the last op in its block")
        declaration = op.declaration
        if op.successors or declaration.successors:
            _check_successors(op)
        if op.regions or declaration.regions:
            self._check_regions(op)
        op.verify()
        if "sym_name" in op.attributes and isinstance(op, SymbolOp | SymbolTableOp):
            _check_symbol(op)
        if isinstance(op, ScopedOperands):
            self.scoped_ops.append(op)
        if kind.verify_symbols is not Op.verify_symbols:
            self.symbol_users.append(op)

    def _check_regions(self, op: Op) -> None:
        if len(op.regions) != len(op.declaration.regions):
            _check_count(op, "region")
        outer = self.visible
        if isinstance(op, IsolatedFromAbove):
            self.visible = set()
        for region in op.regions:
            if len(region.blocks) == 1:
                self._forget(self._check_block(op, region.entry))
            elif region.blocks:
                self._check_graph(op, region)
        self.visible = outer
        if isinstance(op, SymbolTableOp):
            _check_unique_names(op)

    def _check_graph(self, op: Op, region: Region) -> None:
        if isinstance(op, SingleBlock):
            raise op.error("expects a region with one block")
        for block in region.blocks:
            for successor in block.successors:
                if successor.parent is not region or successor is region.entry:
                    raise block.terminator.error("must branch to a later block of its own region")
        tree = DominatorTree(region)
        pending: list[Block | list[Value]] = [region.entry]
        while pending:
            item = pending.pop()
            if isinstance(item, Block):
                pending += [self._check_block(op, item), *tree.children[item]]
            else:
                self._forget(item)
        if unreachable := [block for block in region.blocks if block not in tree.children]:
            everything = [value for block in region.blocks for value in _defined_by(block)]
            self.visible.update(everything)
            for block in unreachable:
                self._check_block(op, block)
            self._forget(everything)

    def _check_block(self, op: Op, block: Block) -> list[Value]:
        """Checks a block's ops, and returns the values that it made visible."""
        is_lone = block.parent is not None and len(block.parent.blocks) == 1
        is_graph = is_lone and op.has_graph_regions
        defined = _defined_by(block) if is_graph else list(block.arguments)
        for argument in block.arguments:
            if argument.type not in self.well_formed.known:
                self._check_well_formed(op, [argument], NO_ATTRIBUTES)
        self.visible.update(defined)
        self.check(block.ops(), defined)
        last = block.last
        if is_lone and last is not None and last.successors:
            raise last.error("must branch to a later block of its own region")
        wanted = op.terminator if isinstance(op, SingleBlock) else None
        if wanted is not None and not isinstance(last, wanted):
            raise op.error(f"expects its region to end with '{wanted.name}'")
        if not is_graph and not isinstance(last, (Terminator, UnregisteredOp)):
            raise VerifyError("the block has no terminator", (last or op).origin)
        return defined

    def _forget(self, values: list[Value]) -> None:
        for value in values:
            self.visible.discard(value)
            self.listed_uses += len(value.users)


def _defined_by(block: Block) -> list[Value]:
    return [*block.arguments, *(value for op in block for value in op.results)]


def _check_listed_users(root: Op) -> None:
    """Finds a stale user. One in IR that is built but not yet inserted is not stale."""
    operands: dict[Op, set[Value]] = {}
    blocks = (block for op in root.walk() for region in op.regions for block in region.blocks)
    for value in (value for block in blocks for value in _defined_by(block)):
        for user in value.users:
            if user not in operands:
                operands[user] = set(user.operands if user.is_live else ())
            if value not in operands[user]:
                raise _broken_use_list(user, "is among the users of a value that it does not use")


def _broken_use_list(op: Op, problem: str) -> VerifyError:
    return VerifyError(f"'{op.name}' op {problem}", op.origin, help="edit the IR with a Rewriter")


def _undominated(op: Op, visible: set[Value]) -> VerifyError:
    index, value = next((i, v) for i, v in enumerate(op.operands) if v not in visible)
    definer = value.owner if isinstance(value.owner, Op) else value.owner.parent_op
    notes = [] if definer is None else [Diagnostic("note", "it is defined here", definer.origin)]
    if definer is value.owner and definer.parent is None:
        why = f"it comes from '{definer.name}', which was never inserted, or was erased"
        notes = [Diagnostic("note", why, definer.origin)]
    return VerifyError(f"operand #{index} does not dominate this use", op.origin, notes=notes)


def _check_symbol(op: Op) -> None:
    if isinstance(visibility := op.attributes.get("sym_visibility"), StringAttr):
        check_visibility(op, visibility.value)
    is_placed = isinstance(op.parent_op, SymbolTableOp | UnregisteredOp | None)
    if not is_placed and not predates(op, _FIRST_RELEASE_WITH_SYMBOLS_IN_TABLES):
        raise op.error("is a symbol, so it must stand directly in a symbol table")


def _check_unique_names(table: Op) -> None:
    first: dict[str, Op] = {}
    for name, op in named_ops(table):
        if first.setdefault(name, op) is not op:
            note = Diagnostic("note", "see the existing definition", first[name].origin)
            raise VerifyError(f"redefinition of symbol named '{name}'", op.origin, notes=[note])


def _check_successors(op: Op) -> None:
    _check_count(op, "successor")
    if isinstance(op, BranchLike):
        for values, block in zip(op.successor_operands(), op.successors, strict=True):
            check_types(op, "passes", values, [a.type for a in block.arguments], "the block takes")


def check_types(
    op: Op, verb: str, values: Sequence[Value], wanted: Sequence[Type], receiver: str
) -> None:
    """Raises an error such as "'op' passes (i32), but the block takes (f32)" unless they agree."""
    given = [value.type for value in values]
    if given != list(wanted):
        raise op.error(f"{verb} {_listed(given)}, but {receiver} {_listed(wanted)}")


def _listed(types: Sequence[Type]) -> str:
    return f"({', '.join(map(str, types))})"


def _check_count(op: Op, role: str) -> Layout:
    layout = op.declaration.layout(op, role)
    if not layout.fits and not isinstance(op, UnregisteredOp):
        names = ", ".join(field.name for field in op.declaration.by_role[role]) or "none"
        given = pluralize(len(getattr(op, STORAGE[role])), role)
        raise op.error(f"has {given}, which cannot be its {role}s: {names}")
    return layout


def check_declared(op: Op) -> None:
    """Checks all that the declaration says of attributes and types, and counts the regions."""
    declaration = op.declaration
    for field in declaration.attributes:
        attribute = op.attributes.get(field.key)
        if attribute is None:
            if not field.optional and field.default is None:
                raise op.error(f"requires attribute '{field.key}'")
        elif not field.codec.accepts(attribute):
            raise op.error(f"attribute '{field.key}' must be {field.codec.description}")
    declaration.check_segments(op)
    _check_values(op, "operand", op.operands)
    _check_values(op, "result", op.results)
    for field in declaration.derived:
        _check_derived(op, field)
    _check_count(op, "region")


def _check_values(op: Op, role: str, values: tuple[Value, ...]) -> None:
    for index, field in enumerate(_check_count(op, role).fields):
        _check_type(op, field, values[index].type)


def _check_signature(op: Op) -> bool:
    """Checks all that follows from the signature; returns whether the op needs more."""
    if not op.name:
        raise VerifyError(f'{type(op).__name__} needs a name="dialect.op"', op.origin)
    check_declared(op)
    op.verify_signature()
    _check_dialect_attributes(op)
    kind, declaration = type(op), op.declaration
    return (
        kind.verify is not Op.verify
        or kind.verify_symbols is not Op.verify_symbols
        or isinstance(op, (Terminator, ScopedOperands, SymbolOp))
        or bool(declaration.regions or declaration.successors)
    )


def _check_dialect_attributes(op: Op) -> None:
    """Lets each dialect check its attributes on the op, and on a function's arguments."""
    dictionaries = [op.attributes]
    if isinstance(op, FunctionLike) and isinstance(
        listed := op.attributes.get("arg_attrs"), ArrayAttr
    ):
        dictionaries += (entry for entry in listed.elements if isinstance(entry, DictAttr))
    for dictionary in dictionaries:
        for key, attribute in dictionary.items():
            prefix, dot, _ = key.partition(".")
            if dot and (dialect := REGISTRY.known_dialect(prefix)) and dialect.verify_attribute:
                dialect.verify_attribute(op, key, attribute)


def _check_type(op: Op, field: Declared, type_: Type) -> None:
    where = field.spec.where
    if field.fixed_type is not None and type_ is not field.fixed_type:
        wanted = str(field.fixed_type)
    elif not isinstance(type_, field.kinds):
        wanted = " or ".join(f"a {kind.__name__}" for kind in field.kinds)
    elif isinstance(where, Constraint) and not where.holds(type_):
        wanted = where.description
    else:
        return
    raise op.error(f"{field.role} '{field.name}' must be {wanted}, but is {type_}")


def _check_derived(op: Op, field: Declared) -> None:
    like, derive = field.spec.like, field.spec.derive
    for source in op.declaration.fields[like].items(op)[:1]:
        for value in field.items(op):
            wanted = derive(source.type) if derive else source.type
            if value.type is not wanted:
                problem = f"must be {wanted} to match '{like}', but is {value.type}"
                raise op.error(f"{field.role} '{field.name}' {problem}")
