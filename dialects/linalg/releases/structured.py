"""`generic`, `map`, `fill` and `copy`."""

from collections.abc import Sequence
from typing import ClassVar

from conversion import (
    INDEX,
    OLDEST_RELEASE,
    SEGMENTS,
    AffineDim,
    AffineMap,
    ArrayCodec,
    Attr,
    Block,
    Builder,
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    KeywordCodec,
    MemRefType,
    Op,
    Operands,
    OpState,
    Parser,
    Printer,
    Region,
    StringAttr,
    TensorType,
    Type,
    Value,
    attr,
    segment_sizes,
)
from conversion.releases import AsRead, Editor, OlderForm, Spellings, Use, misfit
from dialects.arith.ops import CastOp
from dialects.common.releases import apply_later_rules
from dialects.linalg import ops as linalg
from dialects.linalg.bodies import Scalars
from dialects.linalg.rules import rank_of, scalar_type
from dialects.linalg.structured import StructuredOp
from dialects.memref import ops as memref
from dialects.memref.releases.reshapes import size_of
from dialects.tensor.ops import EmptyOp

SPELLINGS = Spellings()

_ONE_EACH = {SEGMENTS: segment_sizes((1, 1))}
_Number = IntegerType | FloatType | ComplexType


SPELLINGS.writing(StructuredOp)(apply_later_rules)
SPELLINGS.refuse(linalg.GenericOp, 15, "form without outputs", lambda op: not op.outs)


def _writes_along_reduction(op: linalg.GenericOp) -> bool:
    written = (each for indexing in op.maps()[op.input_count :] for each in indexing.results)
    loops = {
        leaf.position for each in written for leaf in each.leaves() if isinstance(leaf, AffineDim)
    }
    return any(op.iterator_types[loop] == "reduction" for loop in loops)


SPELLINGS.refuse(linalg.GenericOp, 15, "output indexed by a reduction", _writes_along_reduction)


@SPELLINGS.fallback(StructuredOp)
def generalize(op: StructuredOp, editor: Editor) -> None:
    """Replaces an op with the `generic` that it stands for."""
    replace_with_generic(
        op, editor.take_region(op.regions[0]) if op.regions else op.scalar_body(), editor
    )


def replace_with_generic(op: StructuredOp, body: Region, editor: Editor) -> None:
    """Replaces an op with a `generic` that has its operands and maps, and this body."""
    maps = tuple(op.maps())
    kept = maps[-1].positions
    iterators = tuple("parallel" if d in kept else "reduction" for d in range(maps[0].dims))
    tensors = [value.type for value in op.results if isinstance(value.type, TensorType)]
    generic = linalg.GenericOp([], [], maps, iterators, body, tensors=tensors)
    _assign_operands(generic, op.ins, op.outs, editor)
    editor.replace(op, generic)


def _assign_operands(op: Op, ins: Sequence[Value], outs: Sequence[Value], editor: Editor) -> None:
    op.assign_operands((*ins, *outs))
    editor.set_attributes(op, {SEGMENTS: segment_sizes((len(ins), len(outs)))})


_WITH_WINDOWS = KeywordCodec(
    {word: (word, stored) for word, stored in linalg.ITERATOR_TYPE.by_word.items()}
    | {"window": ("window", StringAttr("window"))}
)


@SPELLINGS.form("linalg.generic", 15, use=Use.AS_READ)
class WindowedGenericOp(linalg.GenericOp, OlderForm, name="linalg.generic"):
    """A loop over a window had a kind of its own. It is a reduction."""

    iterator_types: Attr[tuple[str, ...]] = attr(codec=ArrayCodec(_WITH_WINDOWS))

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        kinds = [kind.replace("window", "reduction") for kind in self.iterator_types]
        editor.become(self, today, iterator_types=linalg.ITERATOR_TYPES.encode(kinds))

    @classmethod
    def downgrade(cls, op: linalg.GenericOp, editor: Editor) -> Op | None:
        as_read = editor.file.spelled_as[op.origin]
        assert isinstance(as_read, AsRead)
        kinds = as_read.attributes["iterator_types"]
        if len(getattr(kinds, "elements", ())) != len(op.iterator_types):
            return None
        editor.set_attributes(op, {"iterator_types": kinds})
        return op


@SPELLINGS.reading(linalg.GenericOp)
def _add_destinations(op: linalg.GenericOp, editor: Editor) -> None:
    """In 12, a result needed no operand to start from: the inputs gave its sizes."""
    if not op.results or misfit(op, type(op)) or op.outs or not op.body.blocks:
        return
    maps = op.indexing_maps
    if len(maps) != len(op.operands) + len(op.results):
        return
    editor.file.spelled_in(OLDEST_RELEASE, OLDEST_RELEASE)
    extents = {
        loop: (value, dimension)
        for value, indexing in zip(op.operands, maps, strict=False)
        for dimension, loop in enumerate(indexing.positions[: rank_of(value)])
        if loop is not None
    }
    outs = []
    for value, indexing in zip(op.tensors, maps[len(op.operands) :], strict=True):
        pairs = zip(indexing.positions, value.type.shape, strict=False)
        loops = [loop for loop, size in pairs if size is None]
        op.require(extents.keys() >= set(loops), "has a result whose size no input gives")
        sizes = [size_of(*extents[loop or 0], editor) for loop in loops]
        outs.append(editor.implied(EmptyOp(value.type, sizes)))
        editor.add_argument(op.body.entry, value.type.element)
    _assign_operands(op, op.ins, outs, editor)


@SPELLINGS.writing(linalg.GenericOp, OLDEST_RELEASE)
def _drop_destinations(op: linalg.GenericOp, editor: Editor) -> None:
    is_read = any(map(op.uses_element, range(op.input_count, len(op.operands))))
    is_implied = all(editor.is_implied(value.owner) for value in op.outs)
    if op.results and is_implied and not is_read and not editor.is_generic:
        op.body.entry.arguments = op.body.entry.arguments[: op.input_count]
        _assign_operands(op, op.ins, (), editor)


@SPELLINGS.form("linalg.generic", OLDEST_RELEASE, use=Use.AS_READ)
class IndexedGenericOp(linalg.GenericOp, OlderForm, name="linalg.indexed_generic"):
    """Its body first took the position in each loop."""

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        loops = len(self.iterator_types)
        has_indices = self.body.blocks and len(self.body.entry.arguments) >= loops
        self.require(has_indices, "expects a body that takes an index for each loop")
        block = self.body.entry
        with editor.excursion():
            editor.at_start(block)
            for loop, index in enumerate(block.arguments[:loops]):
                editor.replace_uses(index, editor.implied(linalg.IndexOp(loop)))
        editor.set_arguments(block, block.arguments[loops:])
        editor.become(self, today)

    def argument_hints(self, region: Region) -> Sequence[str]:
        return ()


@SPELLINGS.writing(linalg.GenericOp, OLDEST_RELEASE)
def _pass_indices(op: linalg.GenericOp, editor: Editor) -> None:
    positions = [each for each in op.find(linalg.IndexOp) if each.enclosing(StructuredOp) is op]
    as_read = editor.file.spelled_as.get(op.origin)
    if positions or (isinstance(as_read, AsRead) and as_read.kind is IndexedGenericOp):
        block = op.body.entry
        indices = [Value(INDEX, block, 0) for _ in op.iterator_types]
        editor.set_arguments(block, [*indices, *block.arguments])
        for position in positions:
            editor.replace(position, [indices[position.dim]])
        editor.become(op, IndexedGenericOp)


@SPELLINGS.form("linalg.fill", 14, 13)
class FillOp(
    linalg.FillOp,
    OlderForm,
    name="linalg.fill",
    format="custom<call>($inputs, $outputs, $tensors)",
):
    """`fill(value, output)`."""

    equal_variadics = True
    is_output_first: ClassVar[bool] = False

    inputs: Operands[Type]

    @property
    def input_count(self) -> int:
        return 1

    def fits(self) -> bool:
        return len(self.operands) == 2 and SEGMENTS not in self.attributes

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        editor.become(self, today, **_ONE_EACH)

    @classmethod
    def downgrade(cls, op: Op, editor: Editor) -> Op | None:
        return cls.create(op.operands, [value.type for value in op.results])

    @classmethod
    def parse_call(cls, parser: Parser, state: OpState) -> None:
        start, names = parser.position, parser.delimited("(", parser.operand, ")")
        parser.attribute_dict(state)
        parser.expect(":")
        types = parser.types()
        if len(names) != 2 or len(types) != 2:
            raise parser.error("expected two operands", start)
        if cls.is_output_first:
            names, types = names[::-1], types[::-1]
        if not isinstance(types[1], TensorType | MemRefType):
            raise parser.error("expected a tensor or buffer to write", start)
        state.set_operands("inputs", names[:1], types[:1])
        state.set_operands("outputs", names[1:], types[1:])
        state.types["tensors"] = parser.arrow_types()

    def print_call(self, printer: Printer) -> str:
        values = self.operands[:: -1 if self.is_output_first else 1]
        text = f"({printer.values(values)}){printer.attribute_dict(self)}"
        return f"{text} : {printer.types_of(values)}{printer.arrow_types(self.results)}"


@SPELLINGS.form("linalg.fill", 12)
class OutputFirstFillOp(FillOp, name="linalg.fill"):
    """`fill(output, value)`."""

    is_output_first = True


@SPELLINGS.form("linalg.copy", 14)
class CopyOp(FillOp, name="linalg.copy"):
    """`copy(input, output)`, of buffers, whose dimensions it could permute."""

    input_order: Attr[AffineMap | None] = attr(default=None, key="inputPermutation")
    output_order: Attr[AffineMap | None] = attr(default=None, key="outputPermutation")

    def maps(self) -> Sequence[AffineMap]:
        identity = AffineMap.identity(rank_of(self.operands[1]))
        return [self.input_order or identity, self.output_order or identity]

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        if self.input_order or self.output_order:
            generalize(self, editor)
        else:
            super().upgrade(editor, today)

    @classmethod
    def downgrade(cls, op: Op, editor: Editor) -> Op | None:
        if editor.release == 14 != editor.file.read_as:
            return None  # it was gone by the time that 14 was released
        source, target = (value.type for value in op.operands)
        if isinstance(source, MemRefType) and isinstance(target, MemRefType):
            return cls.create(op.operands) if source.element is target.element else None
        return None


@SPELLINGS.fallback(memref.CopyOp)
def _copy_with_linalg(op: memref.CopyOp, editor: Editor) -> None:
    if all(isinstance(value.type, MemRefType) for value in op.operands):
        editor.replace(op, linalg.CopyOp.create(op.operands, (), _ONE_EACH))


@SPELLINGS.writing(linalg.FillOp, 21)
def _cast_while_filling(op: linalg.FillOp, editor: Editor) -> None:
    cast = op.operands[0].owner
    if editor.release >= 15 and isinstance(cast, CastOp) and editor.is_implied(cast):
        op.assign_operands((cast.input, op.operands[1]))


@SPELLINGS.reading(linalg.FillOp)
def _cast_before_filling(op: linalg.FillOp, editor: Editor) -> None:
    """From 15 to 21, the value could be of another type than the elements."""
    if len(op.operands) == 2 and not isinstance(op, OlderForm):
        value, output = op.operands
        element = scalar_type(output.type)
        are_numbers = isinstance(value.type, _Number | IndexType) and isinstance(element, _Number)
        if value.type is not element and are_numbers:
            editor.file.spelled_in(15, 21)
            block = Block()
            cast = Scalars(op, Builder(block)).cast(value, element)
            for step in list(block):
                block.remove(step)
                editor.implied(step)
            op.assign_operands((cast, output))


@SPELLINGS.reading(linalg.MapOp)
def _add_init_argument(op: linalg.MapOp, editor: Editor) -> None:
    """Up to 21, the body did not get the element that it replaces."""
    blocks = [block for region in op.regions for block in region.blocks]
    if len(blocks) == 1 and len(blocks[0].arguments) == len(op.operands) - 1:
        editor.file.spelled_in(16, 21)
        editor.add_argument(blocks[0], scalar_type(op.operands[-1].type))


@SPELLINGS.form("linalg.map", 21, 16, use=Use.LOOKALIKE)
class MapOp(linalg.MapOp, OlderForm, name="linalg.map"):
    """Its body took only the inputs."""

    @classmethod
    def downgrade(cls, op: linalg.MapOp, editor: Editor) -> Op | None:
        if op.uses_element(op.input_count):
            return None
        op.body.entry.arguments = op.body.entry.arguments[:-1]
        return op
