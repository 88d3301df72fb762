"""Pieces of syntax that the ops of several dialects share."""

from collections.abc import Collection, Sequence

from conversion import (
    INDEX,
    ArrayAttr,
    ArrayCodec,
    KeywordCodec,
    Op,
    OpState,
    Parser,
    Printer,
    RegionArgument,
    StringAttr,
    Type,
    Value,
    cacheable,
)

SOURCE_TO_RESULT = "attr-dict `:` type($source) `to` type($result)"
FUNCTIONAL_TYPES = "attr-dict `:` functional-type(operands, results)"
VALUES_FORMAT = "attr-dict ($values^ `:` type($values))?"


def parse_carried(
    parser: Parser, state: OpState, keyword: str, field: str
) -> tuple[list[str], list[Type]]:
    """Reads `keyword(%argument = %value) -> (types)` if it is there; returns names and types."""
    names, values = parser.assignments() if parser.accept(keyword) else ([], [])
    types = parser.arrow_types() if names else []
    state.set_operands(field, values, types)
    state.types["outputs"] = types
    return names, types


def print_carried(
    printer: Printer, keyword: str, arguments: Sequence[Value], values: Sequence[Value]
) -> str:
    """Writes what `parse_carried` reads."""
    if not values:
        return ""
    return f" {keyword}{printer.assignments(arguments, values)} -> ({printer.types_of(values)})"


class HasResultList(Op):
    """An op whose `outputs` are written as `-> (types)`."""

    @classmethod
    def parse_results(cls, parser: Parser, state: OpState) -> None:
        state.types["outputs"] = parser.arrow_types()

    @cacheable
    def print_results(self, printer: Printer) -> str:
        return f" -> ({printer.types_of(self.results)})" if self.results else ""


def parse_traits(parser: Parser, state: OpState) -> None:
    """Reads the dictionary that opens a loop nest, in which `iterator_types` are strings."""
    start, traits = parser.position, parser.attribute()
    if not isinstance(traits, dict):
        raise parser.error("expected a dictionary with indexing_maps and iterator_types", start)
    state.attributes.update(traits)
    codec = state.kind.declaration.fields["iterator_types"].codec
    assert isinstance(codec, ArrayCodec) and isinstance(codec.element, KeywordCodec)
    if isinstance(kinds := traits.get("iterator_types"), ArrayAttr):
        known = codec.element.by_word
        stored = (known.get(k.value, k) if isinstance(k, StringAttr) else k for k in kinds.elements)
        state.attributes["iterator_types"] = ArrayAttr(tuple(stored))


def print_traits(printer: Printer, op: Op, keys: Collection[str], iterators: Sequence[str]) -> str:
    """Writes what `parse_traits` reads: the attributes under `keys`."""
    traits = {key: op.attributes[key] for key in keys if key in op.attributes}
    traits["iterator_types"] = ArrayAttr(tuple(map(StringAttr, iterators)))
    return f" {printer.dictionary(traits)}"


def parse_ranges(parser: Parser, state: OpState) -> list[RegionArgument]:
    """Reads `(%i, ...) = (lower bounds) to (upper bounds) step (steps)`; returns the variables."""
    names = parser.delimited("(", parser.argument_name, ")")
    for keyword, field in ("=", "lower_bounds"), ("to", "upper_bounds"), ("step", "steps"):
        parser.expect(keyword)
        state.operands[field] = parser.delimited("(", parser.operand, ")")
    return [(name, INDEX, None) for name in names]


def print_ranges(
    printer: Printer, arguments: Sequence[Value], operands: Sequence[Value], loops: int
) -> str:
    """Writes what `parse_ranges` reads, from the first arguments and operands."""
    lists = [arguments[:loops], *(operands[i * loops : (i + 1) * loops] for i in range(3))]
    return " ({}) = ({}) to ({}) step ({})".format(*map(printer.values, lists))


def parse_buffer_types(parser: Parser, state: OpState, places: list[list[str]]) -> None:
    """Reads `{...} : types`, one for the buffer that starts each place; the rest are indices."""
    parser.attribute_dict(state)
    parser.expect(":")
    start, buffers = parser.position, parser.types()
    if len(buffers) != len(places):
        raise parser.error("expected one type for each buffer", start)
    state.set_operands("arguments", [], [])
    for place, buffer in zip(places, buffers, strict=True):
        state.operands["arguments"] += place
        state.types["arguments"] += [buffer, *[INDEX] * (len(place) - 1)]
