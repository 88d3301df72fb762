"""Rules that the verifiers of several dialects share."""

from collections.abc import Sequence, Sized

from conversion import (
    I1,
    Attribute,
    FunctionSyntax,
    FunctionType,
    Op,
    OpaqueAttr,
    Region,
    Shape,
    ShapedType,
    Type,
    Value,
    check_types,
    compatible_shapes,
    element_of,
    pluralize,
    with_element,
)


def check_type(op: Op, what: str, given: Type, wanted: Type) -> None:
    """Checks a type that follows from the op's other types."""
    if given is not wanted:
        raise op.error(f"expects {what} to be {wanted}, but it is {given}")


def check_same_element(op: Op, a: Type, b: Type) -> None:
    """Checks that two containers hold the same type."""
    if element_of(a) is not element_of(b):
        raise op.error(f"needs the same element type in {a} and {b}")


def check_indices(op: Op, indexed: ShapedType, indices: Sized) -> None:
    """Checks that there is one index for each dimension."""
    if len(indices) != indexed.rank:
        raise op.error(f"needs one index for each dimension of {indexed}, but has {len(indices)}")


def check_dynamic(op: Op, what: str, static: Shape, dynamic: Sized) -> None:
    """Checks that there is one operand for each None in `static`."""
    if (wanted := static.count(None)) != len(dynamic):
        raise op.error(
            f"needs {pluralize(wanted, 'operand')} for its {what}, but has {len(dynamic)}"
        )


def check_dimensions(op: Op, what: str, dimensions: Sequence[int], rank: int) -> None:
    """Checks that a list names dimensions that exist, each at most once."""
    if len(set(dimensions)) != len(dimensions) or not all(0 <= d < rank for d in dimensions):
        raise op.error(f"expects {what} to name different dimensions, each less than {rank}")


def check_permutation(op: Op, what: str, order: Sequence[int], rank: int) -> None:
    """Checks that a list names each dimension once."""
    if sorted(order) != list(range(rank)):
        raise op.error(f"expects {what} to be a permutation of {pluralize(rank, 'dimension')}")


def is_alignment(alignment: int | None) -> bool:
    """Whether an alignment, if there is one, is a power of two."""
    return alignment is None or (alignment > 0 and alignment.bit_count() == 1)


def check_alignment(op: Op, alignment: int | None) -> None:
    """Checks that an alignment, if there is one, is a power of two."""
    op.require(is_alignment(alignment), "expects an alignment that is a power of two")


def is_of_a_dialect(attribute: Attribute) -> bool:
    """Whether the attribute is no builtin one, and so may implement any interface."""
    return isinstance(attribute, OpaqueAttr) or bool(attribute.mnemonic)


def check_body(op: Op, region: Region, arguments: Sequence[Type]) -> None:
    """Checks that a region has a block, and what that takes."""
    op.require(region.blocks, "expects a region with one block")
    check_types(op, "has a region that takes", region.entry.arguments, arguments, "needs")


def check_parent(op: Op, *names: str) -> Op:
    """The op around `op`, which must have one of the names."""
    parent = op.parent_op
    if parent is None or parent.name not in names:
        raise op.error(f"expects parent op {' or '.join(map(repr, names))}")
    return parent


def check_yield(op: Op, *parents: str) -> None:
    """Checks that a terminator passes the results of the op around it."""
    parent = check_parent(op, *parents)
    wanted = [value.type for value in parent.results]
    check_types(op, "yields", op.operands, wanted, f"'{parent.name}' returns")


def check_return(op: Op, kind: type[FunctionSyntax]) -> None:
    """Checks that a terminator passes the results of the function around it."""
    function = check_parent(op, kind.name)
    assert isinstance(function, kind)
    wanted = function.function_type.results
    check_types(op, "returns", op.operands, wanted, f"@{function.sym_name} returns")


def check_call(op: Op, arguments: Sequence[Value], signature: FunctionType) -> None:
    """Checks that a call fits the signature of its callee."""
    check_types(op, "passes", arguments, signature.inputs, "the callee takes")
    check_types(op, "has the results", op.results, signature.results, "the callee returns")


def check_same_shape(op: Op, a: Type, b: Type) -> None:
    """Checks that two containers can have the same shape at run time."""
    if not compatible_shapes(a, b):
        raise op.error(f"needs the same shape in {a} and {b}")


def check_elementwise(op: Op) -> None:
    """Checks that the operands and results are all scalars, or all containers of one shape."""
    first, *others = (value.type for value in (*op.operands, *op.results))
    for type_ in others:
        if with_element(type_, I1) is not with_element(first, I1):
            raise op.error(f"needs the same shape in {first} and {type_}")


def check_has_dimensions(op: Op, type_: Type) -> None:
    """Checks that a tensor or buffer may have a dimension."""
    if isinstance(type_, ShapedType) and not type_.rank:
        raise op.error(f"needs a dimension to measure, but {type_} has none")


def check_branches(op: Op, then_region: Region, else_region: Region) -> None:
    """Checks the regions of an `if`. Without results, the second may be empty."""
    check_body(op, then_region, ())
    op.require(else_region.blocks or not op.results, "needs an else region to give its results")
    if else_region.blocks:
        check_body(op, else_region, ())


def check_carried(op: Op, body: Region, counters: Sequence[Type], inits: Sequence[Value]) -> None:
    """Checks that a loop's body takes, and the loop returns, the types that it starts with."""
    carried = [value.type for value in inits]
    check_types(op, "returns", op.results, carried, "starts with")
    check_body(op, body, [*counters, *carried])
