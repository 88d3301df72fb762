"""What the ops that can run asynchronously have in common."""

from collections.abc import Sequence

from conversion import (
    AsyncLike,
    Directive,
    Effect,
    Op,
    Operands,
    OpState,
    OptionalResult,
    Parser,
    Printer,
    Value,
    cacheable,
    operand,
    result,
)
from dialects.gpu.attributes import TOKEN, TokenType

ORDERING = "custom<Ordering>(type($token), $dependencies)"


def _parse_ordering(parser: Parser, state: OpState, token: str, dependencies: str) -> None:
    state.types[token] = [TOKEN] if parser.accept("async") else []
    if parser.peek("["):
        state.operands[dependencies] = parser.delimited("[", parser.operand, "]")


@cacheable
def _print_ordering(printer: Printer, op: "DependentOp", token: str, dependencies: str) -> str:
    words = ["async"] if op.completion else []
    return " ".join([*words, f"[{printer.values(op.dependencies)}]"] if op.dependencies else words)


class DependentOp(AsyncLike):
    """Starts after its `dependencies`. It is asynchronous if its last result is a token."""

    Ordering = Directive(_parse_ordering, _print_ordering)

    dependencies: Operands[TokenType] = operand(where=TOKEN, default=(), kw_only=True)

    @property
    def awaited(self) -> Sequence[Value]:
        return self.dependencies

    @property
    def completion(self) -> Sequence[Value]:
        return [value for value in self.results if value.type is TOKEN]

    def operand_effects(self) -> Sequence[Effect] | None:
        """A synchronous op is done with its buffers when it returns."""
        effects = Op.operand_effects(self)
        return effects if self.completion else [each & ~Effect.CAPTURE for each in effects or ()]


class StreamOp(DependentOp):
    """A `DependentOp` with no result but the token. Pass `token=TOKEN` to get one."""

    token: OptionalResult[TokenType] = result(default=None, kw_only=True)
