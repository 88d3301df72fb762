"""An op's fields, gathered from its class: accessors, constructor and checks follow from them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import accumulate, pairwise
from types import NoneType
from typing import TYPE_CHECKING, Any, NoReturn, get_args, get_origin

from conversion.ir.attributes import DenseArrayAttr
from conversion.ir.base import Attribute, Type
from conversion.ir.codecs import Codec, SizesCodec, UnitCodec, codec_for
from conversion.ir.diagnostics import pluralize
from conversion.ir.effects import Effect
from conversion.ir.fields import Constraint, Field, Specifier
from conversion.ir.format import Element, Format
from conversion.ir.types import I32, INDEX, IndexType
from conversion.support.generics import TypeVar
from conversion.support.lazy import load
from conversion.support.records import REQUIRED, alternatives, own_annotations

if TYPE_CHECKING:
    from conversion.ir.core import Op

_X = TypeVar("_X")

SEGMENTS = "operandSegmentSizes"
RESULT_SEGMENTS = "resultSegmentSizes"
SEGMENTS_CODEC = SizesCodec(I32)
_SEGMENT_KEYS = {"operand": SEGMENTS, "result": RESULT_SEGMENTS}
_SEGMENT_SETTINGS = "has_operand_segments", "has_result_segments"
_MOST_LAYOUTS = 64
_CHECKED_BY_TESTS = "conversion.", "dialects."
"""The formats of built-in ops are not even parsed until they are used, to keep start-up short."""
STORAGE = {
    "operand": "operands",
    "result": "results",
    "region": "regions",
    "successor": "successors",
}


@cache
def _take_apart(hint: object) -> tuple[Any, object, Any]:  # Any: classes, for isinstance
    """For `Operand[A | B]`: `Operand`, `A | B` and `(A, B)`. The first is None for no field."""
    kind, held = get_origin(hint) or hint, next(iter(get_args(hint)), Type)
    is_field = isinstance(kind, type) and issubclass(kind, Field)
    return kind if is_field else None, held, tuple(get_origin(k) or k for k in alternatives(held))


class Declared:
    """One field of an op."""

    def __init__(self, name: str, hint: object, given: object) -> None:
        kind, self.hint, self.kinds = _take_apart(hint)
        if kind is None:
            raise TypeError(f"field '{name}' must be an Operand, Result, Attr or the like")
        self.name = name
        self.role: str = kind.role
        self.arity: str = kind.arity
        self.spec = given if isinstance(given, Specifier) else Specifier(default=given)
        self.key = self.spec.key or name
        self.sizes_key = (self.spec.key or f"{name}_segments") if kind.is_grouped else ""
        """For `OperandGroups`, the attribute that holds the size of each group."""
        self.is_flag = isinstance(self.spec.codec, UnitCodec)
        where = INDEX if self.hint is IndexType else self.spec.where
        self.fixed_type = where if isinstance(where, Type) else None
        self.constraint = where if isinstance(where, Constraint) else None
        if self.role == "attribute":
            self.codec: Codec[Any] = self.spec.codec or codec_for(self.hint)  # Any: as hinted
            self.absent = False if self.is_flag else None
            may_be_none = NoneType in self.kinds and not self.codec.stores_none
            self.optional = self.is_flag or may_be_none or self.spec.if_absent is not None
            has_default = self.spec.default is not REQUIRED and not self.optional
            self.default = self.codec.encode(self.spec.default) if has_default else None
            self.if_absent = (
                self.spec.default if has_default or self.is_flag else self.spec.if_absent
            )
            """What the field reads as in an op that lacks the attribute."""

    def items(self, op: Op) -> Sequence[Any]:  # Any: values, regions, blocks or an attribute
        """What the field holds in `op`, as a sequence whatever its arity."""
        held = getattr(op, self.name)
        if self.sizes_key:
            return [value for group in held for value in group]
        return held if self.arity == "many" else () if held is None else (held,)


class Layout:
    """Which items each field holds, given their number and any attribute that says so."""

    def __init__(self, fields: Sequence[Declared], count: int, segments: Attribute | None) -> None:
        if isinstance(segments, DenseArrayAttr):
            sizes = _sizes(segments)
        else:
            variadics = _variadics(fields)
            spare = count - len(fields) + variadics
            sizes = [1 if field.arity == "one" else spare // variadics for field in fields]
        most = {"one": 1, "optional": 1, "many": count}
        pairs = list(zip(fields, sizes, strict=False))
        self.fits = (len(sizes), sum(sizes)) == (len(fields), count) and all(
            (field.arity == "one") <= size <= most[field.arity] for field, size in pairs
        )
        bounds = pairwise(accumulate(sizes, initial=0))
        self.spans = {field.name: slice(*ends) for field, ends in zip(fields, bounds, strict=False)}
        self.fields = [field for field, size in pairs for _ in range(size)] if self.fits else []
        """The field of each item."""
        self.effects = [field.spec.effects or Effect.NONE for field in self.fields]


class Declaration:
    """All the fields of an op, in the order of its constructor."""

    def __init__(self, fields: dict[str, Declared], segmented: Sequence[str] = ()) -> None:
        self.fields = fields
        self._layouts: dict[tuple[str, int, Attribute | None], Layout] = {}
        self.by_role: dict[str, list[Declared]] = {role: [] for role in (*STORAGE, "attribute")}
        for field in fields.values():
            self.by_role[field.role].append(field)
        self.operands, self.results = self.by_role["operand"], self.by_role["result"]
        self.regions, self.successors = self.by_role["region"], self.by_role["successor"]
        self.attributes = self.by_role["attribute"]
        self.defaults = {f.key: f.default for f in self.attributes if f.default is not None}
        self.segment_keys = {role: _SEGMENT_KEYS[role] for role in segmented}
        """For operands and for results, any attribute that says how many each field holds."""
        self.has_segments = "operand" in segmented
        self.grouped = [field for field in self.operands if field.sizes_key]
        self.size_keys = [*self.segment_keys.values(), *[f.sizes_key for f in self.grouped]]
        """The attributes that follow from the operands and results, and so are not written."""
        self.inherent = {*self.size_keys, *[field.key for field in self.attributes]}
        self.operand_effects = [field.spec.effects or Effect.NONE for field in self.operands]
        self.declares_effects = any(field.spec.effects is not None for field in self.operands)
        self.derived = [field for field in fields.values() if field.spec.like]
        for field in self.derived:
            if field.spec.like not in fields:
                raise TypeError(f"field '{field.name}' follows '{field.spec.like}', which is none")

    @staticmethod
    def of(cls: type[Op], reserved: type) -> Declaration:
        """Reads the fields that `cls` declares and inherits, and gives it their accessors."""
        own = own_annotations(cls)
        bases = (getattr(base, "declaration", None) for base in cls.__bases__)
        inherited: list[Declaration] = [each for each in bases if each and each.fields]
        if not own and len(inherited) <= 1 and vars(cls).keys().isdisjoint(_SEGMENT_SETTINGS):
            return inherited[0] if inherited else cls.declaration
        fields: dict[str, Declared] = {}
        for declaration in reversed(inherited):
            fields |= declaration.fields
        for name, hint in own.items():
            if hasattr(reserved, name):
                raise TypeError(f"'{name}' is a member of every op; give the field another name")
            fields[name] = Declared(name, hint, vars(cls).get(name, REQUIRED))
        declaration = Declaration(fields, _segmented_roles(cls, fields))
        for name, field in fields.items():
            setattr(cls, name, property(declaration.getter(field), _refuse_assignment))
        return declaration

    def layout(self, op: Op, role: str) -> Layout:
        """How the fields of a role share out the op's operands, results, regions or successors."""
        segments = op.attributes[self.segment_keys[role]] if role in self.segment_keys else None
        key = role, len(getattr(op, STORAGE[role])), segments
        layout = self._layouts.get(key)
        if layout is None:
            if len(self._layouts) > _MOST_LAYOUTS:
                self._layouts.clear()
            layout = self._layouts[key] = Layout(self.by_role[role], *key[1:])
        return layout

    def groups(self, op: Op, role: str, items: Sequence[_X]) -> list[Sequence[_X]]:
        """Splits `items`, one for each operand or the like of `op`, by field."""
        return [items[span] for span in self.layout(op, role).spans.values()]

    def getter(self, field: Declared) -> Callable[[Op], object]:
        """The function that reads `field` from an op."""
        if field.role == "attribute":
            key, decode, absent = field.key, field.codec.decode, field.if_absent

            def get(op: Op) -> object:
                found = op.attributes.get(key)
                return absent if found is None else decode(found)

            return get
        if field.sizes_key:
            flat = self._flat_getter(field)
            return lambda op: _split(flat(op), op.attributes[field.sizes_key])
        return self._flat_getter(field)

    def _flat_getter(self, field: Declared) -> Callable[[Op], Any]:  # Any: as the field's kind says
        fields, storage = self.by_role[field.role], STORAGE[field.role]
        position = fields.index(field)
        before, after = _variadics(fields[:position]), _variadics(fields[position + 1 :])
        if field.arity == "one" and not (before and after):
            index = position - len(fields) if before else position
            return lambda op: getattr(op, storage)[index]
        if field.arity == "many" and not (before or after):
            span = slice(position, position + 1 - len(fields) or None)
            return lambda op: getattr(op, storage)[span]

        def get(op: Op) -> object:
            group = getattr(op, storage)[self.layout(op, field.role).spans[field.name]]
            return group if field.arity == "many" else group[0] if group else None

        return get

    def check_format(self, cls: type[Op], format: Format) -> None:
        """Raises a TypeError unless `format` can read and write every op of the class."""
        if not _module_of(cls).startswith(_CHECKED_BY_TESTS):
            load("conversion.ir.format_checks:check_op_format")(cls, format.elements)

    def named_by(self, element: Element) -> list[Declared]:
        """The fields that `$name` stands for, or `operands`, `results`, `regions`, `successors`."""
        if element.kind == "variable":
            return [self.fields[element.text]]
        return self.by_role[element.kind.removesuffix("s")]

    def check_segments(self, op: Op) -> None:
        """Checks the attributes that say how many operands or results each field holds."""
        for key in self.size_keys:
            if key not in op.attributes or not SEGMENTS_CODEC.accepts(op.attributes[key]):
                raise op.error(f"requires attribute '{key}', an array<i32>")
        for field in self.grouped if self.grouped and self.layout(op, "operand").fits else ():
            sizes = _sizes(op.attributes[field.sizes_key])
            held = len(op.operands[self.layout(op, "operand").spans[field.name]])
            if sum(sizes) != held or min(sizes, default=0) < 0:
                problem = f"does not divide the {pluralize(held, 'operand')} of '{field.name}'"
                raise op.error(f"attribute '{field.sizes_key}' {problem}")

    def resized(
        self, op: Op, operands: Sequence[int], results: Sequence[int]
    ) -> dict[str, Attribute]:
        """The op's `size_keys` once each operand and result has become that many values."""
        changes = {}
        for role, key in self.segment_keys.items():
            if counts := operands if role == "operand" else results:
                changes[key] = segment_sizes(tuple(map(sum, self.groups(op, role, counts))))
        for field in self.grouped:
            own = operands[self.layout(op, "operand").spans[field.name]]
            groups = _split(own, op.attributes[field.sizes_key])
            changes[field.sizes_key] = segment_sizes(tuple(map(sum, groups)))
        return changes

    def inference_order(self, typed: set[str]) -> list[Inference]:
        """How to find the other fields' types from those of the `typed` ones, step by step."""
        known = typed | {field.name for field in self.attributes}
        pending = [field for field in (*self.operands, *self.results) if field.name not in known]
        steps: list[Inference] = []
        while step := next(filter(None, (self._infer(f, known) for f in pending)), None):
            steps.append(step)
            known.add(step[0].name)
            pending.remove(step[0])
        return steps

    def _infer(self, field: Declared, known: set[str]) -> Inference | None:
        if field.fixed_type or (field.constraint and field.constraint.build):
            return field, None, None
        if field.spec.like in known:
            return field, self.fields[field.spec.like], field.spec.derive
        for other in self.fields.values():
            if other.name in known and other.spec.like == field.name and not other.spec.derive:
                return field, other, None
        return None


Inference = tuple[Declared, Declared | None, Callable[[Any], Type] | None]  # Any: as in `Derive`
"""A field, the field that its type follows (None if the type is fixed), and how."""


def segment_sizes(sizes: tuple[int, ...]) -> Attribute:
    """The attribute that says how many operands each field holds."""
    return DenseArrayAttr(I32, sizes)


def flatten_groups(groups: Iterable[Sequence[_X]]) -> tuple[list[_X], Attribute]:
    """The items of an `OperandGroups` in a row, and the attribute with the size of each group."""
    listed = list(groups)
    return [item for group in listed for item in group], segment_sizes(tuple(map(len, listed)))


def _sizes(segments: Attribute) -> list[int]:
    assert isinstance(segments, DenseArrayAttr)
    return list(map(int, segments.values))


def _split(items: Sequence[_X], segments: Attribute) -> list[Sequence[_X]]:
    return [items[start:end] for start, end in pairwise(accumulate(_sizes(segments), initial=0))]


def _segmented_roles(cls: type[Op], fields: dict[str, Declared]) -> list[str]:
    variadics = _variadics([field for field in fields.values() if field.role == "operand"])
    is_needed = variadics > 1 and not cls.equal_variadics
    roles = ["operand"] if is_needed or cls.has_operand_segments else []
    return [*roles, "result"] if cls.has_result_segments else roles


def _module_of(cls: type) -> str:
    return cls.__module__


def _variadics(fields: Sequence[Declared]) -> int:
    return len([field for field in fields if field.arity != "one"]) if fields else 0


def _refuse_assignment(op: Op, value: object) -> NoReturn:
    raise AttributeError(f"change a field of '{op.name}' with rewriter.modify, which can be undone")
