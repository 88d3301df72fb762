"""The dialect's attributes, which stand on the ops and function arguments of other dialects."""

from collections.abc import Callable

from conversion import (
    FALSE,
    TRUE,
    AffineMap,
    Attribute,
    FunctionLike,
    Op,
    OpaqueAttr,
    StridedLayout,
    StringAttr,
    Value,
    VerifyError,
    did_you_mean,
)

WRITABLE = "bufferization.writable"
ACCESS = "bufferization.access"
BUFFER_LAYOUT = "bufferization.buffer_layout"
MANUAL_DEALLOCATION = "bufferization.manual_deallocation"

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
    MANUAL_DEALLOCATION: ("", lambda _: True),
    "bufferization.escape": ("", lambda _: True),  # of releases 15 to 17
}


def verify_attribute(op: Op, name: str, value: Attribute) -> None:
    """A misspelt promise must not pass for no promise."""
    if name not in _RULES:
        problem = f"'{op.name}' op has the unknown attribute '{name}'"
        raise VerifyError(problem, op.origin, help=did_you_mean(name, _RULES))
    wanted, holds = _RULES[name]
    op.require(holds(value), f"expects '{name}' to be {wanted}, but it is {value}")


def marked_writable(function: FunctionLike, index: int) -> bool | None:
    """What the attributes of an argument say about writing it, if anything."""
    if function.argument_attribute(index, ACCESS) in (StringAttr("none"), StringAttr("read")):
        return False
    marks = (function.argument_attribute(index, name) for name in (WRITABLE, "linalg.inplaceable"))
    return next((mark is TRUE for mark in marks if mark is not None), None)


def is_marked_manual(buffer: Value) -> bool:
    """Whether the op that makes `buffer` says that the program frees it itself."""
    return isinstance(buffer.owner, Op) and MANUAL_DEALLOCATION in buffer.owner.attributes
