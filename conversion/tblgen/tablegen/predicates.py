"""Translates ODS's predicates into conditions.

A predicate is a tree of `And`, `Or` and the like, with C++ in its leaves. The leaves that MLIR's
own .td files use are recognized by their text. Any other becomes a hook.
"""

import re
from collections.abc import Callable, Sequence

from conversion.ir.floats import FLOAT_FORMATS
from conversion.ir.types import IntegerType
from conversion.tblgen.python.conditions import (
    ALWAYS,
    ATTRIBUTE,
    IS_RANKED,
    MEMREFS,
    TENSORS,
    TYPE,
    Condition,
    all_of,
    any_of,
    instance_of,
    on_part,
)
from conversion.tblgen.python.names import snake_case
from conversion.tblgen.python.source import call, literal, tuple_of
from conversion.tblgen.tablegen import cpp
from conversion.tblgen.tablegen.builtins import BUILTINS, INTEGERS, VECTORS, single
from conversion.tblgen.tablegen.cpp import NAME, SELF
from conversion.tblgen.tablegen.records import Record, Records
from conversion.tblgen.tablegen.scope import Scope

_SHORT = 40
"""A named constraint whose code is no longer is written out wherever it is used."""

_SIGNEDNESS = {"Signless": "", "Signed": "s", "Unsigned": "u"}
_MEASURES = {"getRank": "rank", "getNumElements": "count", "size": "length", "getInt": "value"}
_PARTS = {
    ".getElementType()": ("elements", TYPE),
    ".getType()": ("typed", TYPE),
    ".getValue()": ("value", TYPE),
}
_NOISE = {"self", "llvm", "mlir", "std", "cast", "isa", "get", "auto", "return"}
_INTEGER = r"-?\d{1,19}"
_COMPARISON = rf"(==|!=|>=|<=|>|<)({_INTEGER})"
_INTEGERS = rf"(?:ArrayRef<int64_t>\()?\{{((?:{_INTEGER},?)*)\}}\)?"


def _compared(operator: str, bound: str) -> Condition:
    number = int(bound) + {">": 1, "<": -1}.get(operator, 0)
    function = {"=": "", "!": "none_of", ">": "at_least", "<": "at_most"}[operator[0]]
    return Condition(f"ods.{function}({number})" if function else str(number))


def _numbers(text: str) -> list[str]:
    return [str(int(number)) for number in re.findall(_INTEGER, text)]


def _integer(kind: str | None, width: str) -> Condition:
    if kind and width:
        return single(IntegerType(int(width), _SIGNEDNESS[kind]))
    if not kind and not width:
        return instance_of("c.IntegerType")
    signedness = literal(_SIGNEDNESS[kind]) if kind else ""
    code = call("ods.integer", width=width and str(int(width)), signedness=signedness)
    return Condition("c.is_signless" if kind == "Signless" else code, INTEGERS)


def _scalar(kind: str | None, others: str) -> Condition:
    classes = (instance_of(f"c.{name}Type") for name in others.split("Or")[1:])
    return any_of([_integer(kind, ""), *classes])


_LEAVES: list[tuple[str, Callable[..., Condition]]] = [
    (r"\.is(Signless|Signed|Unsigned)?Integer\((\d{0,7})\)", _integer),
    (r"\.is(Signless)?Int((?:OrIndex|OrFloat)+)\(\)", _scalar),
    (r"\.isIndex\(\)", lambda: BUILTINS["IndexType"]),
    (
        r"\.is(F16|F32|F64|F80|F128|BF16|TF32)\(\)",
        lambda name: single(FLOAT_FORMATS[name.lower()].type),
    ),
    (r"\.hasRank\(\)", lambda: IS_RANKED),
    (r"\.hasStaticShape\(\)", lambda: Condition("ods.is_static", is_exact=False)),
    (r"\.isStrided\(\)", lambda: Condition("ods.is_strided", is_exact=False)),
    (r"\.isScalable\(\)", lambda: BUILTINS["ScalableVectorType"]),
    (
        rf"\.({'|'.join(_MEASURES)})\(\){_COMPARISON}",
        lambda measure, *bound: on_part(_MEASURES[measure], _compared(*bound)),
    ),
    (
        rf"\.getShape\(\)=={_INTEGERS}",
        lambda sizes: on_part("shape", Condition(tuple_of(_numbers(sizes)))),
    ),
    (r"\.getValue\(\)\.isStrictlyPositive\(\)", lambda: on_part("value", _compared(">", "0"))),
    (r"\.getValue\(\)\.isPowerOf2\(\)", lambda: on_part("value", Condition("ods.is_power_of_two"))),
]
"""What may follow `$_self`."""
_PATTERNS: list[tuple[str, Callable[..., Condition]]] = [
    *((rf"\$_self{pattern}", translate) for pattern, translate in _LEAVES),
    (r"!\$_self\.getValue\(\)\.isNegative\(\)", lambda: on_part("value", _compared(">=", "0"))),
    (
        rf"all_of\(\$_self\.(?:getShape|asArrayRef)\(\),\[&?\]\(autov\)\{{returnv{_COMPARISON};\}}\)",
        lambda *bound: on_part("each", _compared(*bound)),
    ),
    (
        rf"is_contained\({_INTEGERS},\$_self\.getInt\(\)\)",
        lambda values: on_part("value", any_of(map(Condition, _numbers(values)))),
    ),
]
_KNOWN_LEAF = "|".join(f"(?P<n{index}>{row[0]})" for index, row in enumerate(_PATTERNS))


def cpp_of(predicate: Record) -> str:
    """The C++ that a predicate expands to."""
    if not predicate.has("kind"):
        return predicate.text("predExpr")
    kind, children = _kind(predicate), [cpp_of(each) for each in predicate.records("children")]
    if kind == "SubstLeaves":
        return "".join(children).replace(predicate.text("pattern"), predicate.text("replacement"))
    if kind == "Concat":
        return predicate.text("prefix") + "".join(children) + predicate.text("suffix")
    joined = (" || " if kind == "Or" else " && ").join(children)
    return f"{'!' * (kind == 'Not')}({joined})"


def _kind(predicate: Record) -> str:
    kind = predicate.record("kind")
    return kind.name.removeprefix("PredCombiner") if kind else "CPred"


class Predicates:
    """Translates each predicate once. `root` is the class of `$_self`: `TYPE` or `ATTRIBUTE`."""

    def __init__(self, files: Sequence[Records], scope: Scope) -> None:
        self._scope, self._module = scope, scope.module
        self._translated: dict[tuple[Record | str, str], Condition] = {}
        self._named: dict[Record | None, Record] = {}
        for constraint in (each for file in files for each in file.instances("TypeConstraint")):
            if constraint.given_name:
                self._named.setdefault(constraint.record("predicate"), constraint)

    def of(self, constraint: Record, root: str) -> Condition:
        """The condition of a constraint."""
        predicate = constraint.record("predicate")
        return self._tree(predicate, root) if predicate else ALWAYS

    def isa(self, name: str, root: str) -> Condition:
        """That something is of a C++ class."""
        scope, key = self._scope, cpp.qualified(name)
        if found := scope.definition(name):
            if found.python:
                return instance_of(found.python.name)
            test = call("ods.named", literal(found.full_name))
            return Condition(test, frozenset([root]))
        if key in BUILTINS:
            return BUILTINS[key]
        enum = scope.find(scope.enums, name.removesuffix("Attr"))
        if enum and root == ATTRIBUTE:
            return instance_of("c.IntegerAttr")  # the class that ODS makes for an enum
        if key == "ShapedType":
            classes = VECTORS | TENSORS | MEMREFS | scope.dialect_types
            return Condition("ods.is_shaped", classes, is_exact=False)
        hook = self._module.predicate(f"is_{snake_case(cpp.last_name(name))}", root, f"isa<{key}>")
        is_interface = scope.find(scope.interfaces, name) or re.search("Interface|Like", key)
        if is_interface or "::" not in key:
            return hook
        scope.note_undeclared(name)
        return (
            all_of([Condition("ods.is_dialect_type", scope.dialect_types), hook])
            if root == TYPE
            else hook
        )

    def _tree(self, predicate: Record, root: str) -> Condition:
        found = self._translated.get((predicate, root))
        if found is None:
            is_leaf = not predicate.has("kind")
            found = self.leaf(cpp_of(predicate), root) if is_leaf else self._node(predicate, root)
            self._translated[predicate, root] = found
        return found

    def _child(self, predicate: Record, root: str) -> Condition:
        """A part of another predicate, by its name if it has one."""
        found, named = self._tree(predicate, root), self._named.get(predicate)
        if named is None or len(found.code) <= _SHORT or found.is_class_test:
            return found
        name = self._module.constraint(named.name, named.text("summary"), found)
        return Condition(name, found.classes, is_exact=found.is_exact)

    def _node(self, predicate: Record, root: str) -> Condition:
        kind, children = _kind(predicate), predicate.records("children")
        if kind in ("And", "Or"):
            return (all_of if kind == "And" else any_of)([self._child(c, root) for c in children])
        found = None
        if kind == "Not" and children:
            found = _negated(self._tree(children[0], root))
        elif kind == "SubstLeaves" and children and predicate.text("pattern") == SELF:
            part = cpp.compact(predicate.text("replacement"))
            found = self._on(part, lambda inner: self._child(children[0], inner), root)
        elif kind == "Concat" and children and _kind(children[0]) == "SubstLeaves":
            found = self._in_lambda(predicate, children[0])
        return found or self._hook(cpp_of(predicate), root)

    def _in_lambda(self, concat: Record, body: Record) -> Condition | None:
        """A lambda that is called on the element type, or on each item of an array or a tuple."""
        prefix, suffix = (
            cpp.without_casts(cpp.compact(concat.text(f))) for f in ("prefix", "suffix")
        )
        if suffix == ";}($_self.getElementType())":
            function, root = "elements", TYPE
        elif prefix.startswith(("all_of($_self,", "all_of($_self.getTypes(),")):
            function, root = "each", TYPE if "getTypes" in prefix else ATTRIBUTE
        else:
            return None
        return on_part(function, all_of(self._child(c, root) for c in body.records("children")))

    def _on(self, part: str, test: Callable[[str], Condition], root: str) -> Condition | None:
        """That a test holds for a part, which C++ such as `$_self.getType()` names."""
        if getter := re.fullmatch(rf"cast<({NAME})>\(\$_self\)\.get(\w+)\(\)", part):
            definition, field = self._scope.definition(getter[1]), snake_case(getter[2])
            if definition and any(snake_case(name) == field for _, name in definition.parameters):
                holds = on_part("parameter", test(TYPE), literal(field))
                return all_of([self.isa(getter[1], root), holds])
        part = cpp.without_casts(part)
        if part == SELF:
            return test(root)
        if part == f"getElementTypeOrSelf({SELF})":
            return on_part("elements", test(TYPE))
        for suffix, (function, inner) in _PARTS.items():
            if part.endswith(suffix):
                found = on_part(function, test(inner))
                return self._on(part.removesuffix(suffix), lambda _: found, root)  # noqa: B023  # it is called at once
        return None

    def leaf(self, code: str, root: str) -> Condition:
        """The condition for an expression in C++."""
        found = self._translated.get((code, root))
        if found is None:
            found = self._recognized(cpp.compact(code), root) or self._hook(code, root)
            self._translated[code, root] = found
        return found

    def _recognized(self, code: str, root: str) -> Condition | None:
        if code in ("true", ""):
            return ALWAYS
        for operator, combine in ("||", any_of), ("&&", all_of):
            if operator in code and len(pieces := cpp.split(code, operator)) > 1:
                parts = [self._recognized(cpp.unwrapped(piece), root) for piece in pieces]
                return combine(filter(None, parts)) if all(parts) else None
        if isa := re.fullmatch(r"isa<([\w:,]+)>\((.*)\)", code):
            names = isa[1].split(",")
            return self._on(isa[2], lambda inner: any_of([self.isa(n, inner) for n in names]), root)
        if compared := re.fullmatch(rf"(cast<{NAME}>\(\$_self\)\.get\w+\(\)){_COMPARISON}", code):
            found = self._on(compared[1], lambda _: _compared(*compared.groups()[1:]), root)
            if found:
                return found
        plain = cpp.without_casts(code)
        if known := re.fullmatch(_KNOWN_LEAF, plain, re.ASCII):
            pattern, translate = _PATTERNS[int(str(known.lastgroup)[1:])]
            return translate(*known.groups()[known.lastindex :][: re.compile(pattern).groups])
        if re.fullmatch(r"\$_self\.hasTrait<[\w:]*ValueSemantics>\(\)", plain):
            classes = VECTORS | TENSORS | self._scope.dialect_types
            return Condition("ods.has_value_semantics", classes, is_exact=False)
        if plain.startswith("!"):
            inner = self._recognized(cpp.unwrapped(code[1:]), root)
            return inner and _negated(inner)
        for suffix, (function, inner_root) in _PARTS.items():
            if plain.startswith(f"{SELF}{suffix}.") and plain.count(SELF) == 1:
                inner = self._recognized(plain.replace(suffix, "", 1), inner_root)
                return inner and on_part(function, inner)
        return None

    def _hook(self, code: str, root: str) -> Condition:
        """It is named after the words in the C++, so that its name stays as long as those do."""
        code = cpp.unwrapped(code.strip())
        words = re.findall(r"(?:\w+::)*(\w+)", cpp.without_casts(cpp.compact(code)), re.ASCII)
        kept = [w for w in snake_case(" ".join(words)).split("_") if w not in _NOISE]
        verb = kept.pop(0) if kept[:1] in (["is"], ["has"]) else "is"
        name = "_".join(dict.fromkeys(kept))
        is_negated = code.startswith("!") and not code.startswith("!!")
        return self._module.predicate(snake_case(f"{verb}_{'not_' * is_negated}{name}"), root, code)


def _negated(condition: Condition) -> Condition | None:
    if not condition.is_exact:
        return None
    tests = [each.code for each in condition.alternatives or [condition]]
    return Condition(call("ods.none_of", *tests))
