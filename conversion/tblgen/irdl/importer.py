"""From IRDL files to a module.

All uses of one constraint stand for the same type or attribute. Where those uses are whole
operands and results, that is `like=`. Where some are inside others, it is an `ods.Variable`.
"""

import re
from collections import Counter
from collections.abc import Sequence

from conversion.ir.core import Op, Value
from conversion.ir.diagnostics import IRError
from conversion.ir.origins import Origin, Source
from conversion.registry import Plugin, load_plugin
from conversion.support.graphs import post_order
from conversion.tblgen.irdl import ops
from conversion.tblgen.irdl.constraints import Constraints, Definitions, lists_of
from conversion.tblgen.python.classes import Class, Field
from conversion.tblgen.python.conditions import ATTRIBUTE, TYPE, annotation, says_more
from conversion.tblgen.python.module import Dialect, Module
from conversion.tblgen.python.names import camel_case
from conversion.tblgen.python.selection import Selection
from conversion.tblgen.python.source import call, literal, prefixed
from conversion.tblgen.tablegen.predicates import Predicates
from conversion.tblgen.tablegen.scope import Scope
from conversion.text.parser import parse

_ROLES: dict[str, type[ops.ListOp]] = {
    "operand": ops.OperandsOp,
    "attribute": ops.AttributesOp,
    "region": ops.RegionsOp,
    "result": ops.ResultsOp,
}
_KINDS = {
    ops.TypeOp: ("types", "!", "Type", TYPE),
    ops.AttributeOp: ("attributes", "#", "Attr", ATTRIBUTE),
    ops.OperationOp: ("ops", "", "Op", "c.Op"),
}
_EITHER = f"{TYPE} | {ATTRIBUTE}"


def import_irdl(sources: Sequence[Source], selection: Selection) -> Module:
    """The module for the selected dialects. By default those are all."""
    load_plugin(Plugin(dialects=[ops.IRDL]))
    found: dict[str, ops.DialectOp] = {}
    for source in sources:
        for op in parse(source, allow_unregistered=True).find(ops.DialectOp):
            if found.setdefault(op.symbol, op) is not op:
                raise IRError(f"the dialect '{op.symbol}' is defined twice", op.origin)
    importer = _Importer()
    names = selection.among(list(found), found, Origin(sources[0]))
    classes = [pair for op in found.values() for pair in importer.name(op, names.get(op.symbol))]
    importer.declare(classes)
    return importer.module


def _arguments(value: Value) -> Sequence[Value]:
    assert isinstance(value.owner, Op)
    return value.owner.operands


class _Importer:
    def __init__(self) -> None:
        self.module, self._definitions = Module(), Definitions()
        self._predicates = Predicates([], Scope([], {}, self.module))
        self._constraints = Constraints(self._definitions, self._predicates, self.module)
        self._unwritten: set[str] = set()

    def name(self, op: ops.DialectOp, new_name: str | None) -> list[tuple[ops.Definition, Class]]:
        """Notes a dialect's definitions, and makes their classes if it has a `new_name`."""
        dialect, classes = Dialect(new_name or ""), []
        for member in op.members():
            if not isinstance(member, ops.Definition) or type(member) not in _KINDS:
                raise member.error("cannot stand directly in a dialect")
            if not re.fullmatch(r"[!#]?[A-Za-z_][\w$.]*", member.symbol, re.ASCII):
                raise IRError(f"'{member.symbol}' is no name that MLIR can read", member.origin)
            group, sigil, suffix, base = _KINDS[type(member)]
            name = f"{sigil}{op.symbol}.{member.symbol.lstrip('!#')}"
            if sigil:
                self._definitions.ops[name] = member
            if new_name:
                stem = camel_case(member.symbol).removesuffix(suffix)
                python = Class(self.module.names.take(camel_case(stem + suffix)), base)
                full_name = f"{new_name}.{member.symbol.lstrip('!#')}"
                python.keywords["name"] = literal(full_name)
                dialect.members[group].append(python)
                classes.append((member, python))
                if sigil:
                    self._definitions.classes[name] = python
                    self._definitions.new_names[name] = sigil + full_name
        self.module.dialects += [dialect] if new_name else []
        return classes

    def declare(self, classes: list[tuple[ops.Definition, Class]]) -> None:
        """Fills in the classes, and adds them to the module."""
        self._unwritten = {python.name for python in self._definitions.classes.values()}
        for definition, python in sorted(classes, key=lambda pair: pair[1].bases == ["c.Op"]):
            self._check_order(definition)
            if isinstance(definition, ops.OperationOp):
                self._op(definition, python)
                self.module.ops.append(python)
            else:
                self._parametric(definition, python)
                self._unwritten.remove(python.name)
                self.module.parametric.append(python)

    def _check_order(self, definition: ops.Definition) -> None:
        defined: set[Value] = set()
        for op in definition.members():
            op.require(defined.issuperset(op.operands), "uses a value before it is defined")
            is_known = isinstance(op, ops.ConstraintOp | ops.ListOp | ops.RegionOp)
            op.require(is_known, "cannot stand in a definition")
            defined.update(op.results)

    def _parametric(self, definition: ops.Definition, python: Class) -> None:
        uses = []
        for index, (key, _, value) in enumerate(lists_of(definition, ops.ParametersOp)):
            field = python.add_field("parameter", key or f"parameter{index}")
            self._hold(python, field, value, "verify")
            if not self._unwritten.isdisjoint(field.hint.split(" | ")):
                field.hint = literal(field.hint)
            uses.append((field, value))
        self._bind(python, uses, "verify")

    def _hold(self, python: Class, field: Field, value: Value, method: str) -> None:
        """Declares an attribute or a parameter, which may also be a type."""
        condition = self._constraints.of(value)
        kinds = {name.endswith("Type") for name in condition.classes or ()}
        root = TYPE if kinds == {True} else ATTRIBUTE if kinds == {False} else _EITHER
        field.hint = root if root == _EITHER else annotation(condition.classes, root)
        if field.key != field.name and field.role == "attribute":
            field.options["key"] = literal(field.key)
        if root == _EITHER or field.hint == "c.TypeAttr":
            field.hint, field.options["codec"] = _EITHER, "ods.TypeOrAttribute()"
        if says_more(condition, field.hint, root) and field.hint != "c.TypeAttr":
            name = self._constraints.named(value, condition)
            python.check(method, "check_field", literal(field.name), name)

    def _op(self, definition: ops.Definition, python: Class) -> None:
        python.settings["has_properties"] = "False"
        uses: list[tuple[Field, Value]] = []
        leaders: dict[Value, Field] = {}
        for role, kind in _ROLES.items():
            entries = lists_of(definition, kind)
            for index, (key, arity, value) in enumerate(entries):
                has_arity = role in ("operand", "result")
                field = python.add_field(
                    role, key or f"{role}{index}", arity=arity if has_arity else "one"
                )
                uses.append((field, value))
                if role == "attribute":
                    self._hold(python, field, value, "verify_signature")
                elif role == "region":
                    self._region(python, field, value)
                else:
                    self._value(field, value)
                    if arity == "one":
                        leaders.setdefault(value, field)
            if role == "result" and sum(arity != "one" for _, arity, _ in entries) > 1:
                python.settings["has_result_segments"] = "True"
        has_regions = any(field.role == "region" for field in python.fields)
        self._follow(uses, leaders)
        self._bind(python, uses, "verify" if has_regions else "verify_signature")

    def _value(self, field: Field, value: Value) -> None:
        condition = self._constraints.of(value)
        types = condition.classes and frozenset(n for n in condition.classes if n.endswith("Type"))
        field.hint = annotation(types, TYPE)
        is_fixed = condition.is_single or condition.code == "c.IndexType"
        if is_fixed and field.role == "result" and field.arity == "one":
            field.specifier = "always"
            field.arguments = [condition.code if condition.is_single else "c.INDEX"]
        elif condition.is_single:
            field.options["where"] = condition.code
        elif says_more(condition, field.hint, TYPE):
            field.options["where"] = self._constraints.named(value, condition)
        if field.arity == "optional":
            field.options |= {"default": "None", "kw_only": "True"}

    def _region(self, python: Class, field: Field, value: Value) -> None:
        if isinstance(value.owner, ops.RegionOp) and (size := value.owner.size) is not None:
            python.check("verify", "check_blocks", literal(field.name), str(size), str(size))

    def _follow(self, uses: list[tuple[Field, Value]], leaders: dict[Value, Field]) -> None:
        """Gives each operand and result the type of the first single one with its constraint."""
        for field, value in uses:
            if field.role not in ("operand", "result") or isinstance(value.owner, ops.IsOp):
                continue
            leader = leaders.get(value, field)
            if leader is field and field.arity != "many":
                continue
            field.like = leader.name
            if field.role == "result" and field.arity == "one" and leader.role == "operand":
                field.specifier, field.arguments = "same_type_as", [literal(leader.name)]
                field.options.clear()
            elif field.specifier != "always":
                field.options["like"] = literal(leader.name)

    def _bind(self, python: Class, uses: list[tuple[Field, Value]], method: str) -> None:
        """Checks the regions' arguments, and the uses that `like=` cannot relate."""
        uses = [(f, value) for f, value in uses if f.like in ("", f.name)]
        values = post_order([value for _, value in uses], _arguments)
        counts = Counter([value for _, value in uses] + [a for v in values for a in _arguments(v)])
        shared = [
            v for v in values if counts[v] > 1 and not isinstance(v.owner, ops.IsOp | ops.RegionOp)
        ]
        constraints = Constraints(self._definitions, self._predicates, self.module, {})
        bound: set[Value] = set()
        for value in values:
            if value in shared:
                name = f"variable{len(bound.intersection(shared)) + 1}"
                tests = [part.code for part in constraints.of(value).parts()]
                statement = prefixed(f"{name} = ", call("ods.Variable", *tests))
                python.methods.setdefault(method, []).append(statement)
                constraints.stand_in(value, name)
            if value in shared or not bound.isdisjoint(_arguments(value)):
                bound.add(value)
        for field, value in uses:
            if isinstance(value.owner, ops.RegionOp):
                if value.owner.has_arguments:
                    tests = [constraints.of(argument).code for argument in value.owner.arguments]
                    python.check(method, "check_arguments", literal(field.name), *tests)
            elif value in bound and field.role != "region":
                python.check(method, "check_field", literal(field.name), constraints.of(value).code)
