"""Branches and sequential loops with regions."""

from typing import ClassVar

from conversion import (
    I1,
    INDEX,
    INTEGRAL,
    Attr,
    ChoiceLike,
    Dialect,
    Effect,
    IndexType,
    IntegerType,
    LoopLike,
    Op,
    Operand,
    Operands,
    OpState,
    OwnedRegion,
    OwnedRegions,
    Parser,
    Printer,
    Results,
    ReturnLike,
    SingleBlock,
    Type,
    Value,
    check_types,
    constant_int,
    flag,
    operand,
    ops_in,
    types_of,
)
from dialects.common.checks import (
    check_body,
    check_branches,
    check_carried,
    check_parent,
    check_yield,
)
from dialects.common.directives import VALUES_FORMAT, HasResultList, parse_carried, print_carried
from dialects.scf.parallel import (
    ForallOp as ForallOp,
    InParallelOp as InParallelOp,
    ParallelOp as ParallelOp,
    ReduceOp as ReduceOp,
    ReduceReturnOp as ReduceReturnOp,
)


class YieldOp(ReturnLike, name="scf.yield", effects=Effect.NONE, format=VALUES_FORMAT):
    """Ends a region with its values."""

    values: Operands[Type] = operand(default=())

    def verify(self) -> None:
        if isinstance(loop := self.parent_op, WhileOp):
            check_types(self, "yields", self.operands, types_of(loop.inits), "the loop takes")
        else:
            check_yield(self, ForOp.name, IfOp.name, IndexSwitchOp.name, ExecuteRegionOp.name)


class _Structured(SingleBlock, effects=Effect.NONE):
    terminator: ClassVar[type[Op] | None] = YieldOp
    implicit_terminator = True
    has_recursive_effects = True


class IfOp(
    _Structured,
    ChoiceLike,
    HasResultList,
    name="scf.if",
    format="$condition custom<results>($outputs) $then_region (`else` $else_region^)? attr-dict",
):
    """Runs one of two regions. Without results, the second may be empty."""

    condition: Operand[IntegerType] = operand(where=I1)
    outputs: Results[Type]
    then_region: OwnedRegion
    else_region: OwnedRegion

    def verify(self) -> None:
        check_branches(self, self.then_region, self.else_region)


class IndexSwitchOp(
    _Structured,
    ChoiceLike,
    name="scf.index_switch",
    format="$index attr-dict (`->` type($outputs)^)?"
    " custom<cases>($cases, $case_regions, $default_region)",
):
    """Runs the region of the case that equals the index, or the default."""

    implicit_terminator = False
    is_speculatable = False

    index: Operand[IndexType]
    cases: Attr[tuple[int, ...]]
    outputs: Results[Type]
    default_region: OwnedRegion
    case_regions: OwnedRegions

    @classmethod
    def parse_cases(cls, parser: Parser, state: OpState) -> None:
        cases = []
        while parser.accept("case"):
            cases.append((parser.integer(), parser.region(state)))
        parser.expect("default")
        state.set_attribute("cases", [value for value, _ in cases])
        default = parser.region(state)
        parser.ensure_terminator(default.entry, YieldOp, state)
        state.regions = {"case_regions": [r for _, r in cases], "default_region": [default]}

    def print_cases(self, printer: Printer) -> str:
        labels = [*(f"case {value}" for value in self.cases), "default"]
        rows = zip(labels, [*self.case_regions, self.default_region], strict=True)
        return "".join(f"{printer.newline()}{label} {printer.region(r)}" for label, r in rows)

    def verify(self) -> None:
        self.require(len(self.cases) == len(self.case_regions), "needs a region for each case")
        self.require(len(set(self.cases)) == len(self.cases), "has a case twice")
        for region in self.regions:
            check_body(self, region, ())


class ExecuteRegionOp(
    ChoiceLike,
    HasResultList,
    name="scf.execute_region",
    effects=Effect.NONE,
    format="custom<results>($outputs) (`no_inline` $no_inline^)? $body attr-dict",
):
    """Runs its region, which may have many blocks, once."""

    is_speculatable = False

    outputs: Results[Type]
    body: OwnedRegion
    no_inline: Attr[bool] = flag(default=False)

    def print_results(self, printer: Printer) -> str:
        return printer.arrow_types(self.results)

    def verify(self) -> None:
        check_body(self, self.body, ())


class ForOp(
    _Structured,
    LoopLike,
    name="scf.for",
    format="(`unsigned` $unsigned^)?"
    " custom<loop>($lower_bound, $upper_bound, $step, $inits, $outputs, $body) attr-dict",
):
    """A counted loop, which may carry values from one iteration to the next."""

    induction_variables = 1

    lower_bound: Operand[Type] = operand(where=INTEGRAL)
    upper_bound: Operand[Type] = operand(like="lower_bound")
    step: Operand[Type] = operand(like="lower_bound")
    inits: Operands[Type]
    outputs: Results[Type]
    body: OwnedRegion
    unsigned: Attr[bool] = flag(default=False, key="unsignedCmp")

    @property
    def is_speculatable(self) -> bool:
        """With a longer step, the counter may overflow and the loop never end."""
        return constant_int(self.step) == 1

    @property
    def bounds(self) -> tuple[Value, Value] | None:
        return None if self.unsigned else (self.lower_bound, self.upper_bound)

    @classmethod
    def parse_loop(cls, parser: Parser, state: OpState) -> None:
        variable = parser.argument_name()
        for keyword, field in ("=", "lower_bound"), ("to", "upper_bound"), ("step", "step"):
            parser.expect(keyword)
            state.operands[field] = [parser.operand()]
        names, types = parse_carried(parser, state, "iter_args", "inits")
        counter = state.types["lower_bound"] = [parser.type() if parser.accept(":") else INDEX]
        arguments = parser.named_arguments([variable, *names], counter + types)
        state.regions["body"] = [parser.region(state, arguments)]

    def print_loop(self, printer: Printer) -> str:
        variable, *carried = self.body.entry.arguments
        text = " {} = {} to {} step {}".format(*map(printer.value, (variable, *self.operands[:3])))
        text += print_carried(printer, "iter_args", carried, self.inits)
        text += "" if variable.type is INDEX else f"  : {printer.type(variable.type)}"
        return f"{text} {printer.region(self.body, arguments=False)}"

    def verify(self) -> None:
        check_carried(self, self.body, [self.step.type], self.inits)


class ConditionOp(
    ReturnLike,
    name="scf.condition",
    effects=Effect.NONE,
    format=f"`(` $condition `)` {VALUES_FORMAT}",
):
    """Passes values to the body of a `while` if the condition holds, or else out of the loop."""

    control_operands = 1

    condition: Operand[IntegerType] = operand(where=I1)
    values: Operands[Type]

    def verify(self) -> None:
        wanted = [value.type for value in check_parent(self, WhileOp.name).results]
        check_types(self, "passes", self.values, wanted, "the loop returns")


class WhileOp(
    LoopLike,
    name="scf.while",
    effects=Effect.NONE,
    format="custom<head>($inits, $outputs, $before) `do` $after attr-dict-with-keyword",
):
    """A loop whose first region decides whether the second runs."""

    is_speculatable = False

    inits: Operands[Type]
    outputs: Results[Type]
    before: OwnedRegion
    after: OwnedRegion

    @classmethod
    def parse_head(cls, parser: Parser, state: OpState) -> None:
        names, values = parser.assignments() if parser.peek("(") else ([], [])
        parser.expect(":")
        signature = parser.function_type()
        state.set_operands("inits", values, list(signature.inputs))
        state.types["outputs"] = list(signature.results)
        arguments = parser.named_arguments(names, signature.inputs)
        state.regions["before"] = [parser.region(state, arguments)]

    def print_head(self, printer: Printer) -> str:
        arguments = self.before.entry.arguments
        text = f" {printer.assignments(arguments, self.inits)}" if self.inits else ""
        signature = printer.function_type(types_of(self.inits), types_of(self.results))
        return f"{text} : {signature} {printer.region(self.before, arguments=False)}"

    def verify(self) -> None:
        for region, values, end in (
            (self.before, self.inits, ConditionOp),
            (self.after, self.results, YieldOp),
        ):
            check_body(self, region, [value.type for value in values])
            if not isinstance(region.entry.last, end):
                raise self.error(f"expects a region that ends with '{end.name}'")


SCF = Dialect(
    "scf",
    ops=ops_in(globals(), "scf"),
    interpret="dialects.scf.interpret",
    bufferize="scf-bufferize",
)
