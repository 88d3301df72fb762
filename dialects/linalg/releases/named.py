"""The named ops of linalg that are gone, or that today's ops say with attributes."""

from typing import ClassVar

from conversion import (
    I64,
    SEGMENTS,
    ArrayAttr,
    ArrayCodec,
    Attr,
    Block,
    Builder,
    DenseElementsAttr,
    DialectEnumCodec,
    IntegerCodec,
    MemRefType,
    Op,
    Operand,
    Region,
    Result,
    ShapedType,
    TensorType,
    Value,
    attr,
    expect,
    segment_sizes,
)
from conversion.releases import AsRead, Editor, OlderForm, Spellings, Use
from dialects.common.releases import read_as_older
from dialects.linalg import named_table, ops as linalg, winograd
from dialects.linalg.bodies import Scalars
from dialects.linalg.releases.structured import generalize
from dialects.linalg.rules import UNSIGNED_INTEGERS, scalar_type
from dialects.linalg.structured import StructuredOp, maps_from_letters

SPELLINGS = Spellings()

read_as_older(SPELLINGS, linalg.PoolingOp, UNSIGNED_INTEGERS)

_UNSTRIDED = {"conv_1d_ncw", "conv_1d_nwc", "conv_2d_nhwc", "conv_3d_ncdhw", "conv_3d_ndhwc"}


@SPELLINGS.writing(linalg.NamedOp, 20)
def _leave_defaults_unsaid(op: linalg.NamedOp, editor: Editor) -> None:
    if isinstance(op, linalg.ContractOp) and list(op.maps()) == list(op.default_maps()):
        editor.set_attributes(op, {"indexing_maps": None})
    if editor.release < 15 and getattr(op, "cast", None) == "cast_signed":
        editor.set_attributes(op, {"cast": None})


@SPELLINGS.writing(linalg.ConvolutionOp, 14)
def _state_strides(op: linalg.ConvolutionOp, editor: Editor) -> None:
    is_as_read = isinstance(editor.file.spelled_as.get(op.origin), AsRead)
    if not (is_as_read and editor.release == 13):  # 13's ops for special cases need none
        ones = DenseElementsAttr.of(TensorType((op.window_rank,), I64), [1])
        factors = {"strides": op.strides or ones, "dilations": op.dilations or ones}
        editor.set_attributes(op, factors)


SPELLINGS.rename("linalg.conv_2d_ngchw_gfchw", "linalg.conv_2d_ngchw_fgchw", 17, 15)
SPELLINGS.introduce(15, "linalg", "conv_2d_ngchw_fgchw")


_MISNAMED = linalg.NAMED_OPS["conv_2d_ngchw_fgchw"]


@SPELLINGS.reinterpreting(_MISNAMED, 17)
def _read_misnamed_convolution(op: linalg.NamedOp, editor: Editor) -> None:
    """Up to 17, the filter had its groups first, whatever the name said."""
    editor.become(op, "linalg.conv_2d_ngchw_gfchw")


@SPELLINGS.writing(_MISNAMED, 17)
def _write_misnamed_convolution(op: linalg.NamedOp, editor: Editor) -> None:
    filters, groups = expect(op.operands[1], ShapedType).type.shape[:2]
    if editor.input_may_be_release and (filters == groups or None in (filters, groups)):
        raise editor.ambiguous(op, "the order of the filter's dimensions")
    generalize(op, editor)


@SPELLINGS.reading(linalg.ConvolutionOp)
def _ignore_strides(op: linalg.ConvolutionOp, editor: Editor) -> None:
    """These convolutions of 13 had no strides or dilations, and took no notice of any."""
    if op.name.removeprefix("linalg.") in _UNSTRIDED:
        editor.set_attributes(op, {"strides": None, "dilations": None})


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
    variant = type("Variant", (_Variant,), members)
    SPELLINGS.form(f"linalg.{today}", until, since, use=Use.BESIDES)(variant)


class _Retired(StructuredOp, OlderForm):
    """A named op that no later op replaced. It is read as the `generic` that it stands for."""

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        self.verify_signature()
        generalize(self, editor)

    @classmethod
    def downgrade(cls, op: linalg.GenericOp, editor: Editor) -> Op | None:
        as_read = editor.file.spelled_as[op.origin]
        assert isinstance(as_read, AsRead)
        if as_read.attributes[SEGMENTS] is not op.attributes[SEGMENTS]:
            return None
        older = cls.create(op.operands, [value.type for value in op.results], as_read.attributes)
        if tuple(older.maps()) != tuple(op.maps()):
            return None
        return older if steps(older.scalar_body()) == steps(op.body) else None


def steps(body: Region) -> list[object]:
    """What a body computes, in a form that is equal for equal bodies."""
    values: list[Value] = [*body.entry.arguments, *(v for op in body.entry for v in op.results)]
    numbers = {value: number for number, value in enumerate(values)}
    return [(op.signature(), *map(numbers.get, op.operands)) for op in body.entry]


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
    SPELLINGS.form("linalg.generic", 13, 13, use=Use.AS_READ)(retired)


class _Elemwise(linalg.NamedOp, _Retired):
    """It cast its inputs, which could be scalars, and applied the function that `fun` names."""

    fun: Attr[str] = attr(kw_only=True)
    cast: Attr[str | None] = attr(default=None, codec=linalg.CASTS)

    def arity(self) -> int:
        return named_table.FUNCTIONS[self.fun]

    def scalar_body(self) -> Region:
        block = Block(scalar_type(value.type) for value in self.operands)
        scalars = Scalars(self, Builder(block, self.origin))
        *inputs, output = block.arguments
        operands = [scalars.cast(v, output.type, self.cast == "cast_unsigned") for v in inputs]
        scalars.builder.insert(linalg.YieldOp([scalars.apply(self.fun, *operands)]))
        return Region(block)


@SPELLINGS.form("linalg.generic", 20, 15, use=Use.AS_READ)
class ElemwiseUnaryOp(_Elemwise, name="linalg.elemwise_unary"):
    fun: Attr[str] = attr(
        default="exp",
        kw_only=True,
        codec=DialectEnumCodec("linalg.unary_fn", " ".join(named_table.UNARY)),
    )


@SPELLINGS.form("linalg.generic", 20, 15, use=Use.AS_READ)
class ElemwiseBinaryOp(_Elemwise, name="linalg.elemwise_binary"):
    fun: Attr[str] = attr(
        default="add",
        kw_only=True,
        codec=DialectEnumCodec("linalg.binary_fn", " ".join(named_table.BINARY_FUNCTIONS)),
    )


_CONVOLUTIONS = {3: "conv_1d_nwc_wcf", 4: "conv_2d_nhwc_hwcf", 5: "conv_3d_ndhwc_dhwcf"}
_FACTORS = ArrayCodec(IntegerCodec())


@SPELLINGS.form(" ".join(f"linalg.{name}" for name in _CONVOLUTIONS.values()), 13, use=Use.BESIDES)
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
