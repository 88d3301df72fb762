"""The dialect's attributes, which stand on the ops and function arguments of other dialects."""

from collections.abc import Callable

from conversion import (
    FALSE,
    TRUE,
    AffineMap,
    Attribute,
    Effect,
    FunctionLike,
    IntegerAttr,
    Op,
    OpaqueAttr,
    StridedLayout,
    StringAttr,
    TensorType,
    UnregisteredOp,
    Value,
    VerifyError,
    did_you_mean,
    predates,
)
from dialects.common.later_rules import LaterRule

WRITABLE = "bufferization.writable"
ACCESS = "bufferization.access"
BUFFER_LAYOUT = "bufferization.buffer_layout"
RESULT = "bufferization.result"
IREE_OUTPUT = "iree.abi.output"
MANUAL_DEALLOCATION = "bufferization.manual_deallocation"
ESCAPE = "bufferization.escape"

_FIRST_RELEASE_THAT_CHECKS_PLACES = 19
_ACCESSES = ("none", "read", "write", "read-write")
_RULES: dict[str, tuple[str, Callable[[Attribute], bool]]] = {
    WRITABLE: ("true or false", lambda value: value in (TRUE, FALSE)),
    ACCESS: (
        '"none", "read", "write" or "read-write"',
        lambda value: isinstance(value, StringAttr) and value.value in _ACCESSES,
    ),
    BUFFER_LAYOUT: (
        "a layout",
        lambda value: isinstance(value, AffineMap | StridedLayout | OpaqueAttr),
    ),
    RESULT: (
        "the number of a result",
        lambda value: isinstance(value, IntegerAttr) and value not in (TRUE, FALSE),
    ),
    MANUAL_DEALLOCATION: ("", lambda _: True),
    ESCAPE: ("", lambda _: True),
}
_OF_OPS = (MANUAL_DEALLOCATION, ESCAPE)
"""The others are attributes of a function's arguments."""

NO_ESCAPE = LaterRule[Op](18, f"cannot have '{ESCAPE}'", lambda op: ESCAPE in op.attributes)


def verify_attribute(op: Op, name: str, value: Attribute) -> None:
    """Rejects an unknown name, since a misspelt `writable` would silently cost a copy."""
    if name not in _RULES:
        problem = f"'{op.name}' op has the unknown attribute '{name}'"
        raise VerifyError(problem, op.origin, help=did_you_mean(name, _RULES))
    wanted, holds = _RULES[name]
    op.require(holds(value), f"expects '{name}' to be {wanted}, but it is {value}")
    NO_ESCAPE.check(op)
    if not predates(op, _FIRST_RELEASE_THAT_CHECKS_PLACES):
        _check_place(op, name)


def _check_place(op: Op, name: str) -> None:
    if name not in op.attributes:
        op.require(name not in _OF_OPS, f"has '{name}' on an argument, but it is for ops")
    elif name not in _OF_OPS:
        raise op.error(f"has the attribute '{name}', which is for a function's arguments")
    elif name == MANUAL_DEALLOCATION and not isinstance(op, UnregisteredOp):
        effects = (op.effects or Effect.NONE, *(op.operand_effects() or ()))
        manages_memory = any(effect & (Effect.ALLOCATE | Effect.FREE) for effect in effects)
        op.require(manages_memory, f"has '{name}', but neither allocates nor frees")


def marked_writable(function: FunctionLike, index: int) -> bool | None:
    """What the attributes of an argument say about writing it, if anything."""
    if function.argument_attribute(index, ACCESS) in (StringAttr("none"), StringAttr("read")):
        return False
    marks = (function.argument_attribute(index, name) for name in (WRITABLE, "linalg.inplaceable"))
    is_donated = function.argument_attribute(index, RESULT) is not None
    return next((mark is TRUE for mark in marks if mark is not None), is_donated or None)


def donations_of(function: FunctionLike, attribute: str = RESULT) -> dict[int, int]:
    """For each result that is to be left in an argument's buffer, that argument's position."""
    signature, donations = function.signature_type, dict[int, int]()
    inputs = signature.inputs if "arg_attrs" in function.attributes else ()
    for position, type_ in enumerate(inputs):
        mark = function.argument_attribute(position, attribute)
        if isinstance(mark, IntegerAttr) and (attribute == RESULT or isinstance(type_, TensorType)):
            index, says = mark.value, f"donates argument {position} to result {mark.value}"
            function.require(0 <= index < len(signature.results), f"{says}, which does not exist")
            function.require(index not in donations, f"{says}, which has an argument already")
            function.require(
                isinstance(type_, TensorType) and type_ is signature.results[index],
                f"{says}, but they are not ranked tensors of one type",
            )
            is_writable = marked_writable(function, position) is not False
            function.require(is_writable, f"{says}, but it is read-only")
            donations[index] = position
    return donations


def is_marked_manual(buffer: Value) -> bool:
    """Whether the op that makes `buffer` says that the program frees it itself."""
    return isinstance(buffer.owner, Op) and MANUAL_DEALLOCATION in buffer.owner.attributes
