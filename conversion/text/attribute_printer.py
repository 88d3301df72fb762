"""Writing types, attributes and locations."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from conversion.ir import attributes as attrs, locations, types
from conversion.ir.affine import AffineExpr, AffineMap, IntegerSet
from conversion.ir.base import Attribute, Parametric, Type
from conversion.ir.elements import (
    ELIDED,
    ELIDED_BYTES,
    DenseElementsAttr,
    DenseResourceAttr,
    ElementsAttr,
    Resource,
    SparseElementsAttr,
    storage_bits,
)
from conversion.ir.file_info import (
    FIRST_RELEASE_WITH_RESOURCES,
    FIRST_RELEASE_WITH_STRIDED,
    LAST_RELEASE_WITH_TYPE_KEYWORD,
    NEWEST_RELEASE,
    FileInfo,
)
from conversion.ir.layouts import Size, StridedLayout
from conversion.ir.types import Container
from conversion.support.limits import room_for_ir
from conversion.support.records import Record
from conversion.text.affine_syntax import spell_affine_expr, spell_affine_map, spell_set
from conversion.text.options import PrintOptions
from conversion.text.scanner import ALIAS_IN_TEXT, WORD

VERBATIM = "\x02"
"""Brackets the number of a long literal, which is written out only at the very end."""

_LONGEST_INLINE = 1 << 16
_LONGEST_EXPANDED_ALIAS = 200
_LONGEST_NESTED_TYPE = 2000
_FIRST_RELEASE_WITH_LOCATION_RANGES = 20
_is_word = re.compile(WORD, re.ASCII).fullmatch
_SCALARS = (attrs.IntegerAttr, attrs.FloatAttr, attrs.StringAttr, attrs.UnitAttr, attrs.TypeAttr)


def quote(text: str) -> str:
    """`text` as a string literal."""
    if text.isascii() and text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    data = text.encode(errors="surrogateescape").replace(b"\\", b"\\\\")
    return '"' + re.sub(rb"[^ !#-~]", lambda byte: b"\\%02X" % byte[0][0], data).decode() + '"'


def bare_or_quoted(name: str) -> str:
    """`name` as an identifier, or in quotes if it is none."""
    return name if _is_word(name) else quote(name)


class AttributePrinter:
    """Spells each distinct type and attribute once, and collects the aliases and blobs used.

    The hooks of a dialect's own types and attributes use its public methods.
    """

    def __init__(self, file: FileInfo, options: PrintOptions) -> None:
        self.file, self.options = file, options
        self.release = options.syntax or file.release
        self.definitions: dict[str, str] = {}
        self.resources: dict[Resource, str] = {}
        self.literals: list[str] = []
        self._spelled: dict[Parametric, str] = {}
        self._bodies: dict[Parametric, str] = {}
        self._alias_of = {value: name for name, value in reversed(file.aliases.items())}
        self._numbers: dict[str, int] = {}
        self._distinct: dict[Attribute, int] = {}
        self._resource_names: set[str] = set()

    def attribute(self, item: Parametric) -> str:
        """An attribute or a type, or the alias that stands for it."""
        text = self._spelled.get(item)
        if text is None:
            text = self._spelled[item] = self._aliased(item, self._spell(item))
        return text

    def type(self, type_: Type) -> str:
        """A type."""
        return self._spelled.get(type_) or self.attribute(type_)

    def types(self, items: Iterable[Type]) -> str:
        """Types with commas between them."""
        return ", ".join(map(self.type, items))

    def result_types(self, items: Iterable[Type]) -> str:
        """What follows `->`."""
        listed = list(items)
        is_bare = len(listed) == 1 and not isinstance(listed[0], types.FunctionType)
        return self.types(listed) if is_bare else f"({self.types(listed)})"

    def function_type(self, inputs: Iterable[Type], results: Iterable[Type]) -> str:
        """`(inputs) -> results`."""
        return f"({self.types(inputs)}) -> {self.result_types(results)}"

    def symbol(self, name: str) -> str:
        """`@name`."""
        return f"@{bare_or_quoted(name)}"

    def dictionary(self, entries: Mapping[str, Attribute]) -> str:
        """`{name = attribute, flag}`."""
        items = (
            bare_or_quoted(name) + ("" if value is attrs.UNIT else f" = {self.attribute(value)}")
            for name, value in entries.items()
        )
        return f"{{{', '.join(items)}}}"

    def dimensions(self, shape: Iterable[Size]) -> str:
        """Sizes, each with an `x` after it: the `4x?x` of `4x?xf32`."""
        return "".join([f"{_size(size)}x" for size in shape])

    def dimension_list(self, shape: Iterable[Size]) -> str:
        """`4x?x8`, or `[]` for no sizes."""
        return self.dimensions(shape)[:-1] or "[]"

    def affine_map(self, function: AffineMap) -> str:
        """`(d0) -> (d0)`."""
        return spell_affine_map(function)

    def array_elements(self, array: attrs.DenseArrayAttr) -> str:
        """The numbers of a dense array, with commas between them."""
        if array.element is types.I1:
            return ", ".join("true" if value else "false" for value in array.values)
        return ", ".join(map(str, array.values))

    def untyped(self, item: Attribute) -> str:
        """A number or an elements attribute without the `: type` after it."""
        if isinstance(item, attrs.IntegerAttr):
            return ("false", "true")[item.value] if item.type is types.I1 else str(item.value)
        if isinstance(item, attrs.FloatAttr):
            return item.literal
        if isinstance(item, DenseResourceAttr):
            if self.release >= FIRST_RELEASE_WITH_RESOURCES:
                return f"dense_resource<{self._resource_name(item.resource)}>"
            if (inline := item.dense()) is None:
                return self._elided()
            if storage_bits(item.type.element) == 1:  # a byte each in a blob, but not in a literal
                inline = DenseElementsAttr.of(item.type, inline.integers())
            return self.untyped(inline)
        if not isinstance(item, DenseElementsAttr | SparseElementsAttr):
            return self.attribute(item)
        limit = self.options.elide_larger_than
        is_splat = isinstance(item, DenseElementsAttr) and item.literal[:1] not in '["'
        if limit is not None and (item.type.count or 0) > limit and not is_splat:
            return self._elided()
        if isinstance(item, DenseElementsAttr):
            return f"dense<{self.verbatim(item.literal)}>"
        if not item.values.type.count:
            return "sparse<>"
        positions, rank = item.indices.values(), item.type.rank
        rows = [positions[i * rank : (i + 1) * rank] for i in range(item.values.type.count)]
        return f"sparse<{rows}, {self.verbatim(item.values.literal)}>"

    def _elided(self) -> str:
        has_resources = self.release >= FIRST_RELEASE_WITH_RESOURCES
        return f"dense_resource<{ELIDED}>" if has_resources else f'opaque<"_", "{ELIDED_BYTES}">'

    def verbatim(self, literal: str) -> str:
        """`literal`, or a mark that stands for it if it is too long to be copied about."""
        if len(literal) <= _LONGEST_INLINE:
            return literal
        self.literals.append(literal)
        return f"{VERBATIM}{len(self.literals) - 1}{VERBATIM}"

    def location(self, location: locations.Location) -> str:
        """What goes inside `loc(...)`."""
        text = self.attribute(location)
        return text if text[0] == "#" else text[len("loc(") : -1]

    def _spell(self, item: Parametric) -> str:
        if item.mnemonic:
            return self._declared(item)
        kind = next(base for base in type(item).__mro__ if base in _SPELLERS)
        return _SPELLERS[kind](self, item)

    def _declared(self, item: Parametric) -> str:
        """`#demo.lane<3>`, or `#demo<lane 3>` if the body does not stand in angle brackets."""
        from conversion.text.parameter_syntax import BodyWriter

        if item.is_unread:
            text = self._spell(vars(item)["opaque"])
            if text.startswith(f"{item.mnemonic}<", 1) and text.endswith(">"):
                self._bodies[item] = text[1 + len(item.mnemonic) :]
            return text
        sigil, writer = "!" if isinstance(item, Type) else "#", BodyWriter(self, item)
        body, self_type = writer.body(), writer.self_type()
        if not self_type:
            self._bodies[item] = body
        if not body or (body[0] == "<" and body[-1] == ">"):
            return sigil + item.mnemonic + body + self_type
        dialect, _, name = item.mnemonic.partition(".")
        space = " " if body[0].isalnum() else ""
        return f"{sigil}{dialect}<{name}{space}{body}>{self_type}"

    def stripped(self, item: Parametric) -> str:
        """A dialect's type or attribute without its name, unless it could not be read so."""
        whole, body = self.attribute(item), self._bodies.get(item, "")
        is_spelled_out = whole.endswith((body, f"{body}>"))  # and not an alias
        return body if is_spelled_out and body.lstrip()[:1] not in "#!" else whole

    def keep_alias(self, name: str) -> None:
        """Defines `name` in the output, if the input defined it."""
        if name in self.file.aliases and name not in self.definitions:
            self._define(name, self._spell(self.file.aliases[name]))

    def _aliased(self, item: Parametric, text: str) -> str:
        name = self._alias_of.get(item)  # type: ignore[call-overload]  # a type or an attribute
        is_wanted = not self.options.local_scope and not isinstance(item, (Type, *_SCALARS))
        if name is None and is_wanted and isinstance(item, AffineMap | IntegerSet):
            name = self._fresh_alias("#map" if isinstance(item, AffineMap) else "#set")
        if name is None and len(text) > _LONGEST_NESTED_TYPE and _nests_types(item):
            name = self._fresh_alias("!type")  # written out, its length may double at each level
        if name is None or not (is_wanted or len(text) > _LONGEST_EXPANDED_ALIAS):
            return text
        return self._define(name, text)

    def _define(self, name: str, text: str) -> str:
        has_keyword = name[0] == "!" and self.release <= LAST_RELEASE_WITH_TYPE_KEYWORD
        self.definitions[name] = f"type {text}" if has_keyword else text
        return name

    def _fresh_alias(self, stem: str) -> str:
        while True:
            number = self._numbers[stem] = self._numbers.get(stem, -1) + 1
            if (name := f"{stem}{number or ''}") not in self.file.aliases:
                return name

    def _opaque(self, sigil: str, text: str) -> str:
        """Text of another dialect, in which the aliases that it names must stay defined."""

        def resolve(piece: "re.Match[str]") -> str:
            known = self.file.aliases.get(piece[0])
            return piece[0] if known is None else self.attribute(known)

        return sigil + re.sub(ALIAS_IN_TEXT, resolve, text)

    def _resource_name(self, resource: Resource) -> str:
        if resource not in self.resources:
            name = resource.name
            while name in self._resource_names:
                name += "_"
            self._resource_names.add(name)
            self.resources[resource] = bare_or_quoted(name)
        return self.resources[resource]

    def _container(self, keyword: str, item: Container, *extras: Attribute | None) -> str:
        sizes = "*x"
        if isinstance(item, types.ShapedType):
            scalable = item.scalable if isinstance(item, types.VectorType) else ()
            sizes = "".join(
                f"[{size}]x" if d in scalable else f"{_size(size)}x"
                for d, size in enumerate(item.shape)
            )
        rest = "".join(f", {self._element(extra)}" for extra in extras if extra is not None)
        return f"{keyword}<{sizes}{self.type(item.element)}{rest}>"

    def _element(self, item: Attribute) -> str:
        """An attribute inside an array or a type, where `: i64` is left out."""
        is_default = isinstance(item, attrs.IntegerAttr) and item.type is types.I64
        return self.untyped(item) if is_default else self.attribute(item)

    def _typed(self, text: str, type_: Type | None) -> str:
        return text if type_ is None else f"{text} : {self.type(type_)}"

    def _strided(self, layout: StridedLayout) -> str:
        if self.release < FIRST_RELEASE_WITH_STRIDED:
            return self.attribute(layout.to_map())
        offset = "" if layout.offset == 0 else f", offset: {_size(layout.offset)}"
        return f"strided<[{', '.join(map(_size, layout.strides))}]{offset}>"

    def _dense_array(self, array: attrs.DenseArrayAttr) -> str:
        items = self.array_elements(array)
        return f"array<{self.type(array.element)}{': ' if items else ''}{items}>"

    def _distinct_attribute(self, item: attrs.DistinctAttr) -> str:
        number = self._distinct.setdefault(item, len(self._distinct))
        value = "" if item.value is attrs.UNIT else self.attribute(item.value)
        return f"distinct[{number}]<{value}>"

    def _bare_location(self, item: locations.Location) -> str:
        if isinstance(item, locations.FileLocation):
            text = f"{quote(item.file)}:{item.line}"
            if self.release < _FIRST_RELEASE_WITH_LOCATION_RANGES:
                return f"{text}:{item.column or 0}"
            text += "" if item.column is None else f":{item.column}"
            end_line = "" if item.end_line is None else item.end_line
            return text if item.end_column is None else f"{text} to {end_line}:{item.end_column}"
        if isinstance(item, locations.NameLocation):
            return quote(item.name) + (f"({self.location(item.child)})" if item.child else "")
        if isinstance(item, locations.CallSiteLocation):
            return f"callsite({self.location(item.callee)} at {self.location(item.caller)})"
        if isinstance(item, locations.FusedLocation):
            metadata = "" if item.metadata is None else f"<{self.attribute(item.metadata)}>"
            return f"fused{metadata}[{', '.join(map(self.location, item.locations))}]"
        return "unknown"


def _nests_types(item: Parametric) -> bool:
    if isinstance(item, types.FunctionType):
        return any(isinstance(part, types.FunctionType) for part in (*item.inputs, *item.results))
    return isinstance(item, types.TupleType)


def _size(size: Size) -> str:
    return "?" if size is None else str(size)


_SPELLERS: dict[type, Callable[[AttributePrinter, Any], str]] = {  # Any: the key's class
    types.IntegerType: lambda _, t: f"{t.signedness}i{t.width}",
    types.IndexType: lambda _, t: "index",
    types.FloatType: lambda _, t: t.name,
    types.NoneType: lambda _, t: "none",
    types.ComplexType: lambda p, t: f"complex<{p.type(t.element)}>",
    types.TupleType: lambda p, t: f"tuple<{p.types(t.elements)}>",
    types.FunctionType: lambda p, t: p.function_type(t.inputs, t.results),
    types.OpaqueType: lambda p, t: p._opaque("!", t.text),
    types.VectorType: lambda p, t: p._container("vector", t),
    types.TensorType: lambda p, t: p._container("tensor", t, t.encoding),
    types.UnrankedTensorType: lambda p, t: p._container("tensor", t),
    types.MemRefType: lambda p, t: p._container("memref", t, t.layout, t.memory_space),
    types.UnrankedMemRefType: lambda p, t: p._container("memref", t, t.memory_space),
    attrs.UnitAttr: lambda _, a: "unit",
    attrs.IntegerAttr: lambda p, a: p._typed(p.untyped(a), None if a.type is types.I1 else a.type),
    attrs.FloatAttr: lambda p, a: p._typed(a.literal, a.type),
    attrs.StringAttr: lambda p, a: p._typed(p.verbatim(quote(a.value)), a.type),
    attrs.TypeAttr: lambda p, a: p.type(a.value),
    attrs.ArrayAttr: lambda p, a: f"[{', '.join(map(p._element, a.elements))}]",
    attrs.DictAttr: AttributePrinter.dictionary,
    attrs.DenseArrayAttr: AttributePrinter._dense_array,
    attrs.SymbolRefAttr: lambda p, a: "::".join(map(p.symbol, (a.name, *a.nested))),
    attrs.DistinctAttr: AttributePrinter._distinct_attribute,
    attrs.OpaqueAttr: lambda p, a: p._typed(p._opaque("#", a.text), a.type),
    ElementsAttr: lambda p, a: p._typed(p.untyped(a), a.type),
    AffineExpr: lambda _, a: spell_affine_expr(a),
    AffineMap: lambda _, a: f"affine_map<{spell_affine_map(a)}>",
    IntegerSet: lambda _, a: f"affine_set<{spell_set(a)}>",
    StridedLayout: AttributePrinter._strided,
    locations.Location: lambda p, a: f"loc({p._bare_location(a)})",
    Parametric: lambda _, item: Record.__repr__(item),
}


class _Describer(AttributePrinter):
    """Cuts long text short, since aliases can make a small input a huge type."""

    LONGEST = 2000

    def verbatim(self, literal: str) -> str:
        return literal[: self.LONGEST + 1]

    def _aliased(self, item: Parametric, text: str) -> str:
        return text if len(text) <= self.LONGEST else f"{text[: self.LONGEST]}..."


def describe(item: Parametric) -> str:
    """A type or attribute as text, for messages."""
    with room_for_ir():
        return _Describer(FileInfo(), PrintOptions(NEWEST_RELEASE)).attribute(item)
