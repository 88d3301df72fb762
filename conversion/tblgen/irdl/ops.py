"""The IRDL dialect, as far as reading a definition needs it."""

import re
from collections.abc import Callable

from conversion.ir.attributes import OpaqueAttr, SymbolRefAttr
from conversion.ir.base import Attribute
from conversion.ir.codecs import AttributeCodec, IntegerCodec, SymbolNameCodec
from conversion.ir.core import Op, Value
from conversion.ir.dialect import Dialect, ops_in
from conversion.ir.directives import Directive
from conversion.ir.fields import (
    Attr,
    Constraint,
    Operands,
    OwnedRegion,
    Result,
    always,
    attr,
    flag,
    operand,
)
from conversion.ir.traits import SingleBlock, SymbolOp, SymbolTableOp
from conversion.ir.types import I32, OpaqueType
from conversion.text.attribute_parser import AttributeParser
from conversion.text.parser import Parser
from conversion.text.state import OpState

_CONSTRAINT, _REGION = OpaqueType("irdl.attribute"), OpaqueType("irdl.region")
_MOSTLY_A_REGION = Constraint("a region", lambda _: True, build=lambda: _REGION)
"""tblgen-to-irdl writes an `irdl.any` for a region that it cannot describe."""
_ARITIES = {"single": "one", "optional": "optional", "variadic": "many"}
_LIST = "custom<entries>($args) attr-dict"


class _ReadOnly(Directive):
    """These ops are never written back, so the generic form will do for that."""

    is_defined = False

    def __init__(self, parse: Callable[..., None]) -> None:
        super().__init__(parse, str)


class _Symbol(AttributeCodec[SymbolRefAttr]):
    def is_next(self, parser: AttributeParser) -> bool:
        return parser.peek("@")


class Definition(SymbolOp, SingleBlock, format="$sym_name attr-dict-with-keyword ($body^)?"):
    """Something with a name, which the ops in its region define."""

    has_graph_regions = True

    sym_name: Attr[str] = attr(codec=SymbolNameCodec())
    body: OwnedRegion

    def members(self) -> list[Op]:
        """The ops in its region."""
        return [op for block in self.body.blocks for op in block]


# fmt: off
class DialectOp(Definition, SymbolTableOp, name="irdl.dialect"): """A dialect."""
class TypeOp(Definition, name="irdl.type"): """A type."""
class AttributeOp(Definition, name="irdl.attribute"): """An attribute."""
class OperationOp(Definition, name="irdl.operation"): """An op."""
# fmt: on


def _parse_entries(parser: Parser, state: OpState, field: str) -> None:
    """Reads `(a: %0, b: optional %1)`. Until LLVM 20 the entries had no names."""
    names, arities = [], []

    def entry() -> str:
        start = parser.position
        name = "" if parser.peek("%") else parser.name()
        if not parser.accept(":"):
            name, parser.position = "", start
        names.append(name)
        arities.append("single" if parser.peek("%") else parser.one_of(_ARITIES))
        return parser.operand()

    state.operands[field] = parser.delimited("(", entry, ")")
    state.set_attribute("names", names)
    state.set_attribute("variadicity", OpaqueAttr(f"irdl<variadicity_array[{', '.join(arities)}]>"))


def _parse_attributes(parser: Parser, state: OpState, field: str) -> None:
    """Reads `{"a" = %0, "b" = %1}`, or nothing."""

    def entry() -> tuple[str, str]:
        name = parser.string()
        parser.expect("=")
        return name, parser.operand()

    entries = parser.delimited("{", entry, "}") if parser.peek("{") else []
    state.operands[field] = [value for _, value in entries]
    state.set_attribute("names", [name for name, _ in entries])


class ListOp(Op, format=_LIST):
    """The fields of one kind, each with its constraint."""

    entries = _ReadOnly(_parse_entries)

    args: Operands[OpaqueType] = operand(where=_CONSTRAINT)
    names: Attr[tuple[str, ...]] = attr(default=())
    variadicity: Attr[OpaqueAttr | None] = attr(default=None)

    def listed(self) -> list[tuple[str, str, Value]]:
        """The name, the arity and the constraint of each field."""
        text = self.variadicity.text if self.variadicity else ""
        words = re.findall(rf"\b(?:{'|'.join(_ARITIES)})\b", text)
        names = self.names or [""] * len(self.args)
        arities = [_ARITIES[word] for word in words] or ["one"] * len(self.args)
        self.require(len(names) == len(arities) == len(self.args), "needs a name for each entry")
        return list(zip(names, arities, self.args, strict=True))


# fmt: off
class ParametersOp(ListOp, name="irdl.parameters"): """A type's or an attribute's parameters."""
class OperandsOp(ListOp, name="irdl.operands"): """An op's operands."""
class ResultsOp(ListOp, name="irdl.results"): """An op's results."""
# fmt: on


class RegionsOp(ListOp, name="irdl.regions"):
    """An op's regions."""

    args: Operands[OpaqueType] = operand(where=_MOSTLY_A_REGION)


class AttributesOp(ListOp, name="irdl.attributes"):
    """An op's attributes."""

    entries = _ReadOnly(_parse_attributes)

    names: Attr[tuple[str, ...]] = attr(default=(), key="attributeValueNames")


class RegionOp(
    Op,
    name="irdl.region",
    format="(`(` $arguments $has_arguments^ `)`)? (`with` `size` $size^)? attr-dict",
):
    """The arguments of a region, and the number of its blocks."""

    arguments: Operands[OpaqueType] = operand(where=_CONSTRAINT)
    size: Attr[int | None] = attr(default=None, key="numberOfBlocks", codec=IntegerCodec(I32))
    has_arguments: Attr[bool] = flag(default=False, key="constrainedArguments")
    output: Result[OpaqueType] = always(_REGION)


class ConstraintOp(Op):
    """A condition on a type or an attribute. All uses of its result stand for the same one."""

    output: Result[OpaqueType] = always(_CONSTRAINT)


class AnyOp(ConstraintOp, name="irdl.any", format="attr-dict"):
    """Anything."""


class IsOp(ConstraintOp, name="irdl.is", format="$expected attr-dict"):
    """One type or attribute."""

    expected: Attr[Attribute]


class BaseOp(ConstraintOp, name="irdl.base", format="($base_name^)? ($base_ref^)? attr-dict"):
    """Any of one class, which a symbol or a name such as "!builtin.integer" stands for."""

    base_ref: Attr[SymbolRefAttr | None] = attr(default=None, codec=_Symbol(SymbolRefAttr))
    base_name: Attr[str | None] = attr(default=None)


class ParametricOp(
    ConstraintOp, name="irdl.parametric", format="$base_type `<` $args `>` attr-dict"
):
    """Any of one class whose parameters meet conditions."""

    base_type: Attr[SymbolRefAttr]
    args: Operands[OpaqueType] = operand(where=_CONSTRAINT)


class CombinationOp(ConstraintOp, format="`(` $args `)` attr-dict"):
    """A condition that is made of others."""

    args: Operands[OpaqueType] = operand(where=_CONSTRAINT)


# fmt: off
class AnyOfOp(CombinationOp, name="irdl.any_of"): """One of them holds."""
class AllOfOp(CombinationOp, name="irdl.all_of"): """All of them hold."""
# fmt: on


class PredicateOp(ConstraintOp, name="irdl.c_pred", format="$pred attr-dict"):
    """A condition in C++."""

    pred: Attr[str]


IRDL = Dialect("irdl", ops=ops_in(globals(), "irdl"), partial=True)
