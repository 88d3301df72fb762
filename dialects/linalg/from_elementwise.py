"""Turns elementwise ops on tensors, of any dialect, into `linalg.generic`."""

from conversion import (
    I1,
    AffineMap,
    Block,
    ConversionTarget,
    Elementwise,
    MatchFailure,
    Op,
    Pass,
    Region,
    RewritePatternSet,
    Rewriter,
    SelectLike,
    TensorLike,
    TensorType,
    Value,
    expect,
    rewrite_pattern,
    types_of,
)
from dialects.common.lowering import apply_lowering
from dialects.linalg.ops import GenericOp, YieldOp
from dialects.linalg.rules import rank_of, scalar_type
from dialects.tensor.builder import TensorBuilder
from dialects.tensor.ops import BitcastOp


class ConvertElementwiseToLinalg(Pass, name="convert-elementwise-to-linalg"):
    """Turn elementwise ops on ranked tensors into `linalg.generic`."""

    def run(self, root: Op) -> None:
        apply_lowering(root, populate_elementwise_to_linalg_patterns, _configure_legality)


def populate_elementwise_to_linalg_patterns(patterns: RewritePatternSet) -> None:
    """Adds the pattern for ops with the trait `Elementwise`. It makes `linalg` and `tensor` ops."""
    patterns.add(convert_elementwise)


def _configure_legality(target: ConversionTarget) -> None:
    """A rule for a trait speaks of the ops of plugins too."""
    target.add_dynamically_legal_op(Elementwise, lambda op: not _maps_over_tensors(op))


def _maps_over_tensors(op: Op) -> bool:
    """`tensor.bitcast` is elementwise too, but has no form on scalars."""
    if not op.results or op.regions or isinstance(op, BitcastOp) or _may_select_a_shape(op):
        return False
    tensors = [value.type for value in op.operands if isinstance(value.type, TensorLike)]
    types = [*tensors, *types_of(op.results)]
    return bool(tensors) and all(isinstance(type_, TensorType) for type_ in types)


def _may_select_a_shape(op: Op) -> bool:
    """With a scalar condition, the two tensors may differ in their dynamic sizes."""
    is_whole = isinstance(op, SelectLike) and op.operands[0].type is I1
    return is_whole and isinstance(type_ := op.results[0].type, TensorType) and None in type_.shape


@rewrite_pattern
def convert_elementwise(op: Elementwise, rewriter: Rewriter) -> None:
    """The body is the op itself on scalars. An operand that is a scalar is broadcast."""
    if not _maps_over_tensors(op):
        raise MatchFailure("it does not map over ranked tensors")
    build = TensorBuilder(rewriter)
    tensors = [expect(v, TensorType) for v in op.operands if isinstance(v.type, TensorType)]

    def destination(type_: TensorType) -> Value[TensorType]:
        """An operand of the right type gives bufferization the chance to work in place."""
        alike = (tensor for tensor in tensors if tensor.type is type_)
        return next(alike, None) or build.empty(type_, lambda d: build.tensor_size(tensors[0], d))

    types = [expect(result, TensorType).type for result in op.results]
    outputs, rank = list(map(destination, types)), types[0].rank
    operands = [*op.operands, *outputs]
    maps = tuple(AffineMap.projection(rank, range(rank_of(value))) for value in operands)
    body = Block(scalar_type(value.type) for value in operands)
    loops = ("parallel",) * rank
    generic = GenericOp(op.operands, outputs, maps, loops, Region(body), tensors=types)
    rewriter.replace_op(op, generic)

    elements = body.arguments[: len(op.operands)]
    scalar = op.create(elements, [type_.element for type_ in types], op.attributes)
    rewriter.at_end(body).insert(scalar)
    rewriter.insert(YieldOp(scalar.results))
