"""Conditions on types and attributes, as code for `ods` and as the classes that pass."""

from collections.abc import Iterable
from typing import NamedTuple

from conversion.ir.base import Type
from conversion.ir.types import FloatType, IndexType, IntegerType
from conversion.tblgen.python.source import Group, call, literal

Classes = frozenset[str] | None
"""Classes as they are written in code. None stands for all."""

TYPE, ATTRIBUTE = "c.Type", "c.Attribute"
TENSORS = frozenset(["c.TensorType", "c.UnrankedTensorType"])
MEMREFS = frozenset(["c.MemRefType", "c.UnrankedMemRefType"])

_UNIONS = {"c.AnyTensor": TENSORS, "c.AnyMemRef": MEMREFS}
_RANKED = frozenset(["c.TensorType", "c.MemRefType", "c.VectorType"])
_LONGEST_UNION = 3
_NAMED_TYPES = "i1", "i8", "i16", "i32", "i64", "f16", "f32", "f64", "bf16"
_PARTS = tuple(f"ods.{part}(" for part in ("elements", "shape", "rank", "count", "length", "value"))


class Condition(NamedTuple):
    """A test for `ods`, and what is known of the things that pass it."""

    code: str
    classes: Classes = None
    """Whatever passes is of one of these. `TYPE` among them stands for another dialect's types."""
    is_class_test: bool = False
    """Whether everything of those classes passes."""
    is_single: bool = False
    """Whether `code` is the one type that passes."""
    is_exact: bool = True
    """False if it passes what it cannot judge, so that it must not be negated."""
    conjuncts: tuple["Condition", ...] = ()
    alternatives: tuple["Condition", ...] = ()

    def parts(self) -> tuple["Condition", ...]:
        """The conditions that must all hold."""
        return self.conjuncts or (() if self is ALWAYS else (self,))


ALWAYS = Condition("ods.all_of()")
IS_RANKED = Condition("ods.is_ranked", is_exact=False)


def instance_of(*classes: str) -> Condition:
    """That something is of one of the classes."""
    return any_of(Condition(name, frozenset([name]), is_class_test=True) for name in classes)


def scalar_type(type_: Type) -> Condition | None:
    """That a type is this integer, index or float; None for any other."""
    if isinstance(type_, IndexType):
        return instance_of("c.IndexType")
    if isinstance(type_, IntegerType):
        name, detail = f"{type_.signedness}i{type_.width}", type_.signedness
    elif isinstance(type_, FloatType):
        name, detail = type_.name, type_.variant
    else:
        return None
    kind = f"c.{type(type_).__name__}"
    code = call(kind, str(type_.width), *([literal(detail)] if detail else []))
    code_or_name = f"c.{name.upper()}" if name in _NAMED_TYPES else str(code)
    return Condition(code_or_name, frozenset([kind]), is_single=True)


def type_code(type_: Type) -> str:
    """The code for an integer, index or float type."""
    found = scalar_type(type_)
    assert found is not None
    return found.code if found.is_single else "c.INDEX"


def _common(conditions: Iterable[Condition]) -> Classes:
    known = [each.classes for each in conditions if each.classes is not None]
    return frozenset.intersection(*known) if known else None


def all_of(conditions: Iterable[Condition]) -> Condition:
    """That all hold. A class test that the others imply is left out."""
    parts = list({part.code: part for each in conditions for part in each.parts()}.values())
    for part in [part for part in parts if part.is_class_test]:
        others = _common(other for other in parts if other is not part)
        if others is not None and part.classes is not None and others <= part.classes:
            parts.remove(part)
    if IS_RANKED in parts and (_common(parts) or TENSORS) <= _RANKED:
        parts.remove(IS_RANKED)
    if len(parts) < 2:
        return parts[0] if parts else ALWAYS
    return Condition(
        call("ods.all_of", *[part.code for part in parts]),
        _common(parts),
        is_class_test=all(part.is_class_test for part in parts),
        is_exact=all(part.is_exact for part in parts),
        conjuncts=tuple(parts),
    )


def any_of(conditions: Iterable[Condition]) -> Condition:
    """That one holds. Tests of the same part become one: `rank(1, 2)`."""
    by_key: dict[str, Condition] = {}
    for part in (part for each in conditions for part in each.alternatives or [each]):
        if part is ALWAYS:
            return ALWAYS
        key = code = part.code
        if isinstance(code, Group) and code.opening in _PARTS:
            key = code.opening
            if (earlier := by_key.get(key)) and isinstance(earlier.code, Group):
                merged = call(key[:-1], *dict.fromkeys([*earlier.code.items, *code.items]))
                part = Condition(merged, is_exact=False)
        by_key[key] = part
    parts = list(by_key.values())
    if len(parts) == 1:
        return parts[0]
    known = [part.classes for part in parts if part.classes is not None]
    return Condition(
        call("ods.any_of", *[part.code for part in parts]),
        frozenset[str]().union(*known) if len(known) == len(parts) else None,
        is_class_test=all(part.is_class_test for part in parts),
        is_exact=all(part.is_exact for part in parts),
        alternatives=tuple(parts),
    )


def on_part(function: str, condition: Condition, *arguments: str) -> Condition:
    """That `condition` holds for a part, which a function of `ods` such as `elements` picks."""
    if condition is ALWAYS:
        return ALWAYS
    tests = [each.code for each in condition.alternatives or [condition]]
    return Condition(call(f"ods.{function}", *arguments, *tests), is_exact=False)


def annotation(classes: Classes, root: str) -> str:
    """The annotation for things of these classes; `root` if it would be open or long."""
    if not classes or root in classes:
        return root
    unions = [name for name, members in _UNIONS.items() if members <= classes]
    names = sorted([*unions, *classes.difference(*(_UNIONS[name] for name in unions))])
    return " | ".join(names) if len(names) <= _LONGEST_UNION else root


def says_more(condition: Condition, hint: str, root: str) -> bool:
    """Whether the condition rules out anything that its annotation `hint` lets through."""
    return condition is not ALWAYS and not (condition.is_class_test and hint != root)
