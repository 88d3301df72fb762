"""Starting tasks and awaiting them."""

from collections.abc import Sequence

from conversion import (
    INDEX,
    AllocationScope,
    AsyncLike,
    Attr,
    Dialect,
    DictAttr,
    Effect,
    FunctionSyntax,
    IndexType,
    Op,
    Operand,
    Operands,
    OpState,
    OptionalResult,
    OwnedRegion,
    Parser,
    Printer,
    RegionArgument,
    Result,
    Results,
    ReturnLike,
    SingleBlock,
    SymbolRefCodec,
    Symbols,
    Terminator,
    Type,
    Value,
    always,
    attr,
    check_types,
    operand,
    ops_in,
    result,
    types_of,
)
from dialects.async_.types import GROUP, TOKEN, TYPES, GroupType, TokenType, ValueType, payloads_of
from dialects.common.checks import check_body, check_call, check_parent
from dialects.common.directives import VALUES_FORMAT


class YieldOp(
    ReturnLike,
    name="async.yield",
    effects=Effect.NONE,
    format="($values^ `:` type($values))? attr-dict",
):
    """Ends a task, and makes its values ready."""

    values: Operands[Type] = operand(default=())

    def verify(self) -> None:
        wanted = payloads_of(types_of(check_parent(self, ExecuteOp.name).results))
        check_types(self, "yields", self.operands, wanted, "the task's values hold")


class ExecuteOp(
    AsyncLike,
    AllocationScope,
    SingleBlock,
    name="async.execute",
    format="(` ` `[` $dependencies^ `]`)?"
    " custom<task>($inputs, type($inputs), type($outputs), $body)",
):
    """Starts a task, which runs its region once its dependencies and inputs are ready.

    The region takes what the inputs hold.
    """

    terminator = YieldOp
    result_name = "token"

    dependencies: Operands[TokenType] = operand(where=TOKEN)
    inputs: Operands[ValueType]
    token: Result[TokenType] = always(TOKEN)
    outputs: Results[ValueType]
    body: OwnedRegion

    @property
    def awaited(self) -> Sequence[Value]:
        return self.operands

    @property
    def completion(self) -> Sequence[Value]:
        return self.results

    @classmethod
    def parse_task(cls, parser: Parser, state: OpState) -> None:
        arguments: list[RegionArgument] = []

        def unwrapped() -> tuple[str, Type]:
            value = parser.operand()
            parser.expect("as")
            name = parser.argument_name()
            parser.expect(":")
            type_ = parser.type_of(ValueType)
            arguments.append((name, type_.payload, None))
            return value, type_

        pairs = parser.delimited("(", unwrapped, ")") if parser.peek("(") else []
        state.set_operands("inputs", [name for name, _ in pairs], [type_ for _, type_ in pairs])
        state.types["outputs"] = parser.arrow_types()
        parser.attribute_dict(state, keyword=True)
        state.regions["body"] = [parser.region(state, arguments)]

    def print_task(self, printer: Printer) -> str:
        listed = ", ".join(
            f"{printer.value(value)} as {printer.value(argument)}: {printer.type(value.type)}"
            for value, argument in zip(self.inputs, self.body.entry.arguments, strict=True)
        )
        text = (f" ({listed})" if listed else "") + printer.arrow_types(self.outputs)
        text += printer.attribute_dict(self, keyword=True)
        return f"{text} {printer.region(self.body, arguments=False)}"

    def verify(self) -> None:
        check_body(self, self.body, payloads_of(types_of(self.inputs)))


class BlockingOp(AsyncLike, effects=Effect.WRITE):
    """Returns only when its first operand is ready."""

    @property
    def awaited(self) -> Sequence[Value]:
        return self.operands[:1]


class AwaitOp(
    BlockingOp,
    name="async.await",
    format="$source `:` custom<types>(type($source), type($result)) attr-dict",
):
    """Waits for a token, or for a value and gives what that holds."""

    source: Operand[TokenType | ValueType]
    result: OptionalResult[Type] = result(default=None)

    @staticmethod
    def of(source: Value) -> "AwaitOp":
        """The op with the result that follows from its operand."""
        return AwaitOp.create([source], payloads_of([source.type]))

    @classmethod
    def parse_types(cls, parser: Parser, state: OpState) -> None:
        types = state.types["source"] = [parser.type()]
        state.types["result"] = payloads_of(types)

    def print_types(self, printer: Printer) -> str:
        return f" {printer.type(self.source.type)}"

    def verify_signature(self) -> None:
        check_types(self, "gives", self.results, payloads_of([self.source.type]), "it awaits")


class NewGroupOp(Op, effects=Effect.ALLOCATE, format="$size `:` type($result) attr-dict"):
    """Makes a group for `size` tokens and values."""

    size: Operand[IndexType]
    result: Result[GroupType] = always(GROUP)


class GroupMemberOp(Op, effects=Effect.WRITE):
    """Adds a token or a value to a group, and gives its position there."""

    source: Operand[TokenType | ValueType] = operand(effects=Effect.CAPTURE)
    group: Operand[GroupType] = operand(where=GROUP, effects=Effect.WRITE)
    rank: Result[IndexType] = always(INDEX)


class CreateGroupOp(NewGroupOp, name="async.create_group"):
    """An empty group for `size` tokens and values."""


class AddToGroupOp(
    GroupMemberOp,
    name="async.add_to_group",
    format="$source `,` $group `:` type($source) attr-dict",
):
    """Adds a token or a value to a group, and gives its position there."""


class AwaitAllOp(BlockingOp, name="async.await_all", format="$group attr-dict"):
    """Waits for all that a group holds."""

    group: Operand[GroupType] = operand(where=GROUP)


class FuncOp(FunctionSyntax, name="async.func"):
    """A function that returns to its caller where it would block.

    Its results are values, with perhaps a token before them.
    """

    default_dialect = "async"

    def verify(self) -> None:
        super().verify()
        results = self.function_type.results
        values = results[results[:1] == (TOKEN,) :]
        fits = results and all(isinstance(type_, ValueType) for type_ in values)
        self.require(fits, "must return a token, values, or a token and then values")


class ReturnOp(Terminator, name="async.return", effects=Effect.NONE, format=VALUES_FORMAT):
    """Ends an `async.func`, and makes its values ready."""

    values: Operands[Type] = operand(default=())

    def verify(self) -> None:
        function = check_parent(self, FuncOp.name)
        assert isinstance(function, FuncOp)
        wanted = payloads_of(function.function_type.results)
        check_types(self, "returns", self.operands, wanted, "the function's values hold")


class CallOp(
    Op,
    name="async.call",
    format="$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)",
):
    """Calls an `async.func`, which may use the arguments until its results are ready."""

    callee: Attr[str] = attr(codec=SymbolRefCodec())
    arguments: Operands[Type]
    outputs: Results[TokenType | ValueType]
    arg_attrs: Attr[tuple[DictAttr, ...] | None] = attr(default=None)
    res_attrs: Attr[tuple[DictAttr, ...] | None] = attr(default=None)

    def verify_symbols(self, symbols: Symbols) -> None:
        function = symbols.lookup(self, self.callee)
        if not isinstance(function, FuncOp):
            raise self.error(f"'{self.callee}' does not reference a valid async function")
        check_call(self, self.arguments, function.function_type)


ASYNC = Dialect(
    "async",
    ops=ops_in(globals(), "async"),
    on_demand=["dialects.async_.runtime"],
    types=TYPES,
    interpret="dialects.async_.interpret",
    bufferize="async-bufferize",
)
