"""The named ops whose body, for some element types, was not the one that they have today.

Where the releases differ, the op becomes a `generic` that states its body.
"""

from collections.abc import Sequence
from typing import NamedTuple

from conversion import (
    I1,
    I64,
    INDEX,
    AffineMap,
    Block,
    Builder,
    ComplexType,
    DictAttr,
    FloatType,
    Op,
    Region,
    ShapedType,
)
from conversion.releases import Editor, Spellings
from dialects.arith import ops as arith
from dialects.arith.releases import compare_and_select
from dialects.linalg import named_table, ops as linalg
from dialects.linalg.releases.named import steps
from dialects.linalg.releases.structured import generalize, replace_with_generic
from dialects.linalg.rules import scalar_type

SPELLINGS = Spellings()

_PLAIN_ARITHMETIC: dict[type[Op], type[Op]] = {
    arith.OrIOp: arith.AddIOp,
    arith.AndIOp: arith.MulIOp,
}
"""Up to 14, booleans were added and multiplied like other integers, and so modulo 2."""
_COMPARISONS: dict[type[Op], str] = {arith.MaximumFOp: "ogt", arith.MinimumFOp: "olt"}
"""Up to 13, a pooling kept the float so far only where it compared so. That forgets a NaN."""

_ONLY_FLOATS_IN_13 = {
    "linalg.conv_1d",
    "linalg.conv_2d",
    "linalg.conv_3d",
    "linalg.conv_1d_nwc_wcf",
    "linalg.conv_2d_nhwc_hwcf",
    "linalg.conv_3d_ndhwc_dhwcf",
    "linalg.depthwise_conv_2d_nhwc_hwcm",
}


class _Generalized(NamedTuple):
    """A named op that was read as a `generic`, and what tells that this has not changed since."""

    kind: type[linalg.NamedOp]
    attributes: DictAttr
    maps: Sequence[AffineMap]
    steps: list[object]


def _has_other_meaning(op: linalg.NamedOp, release: int) -> bool:
    """Whether the op computed something else in the release."""
    element = scalar_type(op.operands[-1].type)
    if op.function in ("max", "min"):
        return release <= 13 and isinstance(element, FloatType)
    return release <= 14 and element is I1 and op.accumulates and op.function in ("", "sum")


def _takes_elements(op: linalg.NamedOp, release: int) -> bool:
    """Whether the release's op could build a body for the operands' element types."""
    output, elements = scalar_type(op.operands[-1].type), {scalar_type(v.type) for v in op.operands}
    is_uniform = len(elements) == 1
    if isinstance(op, linalg.FillOp):
        return release > 13 or output is not INDEX
    if op.function.endswith("_unsigned") and isinstance(op, linalg.PoolingOp):
        return release < 22 or not (isinstance(output, FloatType) or output is I1)
    if (release == 12 and op.accumulates) or (release == 13 and op.name in _ONLY_FLOATS_IN_13):
        return is_uniform and isinstance(output, FloatType)
    if any(isinstance(element, ComplexType) for element in elements):
        return release >= (15 if is_uniform else 22)
    return is_uniform or release > 20 or op.name != "linalg.batch_reduce_matmul"


def _older_body(op: linalg.NamedOp, editor: Editor) -> Region:
    body = op.scalar_body()
    with editor.excursion():
        for step in list(body.entry):
            if plain := _PLAIN_ARITHMETIC.get(type(step)):
                editor.become(step, plain, **plain.declaration.defaults)
            elif predicate := _COMPARISONS.get(type(step)):
                lhs, rhs = step.operands
                editor.replace(step, [compare_and_select(predicate, lhs, rhs, editor.before(step))])
    return body


def _body_on_indices(op: linalg.NamedOp) -> Region:
    """Up to 19, `index` counted as an integer. It gets the body that `i64` has today."""
    types = [value.type for value in op.operands]
    as_integers = [t.replace(element=I64) if isinstance(t, ShapedType) else I64 for t in types]
    stand_in = op.create(
        Block(as_integers).arguments, as_integers[-1:] * len(op.results), op.attributes
    )
    stand_in.origin = op.origin
    stand_in.verify_signature()
    model, body = stand_in.scalar_body().entry, Block([INDEX] * len(types))
    values, builder = (
        dict(zip(model.arguments, body.arguments, strict=True)),
        Builder(body, op.origin),
    )
    for step in model:
        operands = [values[value] for value in step.operands]
        copy = builder.insert(step.create(operands, [INDEX] * len(step.results), step.attributes))
        values.update(zip(step.results, copy.results, strict=True))
    return Region(body)


@SPELLINGS.reinterpreting(linalg.NamedOp, 19)
def _read_body(op: linalg.NamedOp, editor: Editor) -> None:
    computes = op.accumulates or op.function in named_table.BINARY
    if computes and {scalar_type(value.type) for value in op.operands} == {INDEX}:
        body = _body_on_indices(op)
    elif op.operands and _has_other_meaning(op, editor.file.read_as):
        op.verify_signature()
        body = _older_body(op, editor)
    else:
        return
    editor.file.spelled_as[op.origin] = _Generalized(
        type(op), op.attributes, op.maps(), steps(body)
    )
    replace_with_generic(op, body, editor)


@SPELLINGS.writing(linalg.GenericOp, 19)
def _write_as_read(op: linalg.GenericOp, editor: Editor) -> None:
    read = editor.file.spelled_as.get(op.origin)
    if not isinstance(read, _Generalized) or editor.release != editor.file.read_as:
        return
    if tuple(read.maps) == tuple(op.maps()) and read.steps == steps(op.body):
        types = [value.type for value in op.results]
        editor.replace(op, read.kind.create(op.operands, types, read.attributes))


@SPELLINGS.writing(linalg.NamedOp)
def _write_body(op: linalg.NamedOp, editor: Editor) -> None:
    # If the input may be of the release, the op is left to mean what it does there.
    would_change = _has_other_meaning(op, editor.release) and not editor.input_may_be_release
    if would_change or not _takes_elements(op, editor.release):
        generalize(op, editor)
