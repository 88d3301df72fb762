"""Translates IRDL's constraints into conditions, and describes them for messages."""

from collections.abc import Mapping

from conversion.ir.attributes import OpaqueAttr, SymbolRefAttr, TypeAttr
from conversion.ir.base import Attribute, Type
from conversion.ir.core import Op, Value
from conversion.ir.diagnostics import IRError, did_you_mean, pluralize
from conversion.ir.types import OpaqueType
from conversion.tblgen.irdl import ops
from conversion.tblgen.python.classes import Class
from conversion.tblgen.python.conditions import (
    ALWAYS,
    ATTRIBUTE,
    TYPE,
    Condition,
    all_of,
    any_of,
    instance_of,
    on_part,
    scalar_type,
)
from conversion.tblgen.python.module import Module
from conversion.tblgen.python.source import call, literal
from conversion.tblgen.tablegen.builtins import BUILTINS, FLOATS
from conversion.tblgen.tablegen.predicates import Predicates
from conversion.text.attribute_printer import describe

_LONGEST_DESCRIPTION = 200
_LONGEST_CODE = 400
"""A longer condition gets a name, so that shared ones are not written out again and again."""

_TYPES = """
    integer:IntegerType index:IndexType complex:ComplexType function:FunctionType none:NoneType
    memref:MemRefType unranked_memref:UnrankedMemRefType tensor:RankedTensorType
    unranked_tensor:UnrankedTensorType tuple:TupleType vector:VectorType
"""
_ATTRIBUTES = """
    integer:IntegerAttr float:FloatAttr string:StringAttr type:TypeAttr unit:UnitAttr
    array:ArrayAttr dictionary:DictionaryAttr symbol_ref:SymbolRefAttr affine_map:AffineMapAttr
    integer_set:IntegerSetAttr dense_array:DenseArrayAttr strided_layout:StridedLayoutAttr
    dense_int_or_fp_elements:DenseElementsAttr dense_string_elements:DenseElementsAttr
    dense_resource_elements:DenseResourceElementsAttr sparse_elements:SparseElementsAttr
"""
_BASES = {
    **{
        f"{sigil}builtin.{name}": BUILTINS[cpp_class]
        for sigil, table in (("!", _TYPES), ("#", _ATTRIBUTES))
        for name, _, cpp_class in (row.partition(":") for row in table.split())
    },
    **{f"!builtin.{type_}": BUILTINS[cpp_class] for cpp_class, type_ in FLOATS.items()},
}


class Definitions:
    """The types and attributes of the files, by their names: `!cmath.complex`."""

    def __init__(self) -> None:
        self.ops: dict[str, ops.Definition] = {}
        self.classes: dict[str, Class] = {}
        """Of those whose dialect is being imported."""
        self.new_names: dict[str, str] = {}

    def resolve(self, user: Op, reference: SymbolRefAttr) -> str:
        """The name of what `@dialect::@name` means, or `@name` in the user's own dialect."""
        dialect = user.enclosing(ops.DialectOp)
        *scope, last = reference.name, *reference.nested
        name = ".".join([*(scope or [dialect.symbol] if dialect else scope), last.lstrip("!#")])
        for sigil in last[0] if last.startswith(("!", "#")) else "!#":  # tblgen-to-irdl adds one
            if sigil + name in self.ops:
                return sigil + name
        help = did_you_mean(name, (known[1:] for known in self.ops))
        raise IRError(f"{reference} is no type or attribute", user.origin, help=help)


class Constraints:
    """Conditions in which the values of `variables` stand as their names."""

    def __init__(
        self,
        definitions: Definitions,
        predicates: Predicates,
        module: Module,
        variables: Mapping[Value, Condition] | None = None,
    ) -> None:
        self._definitions, self._predicates, self._module = definitions, predicates, module
        self._known = dict(variables or {})
        self._descriptions: dict[Value, str] = {}
        self._has_variables = variables is not None

    def stand_in(self, value: Value, name: str) -> None:
        """From now on, a variable stands for `value`."""
        self._known[value] = Condition(name, self.of(value).classes, is_exact=False)

    def of(self, value: Value) -> Condition:
        """The condition on a type, or on an attribute that is no type."""
        if value not in self._known:
            found = self._translate(value.owner)
            if len(found.code) > _LONGEST_CODE and not self._has_variables:
                found = Condition(self.named(value, found), found.classes, is_exact=False)
            self._known[value] = found
        return self._known[value]

    def named(self, value: Value, condition: Condition) -> str:
        """The name of a `Constraint` with the condition."""
        return self._module.constraint("", self.describe(value), condition)

    def _translate(self, op: object) -> Condition:
        if isinstance(op, ops.CombinationOp):
            return (any_of if isinstance(op, ops.AnyOfOp) else all_of)(map(self.of, op.args))
        if isinstance(op, ops.IsOp):
            return self._is(op.expected.value if isinstance(op.expected, TypeAttr) else op.expected)
        if isinstance(op, ops.BaseOp):
            return self._base(self._base_name(op))
        if isinstance(op, ops.ParametricOp):
            name = self._definitions.resolve(op, op.base_type)
            fields = parameter_names(self._definitions.ops[name])
            op.require(len(fields) == len(op.args), f"needs {pluralize(len(fields), 'parameter')}")
            pairs = zip(map(literal, fields), map(self.of, op.args), strict=True)
            return all_of([self._base(name), *(on_part("parameter", c, f) for f, c in pairs)])
        if isinstance(op, ops.PredicateOp):
            return self._predicates.leaf(op.pred, f"{TYPE} | {ATTRIBUTE}")
        return ALWAYS

    def _is(self, item: Type | Attribute) -> Condition:
        if isinstance(item, Type) and (scalar := scalar_type(item)):
            return scalar
        text = describe(item)
        if isinstance(item, OpaqueType | OpaqueAttr):
            name, bracket, body = text.partition("<")
            base, new_name = self._base(name), self._definitions.new_names.get(name, name)
            spelled = call("ods.spelled", literal(new_name + bracket + body))
            return Condition(spelled, base.classes) if bracket else base
        kind = f"c.{type(item).__name__}" if not str(text).startswith("loc(") else "c.Location"
        return Condition(call("ods.spelled", literal(text)), frozenset([kind]))

    def _base_name(self, op: ops.BaseOp) -> str:
        if op.base_ref is not None and op.base_name is None:
            return self._definitions.resolve(op, op.base_ref)
        name = op.base_name or ""
        op.require(
            op.base_ref is None and name[:1] in ("!", "#"), "needs a symbol, or a name after ! or #"
        )
        return name

    def _base(self, name: str) -> Condition:
        if python := self._definitions.classes.get(name):
            return instance_of(python.name)
        root = TYPE if name[0] == "!" else ATTRIBUTE
        if name[1:].startswith("builtin."):
            return _BASES.get(name) or self._predicates.leaf(f"isBuiltin({name[1:]})", root)
        return Condition(call("ods.named", literal(name)), frozenset([root]))

    def describe(self, value: Value) -> str:
        """What follows "must be"."""
        if value not in self._descriptions:
            text = self._description(value.owner)
            is_long = len(text) > _LONGEST_DESCRIPTION
            self._descriptions[value] = text[:_LONGEST_DESCRIPTION] + "..." * is_long
        return self._descriptions[value]

    def _description(self, op: object) -> str:
        if isinstance(op, ops.CombinationOp):
            word = " or " if isinstance(op, ops.AnyOfOp) else " and "
            return word.join(dict.fromkeys(map(self.describe, op.args))) or "nothing"
        if isinstance(op, ops.ParametricOp):
            name = self._definitions.resolve(op, op.base_type)
            return f"{name}<{', '.join(map(self.describe, op.args))}>"
        if isinstance(op, ops.BaseOp):
            return f"any {self._base_name(op)}"
        if isinstance(op, ops.IsOp):
            return describe(op.expected)
        return "what a predicate accepts" if isinstance(op, ops.PredicateOp) else "anything"


def lists_of(definition: ops.Definition, kind: type[ops.ListOp]) -> list[tuple[str, str, Value]]:
    """The entries of the one op of a kind in a definition."""
    found = [op for op in definition.members() if isinstance(op, kind)]
    for second in found[1:]:
        raise second.error("can appear only once in a definition")
    return found[0].listed() if found else []


def parameter_names(definition: ops.Definition) -> list[str]:
    """What the parameters are called in Python."""
    scratch = Class("")
    entries = enumerate(lists_of(definition, ops.ParametersOp))
    return [scratch.add_field("parameter", e[0] or f"parameter{n}").name for n, e in entries]
