"""Reading numbers, and the literals of `dense<...>` and `sparse<...>`."""

import re
from math import prod

from conversion.ir.attributes import FloatAttr, IntegerAttr, wrap
from conversion.ir.base import Type
from conversion.ir.elements import (
    DenseElementsAttr,
    SparseElementsAttr,
    is_hex_of,
    is_numeric,
    nest,
    scalar_literal,
)
from conversion.ir.floats import canonical_literal
from conversion.ir.types import (
    I64,
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    ShapedType,
    TensorType,
    width_of,
)
from conversion.ir.weights import has_shape, hex_size
from conversion.text.scanner import STRING, Token
from conversion.text.type_parser import TypeParser

number_literal = Token(r"true\b|false\b|-? *(?:0x[0-9a-fA-F]+|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)")
_exponent_without_dot = Token(r"(?P<digits>-?\d+)(?P<exponent>[eE].*)")
"""Other languages write `1e-3`. It is read as one number, to say how MLIR writes it."""
_literals = Token(rf'[^">/]*(?:(?:{STRING}|//.*)[^">/]*)*')
_LONGEST_READ = 4096
"""Longer literals are weights: their form is checked, but their numbers are not read."""
_LONGEST_SEARCHED = 1 << 18
"""Up to this length, faulty weights are read after all, to find the place of the fault."""


def to_number(parser: TypeParser, literal: str, type_: Type, start: int) -> IntegerAttr | FloatAttr:
    """The attribute that `literal`, read at `start`, is as a `type_`."""
    literal = literal.replace(" ", "")
    if parts := _exponent_without_dot.match(literal, 0):
        help = f"write {parts['digits']}.0{parts['exponent']}"
        raise parser.error("a float needs a dot before its exponent", start, help)
    if isinstance(type_, FloatType) and literal not in ("true", "false"):
        if literal.startswith("0x"):
            if int(literal, 16) >> type_.width:
                raise parser.error(f"the bit pattern does not fit in {type_}", start)
        elif "." not in literal:
            help = "" if "x" in literal else f"write {literal}.0"
            raise parser.error(f"expected a {type_} literal", start, help)
        return FloatAttr(canonical_literal(literal, type_), type_)
    if not isinstance(type_, IntegerType | IndexType) or "." in literal:
        raise parser.error(f"'{literal}' is no value of type {type_}", start)
    if literal in ("true", "false"):
        if not is_one_bit(type_):
            raise parser.error(f"'{literal}' is no value of type {type_}", start)
        return IntegerAttr.wrapping(literal == "true", type_)
    value = parser.to_integer(literal, start)
    wrapped = wrap(value, type_)
    signless = isinstance(type_, IntegerType) and not type_.signedness
    width = width_of(type_)
    if wrapped != value and not (signless and -(1 << width) <= 2 * value < 2 << width):
        raise parser.error(f"the integer is out of range for {type_}", start)
    return IntegerAttr(wrapped, type_)


def parse_dense(parser: TypeParser, type_: Type | None = None) -> DenseElementsAttr:
    """Reads `<literal> : type`, or only `<literal>` if the type is given."""
    parser.expect("<")
    start = parser.position
    literal = parser.quoted() if parser.peek('"') else _lists(parser)
    parser.expect(">")
    shaped = elements_type(parser, type_)
    if is_numeric(shaped.element):
        if literal.startswith('"'):
            return _hex_elements(parser, shaped, literal, start)
        if len(literal) > _LONGEST_READ:
            shape = [size or 0 for size in shaped.shape]
            if has_shape(literal, shape, isinstance(shaped.element, ComplexType)):
                return DenseElementsAttr(shaped, literal)
        if len(literal) > _LONGEST_SEARCHED:
            raise parser.error(f"the literal does not list the elements of {shaped}", start)
    end, parser.position = parser.position, start
    attribute = _parse_literal(parser, shaped, ">")
    parser.position = end
    return attribute


def _lists(parser: TypeParser) -> str:
    """Reads up to the `>`, and drops the comments."""
    start = parser.position
    end = parser.text.find(">", start)
    if end > 0 and all(parser.text.find(mark, start, end) < 0 for mark in '"/'):
        parser.position = end  # weights: a search is many times faster than a regex
        return parser.text[start:end].rstrip()
    return re.sub("//.*", "", parser.take(_literals) or "").rstrip()


def _hex_elements(
    parser: TypeParser, type_: ShapedType, literal: str, start: int
) -> DenseElementsAttr:
    help = 'expected "0x" and two hexadecimal digits a byte'
    if is_one_bit(type_.element):
        help += ", with eight elements in each byte"
        is_splat = literal.lower() in ('"0x00"', '"0xff"')
        fits = is_splat or hex_size(literal) == ((type_.count or 0) + 7) // 8
    else:
        fits = is_hex_of(type_, literal)
    if not fits:
        raise parser.error(f"the string does not hold the elements of {type_}", start, help)
    return DenseElementsAttr(type_, literal)


def is_one_bit(type_: Type) -> bool:
    """Whether the type is `i1`, `ui1` or `si1`."""
    return isinstance(type_, IntegerType) and type_.width == 1


def parse_sparse(parser: TypeParser, type_: Type | None = None) -> SparseElementsAttr:
    """Reads `<indices, values> : type`."""
    parser.expect("<")
    start = parser.position
    parser.take(_literals)
    parser.expect(">")
    shaped = elements_type(parser, type_)
    end, parser.position = parser.position, start
    count = 0 if parser.peek(">") else (_nesting(parser, [], 0) or [1])[0]
    parser.position = start
    indices = _parse_literal(parser, TensorType((count, shaped.rank), I64), ",", flat=True)
    parser.accept(",")
    values_type = TensorType((count,), shaped.element)
    if parser.peek('"0x') and is_numeric(shaped.element):
        values = _hex_elements(parser, values_type, parser.quoted(), start)
    else:
        values = _parse_literal(parser, values_type, ">")
    positions = indices.values()
    if any(p not in range(shaped.shape[i % shaped.rank] or 0) for i, p in enumerate(positions)):
        raise parser.error(f"an index lies outside {shaped}", start)
    parser.position = end
    return SparseElementsAttr(shaped, indices, values)


def elements_type(parser: TypeParser, type_: Type | None) -> ShapedType:
    """Reads `: type` unless the type is given, and checks that it has a static shape."""
    if type_ is None:
        parser.expect(":")
    start = parser.position
    type_ = type_ or parser.type()
    if not isinstance(type_, ShapedType) or type_.count is None:
        raise parser.error("the type of an elements literal must have a static shape", start)
    return type_


def _parse_literal(
    parser: TypeParser, type_: ShapedType, closing: str, flat: bool = False
) -> DenseElementsAttr:
    """Reads and checks every element. With `flat`, trailing dimensions of 1 may be left out."""
    start = parser.position
    found: list[tuple[str, int]] = []
    if parser.peek("(") and isinstance(type_.element, IntegerType | IndexType | FloatType):
        _pairs(parser, found, 0)
        shape, flat = [len(found)], True
    else:
        shape = [0] if parser.peek(">") else _nesting(parser, found, 0)
    fits = tuple(shape) == type_.shape or not shape or (flat and prod(shape) == type_.count)
    if not fits and (found or type_.count):
        sizes = ", ".join(map(str, shape))
        problem = f"the literal has the shape [{sizes}], which is not that of {type_}"
        raise parser.error(problem, start)
    if not parser.peek((closing, ">")):
        parser.expected(f"'{closing}'")
    literals = [_scalar(parser, text, type_.element, at) for text, at in found]
    return DenseElementsAttr(type_, nest(literals, type_))


def _nesting(parser: TypeParser, found: list[tuple[str, int]], depth: int) -> list[int]:
    """Reads nested lists, adds their scalars to `found` and returns their shape."""
    start = parser.position
    if not parser.peek("["):
        found.append((_scalar_text(parser), start))
        return []
    parser.reach(depth)
    shapes = parser.delimited("[", lambda: _nesting(parser, found, depth + 1), "]")
    if any(shape != shapes[0] for shape in shapes):
        raise parser.error("the lists of the literal differ in length", start)
    return [len(shapes), *(shapes[0] if shapes else ())]


def _pairs(parser: TypeParser, found: list[tuple[str, int]], depth: int) -> None:
    """Reads nested pairs, which MLIR takes for the flat list of their numbers."""
    if parser.peek("("):
        parser.reach(depth)
        parser.delimited("(", lambda: _pairs(parser, found, depth + 1), ")")
    else:
        start = parser.position
        found.append((_scalar_text(parser), start))


def _scalar_text(parser: TypeParser) -> str:
    def number() -> str:
        return parser.take(number_literal) or parser.expected("a number")

    if parser.peek("("):
        return f"({','.join(parser.delimited('(', number, ')'))})"
    return parser.quoted() if parser.peek('"') else number()


def _scalar(parser: TypeParser, text: str, element: Type, start: int) -> str:
    if not is_numeric(element) and text[0] == '"' and min(text) >= "\t":
        return text
    if isinstance(element, ComplexType) and text.count(",") == 1 and text[0] == "(":
        parts = (_scalar(parser, part, element.element, start) for part in text[1:-1].split(","))
        return f"({','.join(parts)})"
    if text[0] in '("':
        raise parser.error(f"expected a value of type {element}", start)
    number = to_number(parser, text, element, start)
    if isinstance(number, FloatAttr):
        return number.literal
    return scalar_literal(number.value, element)
