"""An op's fields, gathered from its class: accessors, constructor and checks follow from them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from types import NoneType
from typing import TYPE_CHECKING, Any, NoReturn, get_args, get_origin

from conversion.ir.attributes import DenseArrayAttr
from conversion.ir.base import Attribute, Type
from conversion.ir.codecs import Codec, SizesCodec, UnitCodec, codec_for
from conversion.ir.effects import Effect
from conversion.ir.fields import Field, Specifier
from conversion.ir.format import Element, Format, flatten, variables
from conversion.ir.types import I32, INDEX, IndexType
from conversion.support.generics import TypeVar
from conversion.support.records import REQUIRED, alternatives, own_annotations

if TYPE_CHECKING:
    from conversion.ir.core import Op

_X = TypeVar("_X")

SEGMENTS = "operandSegmentSizes"
SEGMENTS_CODEC = SizesCodec(I32)
_MOST_LAYOUTS = 64
STORAGE = {
    "operand": "operands",
    "result": "results",
    "region": "regions",
    "successor": "successors",
}


class Declared:
    """One field of an op."""

    def __init__(self, name: str, hint: object, given: object) -> None:
        kind = get_origin(hint) or hint
        if not (isinstance(kind, type) and issubclass(kind, Field)):
            raise TypeError(f"field '{name}' must be an Operand, Result, Attr or the like")
        self.name, self.role, self.arity = name, kind.role, kind.arity
        self.spec = given if isinstance(given, Specifier) else Specifier(default=given)
        self.key = self.spec.key or name
        self.hint = next(iter(get_args(hint)), Type)
        self.kinds: Any = tuple(  # Any: a tuple of classes, for isinstance
            get_origin(kind) or kind for kind in alternatives(self.hint)
        )
        where = INDEX if self.hint is IndexType else self.spec.where
        self.fixed_type = where if isinstance(where, Type) else None
        if self.role == "attribute":
            self.codec: Codec[Any] = self.spec.codec or codec_for(self.hint)  # Any: as hinted
            self.absent = False if isinstance(self.codec, UnitCodec) else None
            self.optional = self.absent is False or NoneType in self.kinds
            has_default = self.spec.default is not REQUIRED and not self.optional
            self.default = self.codec.encode(self.spec.default) if has_default else None

    def items(self, op: Op) -> Sequence[Any]:  # Any: values, regions, blocks or an attribute
        """What the field holds in `op`, as a sequence whatever its arity."""
        held = getattr(op, self.name)
        return held if self.arity == "many" else () if held is None else (held,)


class Layout:
    """Which items each field holds, given their number and any attribute that says so."""

    def __init__(self, fields: Sequence[Declared], count: int, segments: Attribute | None) -> None:
        if isinstance(segments, DenseArrayAttr):
            sizes = list(map(int, segments.values))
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

    def __init__(self, fields: dict[str, Declared], equal_variadics: bool = False) -> None:
        self.fields = fields
        self._layouts: dict[tuple[str, int, Attribute | None], Layout] = {}
        self.by_role = {
            role: [field for field in fields.values() if field.role == role]
            for role in (*STORAGE, "attribute")
        }
        self.operands, self.results = self.by_role["operand"], self.by_role["result"]
        self.attributes = self.by_role["attribute"]
        self.defaults = {f.key: f.default for f in self.attributes if f.default is not None}
        self.has_segments = not equal_variadics and _variadics(self.operands) > 1
        self.inherent = {field.key for field in self.attributes} | {SEGMENTS}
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
        inherited = [d for base in cls.__bases__ if (d := getattr(base, "declaration", None))]
        inherited = [declaration for declaration in inherited if declaration.fields]
        if not own and len(inherited) <= 1:
            return inherited[0] if inherited else cls.declaration
        fields: dict[str, Declared] = {}
        for declaration in reversed(inherited):
            fields |= declaration.fields
        for name, hint in own.items():
            if hasattr(reserved, name):
                raise TypeError(f"'{name}' is a member of every op; give the field another name")
            fields[name] = Declared(name, hint, vars(cls).get(name, REQUIRED))
        declaration = Declaration(fields, cls.equal_variadics)
        for name, field in fields.items():
            setattr(cls, name, property(declaration.getter(field), _refuse_assignment))
        return declaration

    def layout(self, op: Op, role: str) -> Layout:
        """How the fields of a role share out the op's operands, results, regions or successors."""
        segments = op.attributes[SEGMENTS] if self.has_segments and role == "operand" else None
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
            key, decode = field.key, field.codec.decode
            absent = field.absent if field.optional else field.spec.default
            return lambda op: absent if (a := op.attributes.get(key)) is None else decode(a)
        fields, storage = self.by_role[field.role], STORAGE[field.role]
        position = fields.index(field)
        before, after = fields[:position], fields[position + 1 :]
        if field.arity == "one" and not (_variadics(before) and _variadics(after)):
            index = -1 - len(after) if _variadics(before) else position
            return lambda op: getattr(op, storage)[index]
        if field.arity == "many" and _variadics(fields) == 1:
            span = slice(position, -len(after) or None)
            return lambda op: getattr(op, storage)[span]

        def get(op: Op) -> object:
            group = getattr(op, storage)[self.layout(op, field.role).spans[field.name]]
            return group if field.arity == "many" else group[0] if group else None

        return get

    def check_format(self, cls: type[Op], elements: Format) -> None:
        """Raises a TypeError unless `elements` can read and write every op of the class."""

        def fail(problem: str) -> NoReturn:
            raise TypeError(f"the format of {cls.__name__} {problem}")

        everything = list(flatten(elements))
        for name in set(variables(elements)) - self.fields.keys():
            fail(f"names ${name}, which is no field")
        custom = [element for element in everything if element.kind == "custom"]
        for element in custom:
            if not all(hasattr(cls, f"{verb}_{element.text}") for verb in ("parse", "print")):
                fail(f"needs the methods parse_{element.text} and print_{element.text}")
        if not custom and not any(e.kind.startswith("attr-dict") for e in everything):
            fail("has no attr-dict")
        typed = set(variables(custom))
        for element in everything:
            if element.kind in ("type", "functional-type"):
                typed.update(f.name for child in element.children for f in self.named_by(child))
        placed = self._placed(elements)
        for name, field in self.fields.items():
            if field.role in ("operand", "region", "successor") and name not in placed:
                fail(f"leaves out ${name}")
        known = self.inference_order(typed)
        for field in (*self.operands, *self.results):
            if field.name not in typed and all(field is not target for target, _, _ in known):
                fail(f"gives no way to know the type of ${field.name}")

    def _placed(self, elements: Format) -> set[str]:
        names: set[str] = set()
        for element in elements:
            if element.kind in ("variable", "operands"):
                names.update(field.name for field in self.named_by(element))
            elif element.kind not in ("type", "functional-type"):
                names |= self._placed(element.children)
        return names

    def named_by(self, element: Element) -> list[Declared]:
        """The fields that `$name`, `operands` or `results` stands for."""
        if element.kind == "variable":
            return [self.fields[element.text]]
        return self.operands if element.kind == "operands" else self.results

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
        if field.fixed_type:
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


def _variadics(fields: Sequence[Declared]) -> int:
    return sum(field.arity != "one" for field in fields)


def _refuse_assignment(op: Op, value: object) -> NoReturn:
    raise AttributeError(f"change a field of '{op.name}' with rewriter.modify, which can be undone")
