"""Structured ops."""

from collections.abc import Sequence
from typing import ClassVar

from conversion.ir.affine import AffineMap
from conversion.ir.attributes import ArrayAttr, StringAttr
from conversion.ir.base import Type
from conversion.ir.builder import Builder
from conversion.ir.builtin import OLDEST_RELEASE
from conversion.ir.codecs import ArrayOf, DialectEnum, Integer, Keywords
from conversion.ir.constraints import of_rank
from conversion.ir.core import Block, Op, Region, Value
from conversion.ir.declaration import SEGMENTS, segment_sizes
from conversion.ir.elements import DenseElementsAttr
from conversion.ir.fields import Attr, Operand, Operands, OptionalResult, Result, attr, operand, result
from conversion.ir.types import I32, I64, IndexType, MemRefType, ShapedType, TensorType
from conversion.releases.editor import Editor
from conversion.releases.table import OlderForm
from conversion.text.parser import Parser
from conversion.text.state import OpState
from dialects.linalg import ops as linalg
from dialects.linalg import winograd
from dialects.linalg.bodies import Scalars
from dialects.linalg.structured import StructuredOp, maps_from_letters, rank_of, scalar_type
from dialects.memref import ops as memref
from dialects.releases.table import SPELLINGS
from dialects.releases.tensor import size_of
from dialects.tensor.ops import EmptyOp

_ONE_EACH = {SEGMENTS: segment_sizes((1, 1))}


def _as_generic(op: StructuredOp, body: Region) -> linalg.GenericOp:
    maps = tuple(op.maps())
    kept = maps[-1].positions
    iterators = tuple("parallel" if d in kept else "reduction" for d in range(maps[0].dims))
    tensors = [value.type for value in op.outs if isinstance(value.type, TensorType)]
    generic = linalg.GenericOp([], [], maps, iterators, body, tensors=tensors)
    generic.operands = op.operands
    sizes = segment_sizes((len(op.ins), len(op.outs)))
    generic.attributes = generic.attributes.updated({SEGMENTS: sizes})
    return generic


@SPELLINGS.fallback(StructuredOp)
def _generalize(op: StructuredOp, editor: Editor) -> None:
    body = editor.take_region(op.regions[0]) if op.regions else op.scalar_body()
    editor.replace(op, _as_generic(op, body))


@SPELLINGS.writing(linalg.NamedOp, 20)
def _leave_defaults_unsaid(op: linalg.NamedOp, editor: Editor) -> None:
    if isinstance(op, linalg.ContractOp) and list(op.maps()) == list(op.default_maps()):
        editor.set_attributes(op, {"indexing_maps": None})
    if editor.release < 15 and getattr(op, "cast", None) == "cast_signed":
        editor.set_attributes(op, {"cast": None})


@SPELLINGS.writing(linalg.ConvolutionOp, 14)
def _state_strides(op: linalg.ConvolutionOp, editor: Editor) -> None:
    as_read = editor.file.spelled_as.get(op.origin)
    if as_read is None:
        ones = DenseElementsAttr.of(TensorType((op.window_rank,), I64), [1])
        editor.set_attributes(op, {"strides": op.strides or ones, "dilations": op.dilations or ones})


@SPELLINGS.reading(linalg.GenericOp)
def _read_older_generic(op: linalg.GenericOp, editor: Editor) -> None:
    """Up to 15, a loop over a window had a kind of its own. It is a reduction."""
    if isinstance(kinds := op.attributes.get("iterator_types"), ArrayAttr):
        if StringAttr("window") in kinds.elements:
            editor.file.spelled_in(OLDEST_RELEASE, 15)
            editor.file.spelled_as[op.origin] = kinds


class _Parenthesized(OlderForm):
    """It took its operands in parentheses."""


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
        return len(self.operands) == 2

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        editor.become(self, today, **_ONE_EACH)

    @classmethod
    def downgrade(cls, op: linalg.FillOp, editor: Editor) -> Op:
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
            _generalize(self, editor)
        else:
            super().upgrade(editor, today)

    @classmethod
    def downgrade(cls, op: Op, editor: Editor) -> Op | None:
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
    if editor.release >= 15 and isinstance(cast, Op) and editor.is_implied(cast):
        op.assign_operands((cast.operands[0], op.operands[1]))


@SPELLINGS.reading(linalg.FillOp)
def _cast_before_filling(op: linalg.FillOp, editor: Editor) -> None:
    """From 15 to 21, the value could be of another type than the elements."""
    if len(op.operands) == 2 and editor.file.spelled_until < 22:
        value, output = op.operands
        element = scalar_type(output.type)
        if value.type is not element and all(isinstance(t, _Real) for t in (value.type, element)):
            editor.file.spelled_in(15, 21)
            block = Block()
            Scalars(op, Builder(block)).cast(value, element)
            block.remove(cast := block.terminator)
            op.assign_operands((editor.implied(cast), output))


@SPELLINGS.reading(linalg.MapOp)
def _add_init_argument(op: linalg.MapOp, editor: Editor) -> None:
    """Up to 21, the body did not get the element that it replaces."""
    blocks = [block for region in op.regions for block in region.blocks]
    if len(blocks) == 1 and len(blocks[0].arguments) == len(op.operands) - 1:
        editor.file.spelled_in(16, 21)
        editor.add_argument(blocks[0], scalar_type(op.operands[-1].type))


@SPELLINGS.form("linalg.map", 21, 16, also=True, preferred=True)
class MapOp(linalg.MapOp, OlderForm, name="linalg.map"):
    """Its body took only the inputs."""

    @classmethod
    def downgrade(cls, op: linalg.MapOp, editor: Editor) -> Op | None:
        if op.uses_element(op.input_count):
            return None
        op.body.entry.arguments = op.body.entry.arguments[:-1]
        return op


class _Variant(linalg.FixedContractionOp, OlderForm):
    """A contraction that today's op says with an attribute."""

    casts: ClassVar[str | None] = None

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        if self.casts:
            editor.become(self, today, cast=linalg.CASTS.encode(self.casts))
        else:
            editor.become(self, today, indexing_maps=ArrayAttr(tuple(self.maps())))

    @classmethod
    def downgrade(cls, op: linalg.ContractOp, editor: Editor) -> Op | None:
        is_alike = tuple(op.maps()) == maps_from_letters(cls.indexing)
        if not is_alike or (op.cast == "cast_unsigned") != bool(cls.casts):
            return None
        editor.set_attributes(op, {"indexing_maps": None, "cast": None})
        return op


for today, suffix, since, until, indexing in [
    ("matmul", "transpose_a", 17, 21, "km,kn->mn"),
    ("matmul", "transpose_b", 16, 21, "mk,nk->mn"),
    ("matmul", "unsigned", 14, 18, "mk,kn->mn"),
    ("batch_matmul", "transpose_a", 17, 21, "bkm,bkn->bmn"),
    ("batch_matmul", "transpose_b", 16, 21, "bmk,bnk->bmn"),
]:
    members = {"name": f"linalg.{today}_{suffix}", "indexing": indexing}
    members |= {"casts": "cast_unsigned", "cast": "cast_unsigned"} if suffix == "unsigned" else {}
    SPELLINGS.form(f"linalg.{today}", until, since, also=True)(type("Variant", (_Variant,), members))


class _Retired(StructuredOp, OlderForm):
    """A named op that has no heir. It is read as the `generic` that it stands for."""

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        self.verify_signature()
        _generalize(self, editor)


for name, indexing in {
    "matmul_column_major": "km,nk->nm",
    "conv_1d_nwc": "nWc,fwc->nxf",
    "conv_3d_ndhwc": "nDHWc,fdhwc->nzyxf",
    "conv_1d_input_ncw_filter_wcf": "ncW,wcf->nfx",
    "conv_2d_input_nchw_filter_hwcf": "ncHW,hwcf->nfyx",
    "conv_3d_input_ncdhw_filter_dhwcf": "ncDHW,dhwcf->nfzyx",
}.items():
    members = {"name": f"linalg.{name}", "indexing": indexing}
    retired = type("Retired", (linalg.ConvolutionOp, _Retired), members)
    SPELLINGS.form("linalg.generic", 13, 13, only_as_read=True)(retired)


class _Elemwise(linalg.NamedOp, _Retired):
    """It cast its inputs, which could be scalars, and applied the function that `fun` names."""

    cast: Attr[str | None] = attr(default=None, codec=linalg.CASTS)

    def scalar_body(self) -> Region:
        block = Block(scalar_type(value.type) for value in self.operands)
        scalars = Scalars(self, Builder(block, self.origin))
        *inputs, output = block.arguments
        operands = [scalars.cast(v, output.type, self.cast == "cast_unsigned") for v in inputs]
        scalars.builder.insert(linalg.YieldOp([scalars.apply(getattr(self, "fun"), *operands)]))
        return Region(block)


@SPELLINGS.form("linalg.generic", 20, 15, only_as_read=True)
class ElemwiseUnaryOp(_Elemwise, name="linalg.elemwise_unary"):
    function = "exp"

    fun: Attr[str] = attr(default="exp", codec=DialectEnum("linalg.unary_fn", " ".join(UNARY)))


@SPELLINGS.form("linalg.generic", 20, 15, only_as_read=True)
class ElemwiseBinaryOp(_Elemwise, name="linalg.elemwise_binary"):
    function = "add"

    fun: Attr[str] = attr(default="add", codec=DialectEnum("linalg.binary_fn", " ".join(BINARY_KINDS)))


_CONVOLUTIONS = {3: "conv_1d_nwc_wcf", 4: "conv_2d_nhwc_hwcf", 5: "conv_3d_ndhwc_dhwcf"}
_FACTORS = ArrayOf(Integer())


@SPELLINGS.form(" ".join(f"linalg.{name}" for name in _CONVOLUTIONS.values()), 13, also=True)
class ConvOp(OlderForm, name="linalg.conv", format="`(` operands `)` attr-dict `:` type(operands)"):
    """A convolution of buffers of any rank, with the filter first."""

    filter: Operand[MemRefType]
    input: Operand[MemRefType]
    output: Operand[MemRefType]
    strides: Attr[tuple[int, ...] | None] = attr(default=None, codec=_FACTORS)
    dilations: Attr[tuple[int, ...] | None] = attr(default=None, codec=_FACTORS)

    def fits(self) -> bool:
        return self.output.type.rank in _CONVOLUTIONS

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        padding = self.attributes.get("padding")
        is_padded = isinstance(padding, DenseElementsAttr) and any(padding.stored_values())
        self.require(not is_padded, "can be read only without padding; pad its input instead")
        factors = {
            key: DenseElementsAttr.of(TensorType((len(given),), I64), given)
            for key, given in (("strides", self.strides), ("dilations", self.dilations))
            if given
        }
        kind = linalg.NAMED_OPS[_CONVOLUTIONS[self.output.type.rank]]
        operands, sizes = [self.input, self.filter, self.output], segment_sizes((2, 1))
        editor.replace(self, kind.create(operands, (), {SEGMENTS: sizes, **factors}))

    @classmethod
    def downgrade(cls, op: linalg.ConvolutionOp, editor: Editor) -> Op | None:
        if op.results or len({scalar_type(value.type) for value in op.operands}) > 1:
            return None
        given = {"strides": op.strides, "dilations": op.dilations}
        factors = {key: _FACTORS.encode(each.integers()) for key, each in given.items() if each}
        return cls.create([op.operands[1], op.operands[0], op.operands[2]], (), factors)


class _Winograd(
    OlderForm,
    format="attr-dict `m` `(` $m `)` `r` `(` $r `)` `ins` `(` $input `:` type($input) `)`"
    " `outs` `(` $output `:` type($output) `)` `->` type($result)",
):
    """The two sizes were attributes of their own."""

    input: Operand[TensorType]
    output: Operand[TensorType]
    m: Attr[int]
    r: Attr[int]
    result: Result[TensorType]

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        sizes = winograd.SIZES.by_word.get(f"F_{self.m}_{self.r}")
        self.require(sizes, f"expects m and r to be {winograd.SIZES.description}")
        editor.become(self, today, m=None, r=None, fmr=sizes)

    @classmethod
    def downgrade(cls, op: winograd.WinogradFilterTransformOp, editor: Editor) -> Op:
        m, r = map(int, op.fmr.split("_")[1:])
        return cls(op.input, op.output, m, r, op.result.type)


for part in "filter", "input", "output":
    name = f"linalg.winograd_{part}_transform"
    SPELLINGS.form(name, 20, 19)(type("Winograd", (_Winograd,), {"name": name}))
