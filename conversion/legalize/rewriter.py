"""The rewriter of a conversion: it maps old values to new, and materializes between the two."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce

from conversion.ir.attributes import StringAttr
from conversion.ir.base import Type
from conversion.ir.builtin import UnrealizedConversionCastOp
from conversion.ir.core import Block, Op, Region, Value, home_of, types_of
from conversion.ir.core.values import as_values
from conversion.ir.diagnostics import Diagnostic, IRError, pluralize
from conversion.ir.dominance import common_anchor, insertion_anchor, ops_of, ordered_blocks
from conversion.ir.locations import Location
from conversion.ir.traits import ConstantLike
from conversion.legalize.adaptor import Adaptor
from conversion.legalize.branches import check_unknown_branches
from conversion.legalize.config import ConversionConfig
from conversion.legalize.converter import SignatureConversion, TypeConverter
from conversion.legalize.errors import ConversionError
from conversion.legalize.progress import Progress
from conversion.rewrite.patterns import MatchFailure
from conversion.rewrite.rewriter import Rewriter

Converter = TypeConverter[Adaptor]


class _Materialized:
    """The ops that a target materialization made, and the values that they give."""

    def __init__(self, ops: list[Op], values: Sequence[Value], anchor: Op) -> None:
        self.ops, self.values, self.first = ops, values, ops[0] if ops else anchor


class ConversionPatternRewriter(Rewriter):
    """A rewriter whose replacements may change the type and the number of values.

    A value that is replaced by another type keeps its uses until the conversion ends, so the
    operands of an op that is yet to be converted still have their old types.
    """

    def __init__(
        self, config: ConversionConfig, progress: Progress, legalize: Callable[[Sequence[Op]], None]
    ) -> None:
        super().__init__()
        self.progress = progress
        self.converter: Converter | None = None
        """That of the pattern that is running."""
        self.matched: Op | None = None
        self.mapping = progress.mapping
        self._config = config
        self._legalize = legalize
        self._replaced_by: dict[Value, Converter | None] = {}
        self._homes: dict[Value, Block] = {}
        """Where each replaced value was defined, if that was in a region of several blocks."""
        self._materialized: dict[tuple[Value, tuple[Type, ...]], _Materialized] = {}
        self._erased_in_use: dict[Value, None] = {}
        self._built: list[Op] = []
        """The ops of all materializations."""
        self._constants: dict[Value, Op] = {}
        self._ranks: dict[Block, tuple[int, int]] = {}

    def replace_all_uses(self, old: Value, new: Value | Sequence[Value]) -> None:
        """Replaces `old` by one value, several or none, of any type."""
        if not isinstance(old, Value):
            as_values([old], "what is replaced")
        values = (new,) if isinstance(new, Value) else as_values(new, "a replacement")
        if old in values:
            if len(values) > 1:
                raise ValueError("a value cannot be among several that replace it")
            return
        if self.progress.answers:
            self.progress.remember([old])
        if len(values) == 1 and values[0].type is old.type:
            super().replace_all_uses(old, values[0])
        if old in self.mapping:
            raise ValueError(f"{old} was replaced already")
        self.mapping[old] = values
        self._replaced_by[old] = self.converter
        home = home_of(old)
        if home is not None and home.parent is not None and len(home.parent.blocks) > 1:
            self._homes[old] = home
        self.journal.append((dict.pop, self.mapping, old))

    def replace_op_with_multiple(self, op: Op, per_result: Sequence[Sequence[Value]]) -> None:
        """Erases `op`, and replaces each result by any number of values."""
        if len(per_result) != len(op.results):
            raise self._miscounted(op, len(per_result))
        for old, values in zip(op.results, per_result, strict=False):
            self.replace_all_uses(old, values)
        self._erase(op)

    def erase_op(self, op: Op) -> None:
        """Erases `op`. Whatever uses its results must be gone when the conversion ends."""
        for value in op.results:
            if value.users and value not in self.mapping:
                self._erased_in_use[value] = None
        self._erase(op)

    def lookup(self, old: Value) -> Sequence[Value]:
        """What `old` has been replaced by so far; itself if it has not been."""
        return self.progress.lookup(old)

    def remap(
        self, old: Value, converter: Converter | None = None, types: Sequence[Type] | None = None
    ) -> Sequence[Value]:
        """`old` as values of `types`, by default the converter's, materialized if need be."""
        converter = converter or self.converter
        values = self.progress.lookup(old)
        if converter is None and types is None:
            return values
        converter = converter or TypeConverter()
        wanted = converter.convert(old) if types is None else tuple(types)
        if converter.accepts(values, wanted):
            return values
        return self._target(old, wanted, converter)

    def apply_signature_conversion(self, block: Block, signature: SignatureConversion) -> Block:
        """Gives `block` new arguments, which replace the old. Returns the block."""
        if len(signature.types) != len(block.arguments):
            count = pluralize(len(signature.types), "argument")
            raise ValueError(
                f"the signature is for {count}, but the block has {len(block.arguments)}"
            )
        if self.progress.answers:
            self.progress.remember(block.arguments)
        self.progress.arguments[block] = types_of(block.arguments), signature.types
        arguments: list[Value] = []
        locations: dict[int, Location] = {}
        for index, (old, types) in enumerate(zip(block.arguments, signature.types, strict=True)):
            is_kept = len(types) == 1 and types[0] is old.type
            new = [old] if is_kept else [Value(type_, block, 0) for type_ in types]
            if block.locations and index in block.locations:
                positions = range(len(arguments), len(arguments) + len(new))
                locations |= dict.fromkeys(positions, block.locations[index])
            arguments += new
            self.replace_all_uses(old, signature.replacements.get(index, new))
        self.set_arguments(block, arguments + [Value(t, block, 0) for t in signature.added])
        if block.locations:
            self.journal.append((setattr, block, "locations", block.locations))
            block.locations = locations
        return block

    def convert_region_types(
        self, region: Region, converter: Converter, entry: SignatureConversion | None = None
    ) -> None:
        """Converts the arguments of every block; those of the first as `entry` says, if given."""
        for block in region.blocks:
            given = entry if block is region.entry else None
            signature = given or converter.convert_block_signature(block)
            self.apply_signature_conversion(block, signature)

    def legalize(self, subject: Op | Sequence[Op] | Region) -> None:
        """Converts ops, or those of a region, and all inside them, before the pattern goes on.

        If an illegal one cannot be converted, this raises a `MatchFailure`.
        """
        state = self.converter, self.matched, self.touched
        with self.excursion():
            try:
                ops = ops_of(subject) if isinstance(subject, Region) else subject
                self._legalize([ops] if isinstance(ops, Op) else ops)
            finally:
                self.converter, self.matched, self.touched = state

    def _target(
        self, old: Value, wanted: tuple[Type, ...], converter: Converter
    ) -> Sequence[Value]:
        """Materializes once, before the first op that needs it, and hoists it for the others."""
        user = insertion_anchor(self._first_need(old))
        known = self._materialized.get((old, wanted))
        if known is not None and known.first.is_live:
            anchor = common_anchor(known.first, user, home_of(old))
            if anchor is not known.first:
                with self.excursion():
                    self.before(anchor)
                    for op in known.ops:
                        self.move(op)
            return known.values

        build = partial(converter.materialize_target, self, old, wanted)
        ops, values = self._materialize(user, build, [old], wanted, "target")
        if not converter.accepts(values, wanted):
            raise _mistyped("target", values, wanted, user)
        self._materialized[old, wanted] = _Materialized(ops, values, user)
        self.journal.append((dict.pop, self._materialized, (old, wanted), None))
        return values

    def _first_need(self, old: Value) -> Op:
        """The op before which `old` is needed: the matched one, or else the insertion point."""
        matched, anchor = self.matched, self.anchor
        if matched is not None and matched in old.users:
            is_earlier = anchor and anchor.parent is matched.parent and anchor.is_before(matched)
            return anchor if anchor and is_earlier else matched
        if anchor is None:
            raise ValueError("ask for a value before replacing or erasing the op that uses it")
        return anchor

    def _materialize(
        self,
        anchor: Op,
        build: Callable[[], Sequence[Value] | None],
        inputs: Sequence[Value],
        wanted: Sequence[Type],
        kind: str,
    ) -> tuple[list[Op], Sequence[Value]]:
        """Builds a materialization before `anchor`. Its ops are exempt from legalization."""
        if not wanted:
            return [], ()
        touched, self.touched = self.touched, []
        try:
            with self.excursion():
                self.at(anchor)
                values = build() if self._config.build_materializations else None
                if values is None:
                    cast = UnrealizedConversionCastOp(inputs, wanted)
                    if self._config.mark_materializations:
                        cast.attributes = cast.attributes.updated({"__kind__": StringAttr(kind)})
                    values = self.insert(cast).results
            if any(home_of(v) is None and v not in self.mapping for v in values):
                problem = f"a {kind} materialization did not insert the op that it made"
                raise IRError(problem, anchor.origin, help="pass it to builder.insert")
            self._built += self.touched
            return [op for op in self.touched if op.parent is anchor.parent], values
        finally:
            self.touched = touched

    def finish(self, roots: Sequence[Op]) -> None:
        """Gives each use of a replaced value that is left a value of its old type."""
        for (old, _), known in self._materialized.items():
            values = self.lookup(old)
            if known.ops and known.first.is_live and types_of(values) == types_of(known.values):
                for stand_in, value in zip(known.values, values, strict=True):
                    self.replace_all_uses(stand_in, value)
                for op in reversed(known.ops):
                    self._erase(op)
        for old in list(self.mapping):
            if old.users:
                self._restore(old)
        for value in self._erased_in_use:
            if value.users and isinstance(erased := value.owner, Op) and not erased.is_live:
                note = Diagnostic("note", "it is used here", next(iter(value.users)).origin)
                problem = f"'{erased.name}' was erased, but its result is still used"
                raise ConversionError(problem, erased, notes=[note])
        check_unknown_branches(self.progress)
        if built := {op for op in self._built if op.is_live}:
            from conversion.legalize.scopes import repair_scopes  # most conversions leave none

            repair_scopes(roots, built, self._constants, self)

    def _restore(self, old: Value) -> None:
        values, converter = self.lookup(old), self._replaced_by[old]
        if len(values) != 1 or values[0].type is not old.type:
            home = self._latest_home(old, values)
            users: Iterable[Op] = map(insertion_anchor, old.users)
            anchor = reduce(lambda a, b: common_anchor(a, b, home), users)

            def build() -> Sequence[Value] | None:
                try:
                    built = converter.materialize_source(self, old, values) if converter else None
                except MatchFailure as failure:
                    problem = f"'{anchor.name}' needs a {old.type} that cannot be materialized"
                    raise ConversionError(f"{problem}: {failure.reason}", anchor) from None
                return None if built is None else (built,)

            _, values = self._materialize(anchor, build, values, [old.type], "source")
            if isinstance(old.owner, ConstantLike):
                self._constants[values[0]] = old.owner
            if values[0].type is not old.type:
                raise _mistyped("source", values, [old.type], anchor)
        Rewriter.replace_all_uses(self, old, values[0])

    def _latest_home(self, old: Value, values: Sequence[Value]) -> Block | None:
        """The block, of those that define `old` and `values`, that all the others dominate.

        That of `old` counts because a buffer may hold its elements only from there on.
        """
        homes = dict.fromkeys(filter(None, map(home_of, values)))
        own = self._homes.get(old)
        if own is not None and own.parent_op is not None and not own.is_erased:
            homes[own] = None
        return max(homes, key=self._rank) if len(homes) > 1 else next(iter(homes), None)

    def _rank(self, block: Block) -> tuple[int, int]:
        if block not in self._ranks:
            assert block.parent is not None and block.parent_op is not None
            depth = len(list(block.parent_op.ancestors()))
            self._ranks |= {b: (depth, rank) for rank, b in enumerate(ordered_blocks(block.parent))}
        return self._ranks[block]


def _mistyped(kind: str, values: Sequence[Value], wanted: Sequence[Type], user: Op) -> IRError:
    given, asked = (", ".join(map(str, types)) for types in (types_of(values), wanted))
    return IRError(f"a {kind} materialization gave ({given}) for ({asked})", user.origin)
