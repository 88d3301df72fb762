"""The ops that tasks are lowered to: calls of the async runtime, and LLVM's coroutines."""

from conversion import (
    I1,
    INDEX,
    Attr,
    Effect,
    IndexType,
    IntegerType,
    Op,
    Operand,
    Result,
    Successor,
    Terminator,
    Type,
    always,
    operand,
    same_type_as,
)
from dialects.async_.ops import BlockingOp, GroupMemberOp, NewGroupOp
from dialects.async_.types import (
    CoroHandleType,
    CoroIdType,
    CoroStateType,
    GroupType,
    TokenType,
    ValueType,
)

_ID, _HANDLE, _STATE = CoroIdType(), CoroHandleType(), CoroStateType()
_SOURCE = "$source attr-dict `:` type($source)"
_RESULT = "attr-dict `:` type($result)"


def _payload(type_: ValueType) -> Type:
    return type_.payload


class RuntimeCreateOp(Op, name="async.runtime.create", effects=Effect.ALLOCATE, format=_RESULT):
    """A token or a value that is not ready."""

    result: Result[TokenType | ValueType]


class RuntimeCreateGroupOp(NewGroupOp, name="async.runtime.create_group"):
    """An empty group."""


class RuntimeAddToGroupOp(
    GroupMemberOp,
    name="async.runtime.add_to_group",
    format="$source `,` $group attr-dict `:` type($source)",
):
    """Adds a token or a value to a group."""


class SettleOp(Op, effects=Effect.WRITE, format=_SOURCE):
    """Makes a token or a value ready."""

    source: Operand[TokenType | ValueType]


class ReferenceCountOp(Op, effects=Effect.WRITE, format=_SOURCE):
    """Changes the count of references by `count`."""

    source: Operand[TokenType | ValueType | GroupType]
    count: Attr[int]

    def verify_signature(self) -> None:
        self.require(self.count > 0, "needs a positive count")


# fmt: off
class RuntimeSetAvailableOp(SettleOp, name="async.runtime.set_available"): "Makes it ready."
class RuntimeSetErrorOp(SettleOp, name="async.runtime.set_error"): "Makes it ready with an error."
class RuntimeAddRefOp(ReferenceCountOp, name="async.runtime.add_ref"): "Adds references."
class RuntimeDropRefOp(ReferenceCountOp, name="async.runtime.drop_ref"): "Drops references."
# fmt: on


class RuntimeIsErrorOp(Op, name="async.runtime.is_error", effects=Effect.READ, format=_SOURCE):
    """Whether a token, a value or a member of a group has an error."""

    source: Operand[TokenType | ValueType | GroupType]
    result: Result[IntegerType] = always(I1)


class RuntimeAwaitOp(BlockingOp, name="async.runtime.await", format=_SOURCE):
    """Blocks the thread until its operand is ready."""

    source: Operand[TokenType | ValueType | GroupType]


class RuntimeStoreOp(
    Op,
    name="async.runtime.store",
    effects=Effect.WRITE,
    format="$value `,` $storage attr-dict `:` type($storage)",
):
    """Puts a value in an `!async.value`."""

    value: Operand[Type] = operand(like="storage", derive=_payload, effects=Effect.CAPTURE)
    storage: Operand[ValueType] = operand(effects=Effect.WRITE)


class RuntimeLoadOp(
    Op,
    name="async.runtime.load",
    effects=Effect.READ,
    format="$storage attr-dict `:` type($storage)",
):
    """What an `!async.value` holds."""

    storage: Operand[ValueType]
    result: Result[Type] = same_type_as("storage", _payload)


class RuntimeNumWorkerThreadsOp(
    Op, name="async.runtime.num_worker_threads", effects=Effect.READ, format=_RESULT
):
    """The size of the runtime's thread pool."""

    result: Result[IndexType] = always(INDEX)


class HandleOp(Op, format="$handle attr-dict"):
    """Works on a coroutine, which may do anything."""

    handle: Operand[CoroHandleType] = operand(where=_HANDLE)


class RuntimeResumeOp(HandleOp, name="async.runtime.resume"):
    """Resumes a coroutine on a thread of the runtime."""


class RuntimeAwaitAndResumeOp(
    Op,
    name="async.runtime.await_and_resume",
    format="$source `,` $handle attr-dict `:` type($source)",
):
    """Resumes a coroutine once the first operand is ready."""

    source: Operand[TokenType | ValueType | GroupType]
    handle: Operand[CoroHandleType] = operand(where=_HANDLE)


class CoroIdOp(Op, name="async.coro.id", format="attr-dict"):
    """Makes the function a coroutine."""

    id: Result[CoroIdType] = always(_ID)


class CoroBeginOp(Op, name="async.coro.begin", format="$id attr-dict"):
    """Allocates the coroutine's frame."""

    id: Operand[CoroIdType] = operand(where=_ID)
    handle: Result[CoroHandleType] = always(_HANDLE)


class CoroFreeOp(Op, name="async.coro.free", format="$id `,` $handle attr-dict"):
    """Frees the coroutine's frame."""

    id: Operand[CoroIdType] = operand(where=_ID)
    handle: Operand[CoroHandleType] = operand(where=_HANDLE)


class CoroEndOp(HandleOp, name="async.coro.end"):
    """Marks where the coroutine returns to its caller."""


class CoroSaveOp(HandleOp, name="async.coro.save"):
    """Saves the coroutine's state before it suspends."""

    state: Result[CoroStateType] = always(_STATE)


class CoroSuspendOp(
    Terminator,
    name="async.coro.suspend",
    format="$state `,` $suspend `,` $resume `,` $cleanup attr-dict",
):
    """Goes to `suspend` now, and later to `resume`, or to `cleanup` if it is destroyed."""

    state: Operand[CoroStateType] = operand(where=_STATE)
    suspend: Successor
    resume: Successor
    cleanup: Successor
