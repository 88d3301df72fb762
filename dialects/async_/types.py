"""The types that stand for work which may not be done yet."""

from collections.abc import Iterable

from conversion import TokenContainer, Type


class TokenType(Type, name="async.token"):
    """Becomes ready when a task has ended."""


class ValueType(Type, name="async.value"):
    """Holds a value once it is ready."""

    payload: Type


class GroupType(TokenContainer, name="async.group"):
    """Collects tokens and values, which can then be awaited together."""


# fmt: off
class CoroIdType(Type, name="async.coro.id"): "Identifies a coroutine of LLVM."
class CoroHandleType(Type, name="async.coro.handle"): "Points to the frame of a coroutine."
class CoroStateType(Type, name="async.coro.state"): "A coroutine that is about to suspend."
# fmt: on


TOKEN, GROUP = TokenType(), GroupType()
TYPES = TokenType, ValueType, GroupType, CoroIdType, CoroHandleType, CoroStateType


def payloads_of(types: Iterable[Type]) -> list[Type]:
    """What the `!async.value`s among the types hold."""
    return [type_.payload for type_ in types if isinstance(type_, ValueType)]
