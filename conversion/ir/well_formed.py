"""Which types and attributes MLIR can read. Their constructors check nothing, to be fast."""

from collections.abc import Callable, Iterable
from typing import Any

from conversion.ir import affine, attributes as attrs, elements, locations, types
from conversion.ir.base import Attribute, Type
from conversion.ir.diagnostics import describe
from conversion.ir.floats import FLOAT_FORMATS
from conversion.ir.layouts import StridedLayout
from conversion.ir.nesting import children_of
from conversion.ir.weights import has_shape

_WIDEST_INTEGER = (1 << 24) - 1
_LONGEST_CHECKED_LITERAL = 1 << 9
"""Longer ones are weights, which the parser or `DenseElementsAttr.of` has checked."""

_NO_BRACKETS = str.maketrans("[](),", "     ")
_NO_ENCODINGS = (StridedLayout, attrs.DenseArrayAttr, attrs.DistinctAttr)
_NO_ELEMENTS = (types.FunctionType, types.TupleType, types.NoneType, types.TensorLike)
_MEMREFS = (types.MemRefType, types.UnrankedMemRefType)
_FORBIDDEN_ELEMENTS: dict[type, tuple[type, ...]] = {
    types.VectorType: (*_NO_ELEMENTS, *_MEMREFS, types.VectorType, types.ComplexType),
    types.TensorType: (*_NO_ELEMENTS, *_MEMREFS),
    types.UnrankedTensorType: (*_NO_ELEMENTS, *_MEMREFS),
}
_WRAPPERS = {Type: "TypeAttr", int: "IntegerAttr", float: "FloatAttr.of", str: "StringAttr"}
_MEMORY_SPACES = (attrs.IntegerAttr, attrs.StringAttr, attrs.DictAttr, attrs.OpaqueAttr)


class Malformed(Exception):
    """Says what is wrong with a type or an attribute."""


def _require(holds: object, problem: str, *culprits: object) -> None:
    if not holds:
        raise Malformed(problem.format(*map(describe, culprits)))


def _is_integer(number: Any) -> bool:  # Any: whatever was passed
    """NumPy's integers print as Python's do, but a bool does not."""
    return type(number) is int or (hasattr(number, "__index__") and not isinstance(number, bool))


def _is_size(size: Any, least: int = -(1 << 63) + 1) -> bool:  # Any: whatever was passed
    return size is None or (_is_integer(size) and least <= size < 1 << 63)


class WellFormed:
    """Checks each type and attribute once, and raises `Malformed`."""

    def __init__(self) -> None:
        self.known: set[Type | Attribute] = set()

    def type(self, item: object) -> None:
        """Checks that `item` is a type that MLIR can read."""
        if not isinstance(item, Type):
            raise Malformed(f"expected a type, but got {describe(item)}")
        if item not in self.known:
            self._check(item)

    def attribute(self, item: object) -> None:
        """Checks that `item` is an attribute that MLIR can read."""
        if not isinstance(item, Attribute):
            wrappers = (name for kind, name in _WRAPPERS.items() if isinstance(item, kind))
            hint = next((f"; wrap it with {name}" for name in wrappers), "")
            raise Malformed(f"expected an attribute, but got {describe(item)}{hint}")
        if item not in self.known:
            self._check(item)

    def _check(self, item: Type | Attribute) -> None:
        kind = type(item)
        rule = _RULES.get(kind) or next((_RULES[k] for k in kind.__mro__ if k in _RULES), None)
        if item.mnemonic:
            self._children(item)
            self._parameters(item)
        elif rule is None:
            raise Malformed(f'{kind.__name__} has no name; declare it with name="dialect.name"')
        else:
            rule(self, item)
        self.known.add(item)

    def _children(self, item: Type | Attribute) -> None:
        for child in children_of(item):
            if child not in self.known and not isinstance(child, affine.AffineExpr):
                self._check(child)

    def _parameters(self, item: Type | Attribute) -> None:
        from conversion.ir.parameters import parameters_of

        for field in () if item.is_unread else parameters_of(type(item)).encoded:
            if (value := getattr(item, field.name)) is field.default:
                continue
            if (stored := field.codec.try_encode(value)) is None:
                wanted = f"must be {field.codec.description}, but is {describe(value)}"
                raise Malformed(f"the field '{field.name}' of {type(item).__name__} {wanted}")
            self.attribute(stored)

    def _each(self, check: Callable[[object], None], items: Iterable[object]) -> None:
        _require(isinstance(items, tuple), "expected a tuple, but got {}", items)
        for item in items:
            check(item)

    # Types

    def _integer_type(self, type_: types.IntegerType) -> None:
        is_width = _is_integer(type_.width) and 0 <= type_.width <= _WIDEST_INTEGER
        _require(is_width, "{} is no width of an integer", type_.width)
        problem = "the signedness of an integer is '', 's' or 'u', not {}"
        _require(type_.signedness in ("", "s", "u"), problem, type_.signedness)

    def _float_type(self, type_: types.FloatType) -> None:
        known = FLOAT_FORMATS.get(type_.name)
        _require(known and known.type is type_, "there is no float format {}", type_.name)

    def _complex_type(self, type_: types.ComplexType) -> None:
        self.type(type_.element)
        is_number = isinstance(type_.element, types.IntegerType | types.FloatType)
        _require(is_number, "a complex number cannot be made of {}", type_.element)

    def _function_type(self, type_: types.FunctionType) -> None:
        self._each(self.type, type_.inputs)
        self._each(self.type, type_.results)

    def _container(self, type_: types.Container) -> None:
        if isinstance(type_, types.ShapedType):
            _require(isinstance(type_.shape, tuple), "a shape is a tuple, not {}", type_.shape)
            for size in type_.shape:
                _require(_is_size(size, 0), "{} is no size; a dynamic size is None", size)
        self.type(type_.element)
        is_forbidden = isinstance(type_.element, _FORBIDDEN_ELEMENTS.get(type(type_), _NO_ELEMENTS))
        _require(not is_forbidden, f"a {type(type_).__name__} cannot hold {{}}", type_.element)

    def _vector(self, type_: types.VectorType) -> None:
        self._container(type_)
        _require(all(type_.shape), "the sizes of a vector must be static and positive")
        is_listed = isinstance(type_.scalable, tuple) and set(type_.scalable) <= {
            *range(type_.rank)
        }
        _require(is_listed, "{} is no tuple of dimensions that are scalable", type_.scalable)

    def _tensor(self, type_: types.TensorType) -> None:
        self._container(type_)
        if type_.encoding is not None:
            self.attribute(type_.encoding)
            _require(
                not isinstance(type_.encoding, _NO_ENCODINGS), "{} is no encoding", type_.encoding
            )

    def _memref(self, type_: types.AnyMemRef) -> None:
        self._container(type_)
        if (space := type_.memory_space) is not None:
            self.attribute(space)
            _require(
                space.mnemonic or isinstance(space, _MEMORY_SPACES), "{} is no memory space", space
            )
        if isinstance(type_, types.MemRefType) and (layout := type_.layout) is not None:
            self.attribute(layout)
            if isinstance(layout, StridedLayout | affine.AffineMap):
                rank = len(layout.strides) if isinstance(layout, StridedLayout) else layout.dims
                _require(rank == type_.rank, "{} is no layout for rank {}", layout, type_.rank)
            else:
                is_foreign = layout.mnemonic or isinstance(layout, attrs.OpaqueAttr)
                _require(is_foreign, "{} is no layout; is it the memory_space?", layout)

    # Attributes

    def _integer(self, number: attrs.IntegerAttr) -> None:
        self.type(number.type)
        _check_integer(number.value, number.type)
        _require(number.type is not types.I1 or number.value >= 0, "an i1 is 0 or 1")

    def _float(self, number: attrs.FloatAttr) -> None:
        self.type(number.type)
        _check_float(number.literal, number.type)

    def _text(self, item: attrs.StringAttr | attrs.OpaqueAttr) -> None:
        if isinstance(item, attrs.StringAttr):
            _check_string(item.value)
        else:
            _check_opaque(item.text)
        if item.type is not None:
            self.type(item.type)

    def _dictionary(self, entries: attrs.DictAttr) -> None:
        _require("" not in entries, "an entry of a dictionary needs a name")
        self.entries(entries)

    def entries(self, entries: attrs.DictAttr) -> None:
        """Checks the attributes of an op, among which properties have the empty name."""
        for name, value in entries.items():
            _check_string(name)
            if value not in self.known:
                self.attribute(value)

    def _dense_array(self, array: attrs.DenseArrayAttr) -> None:
        element = array.element
        self.type(element)
        is_whole_bytes = element is types.I1 or types.width_of(element) % 8 == 0
        is_number = isinstance(element, types.IntegerType | types.FloatType)
        _require(is_number and is_whole_bytes, "a dense array cannot hold {}", element)
        check = _check_float if isinstance(element, types.FloatType) else _check_integer
        self._each(lambda value: check(value, element), array.values)

    def _elements(self, item: elements.ElementsAttr) -> None:
        self.type(item.type)
        is_static = isinstance(item.type, types.ShapedType) and item.type.count is not None
        _require(is_static, "elements need a static shape, unlike {}", item.type)
        if isinstance(item, elements.SparseElementsAttr):
            self._children(item)

    def _dense_elements(self, dense: elements.DenseElementsAttr) -> None:
        self._elements(dense)
        type_, literal = dense.type, dense.literal
        problem = "expected a literal, but got {}; build it with DenseElementsAttr.of"
        _require(isinstance(literal, str), problem, literal)
        is_checked = len(literal) <= _LONGEST_CHECKED_LITERAL and "//" not in literal
        if is_checked and type_.count and elements.is_numeric(type_.element):
            shape = [size or 0 for size in type_.shape] if literal.startswith("[") else []
            is_complex = isinstance(type_.element, types.ComplexType)
            if dense.is_hex:
                fits = elements.is_hex_of(type_, literal)
            else:
                fits = bool(literal) and has_shape(literal, shape, is_complex)
            _require(fits, "{} does not list the elements of {}", literal, type_)
            part = (
                type_.element.element
                if isinstance(type_.element, types.ComplexType)
                else type_.element
            )
            for text in () if dense.is_hex else set(literal.translate(_NO_BRACKETS).split()):
                _check_element(text, part)

    def _symbol_reference(self, reference: attrs.SymbolRefAttr) -> None:
        _check_string(reference.name)
        self._each(_check_string, reference.nested)

    def _location(self, location: locations.Location) -> None:
        for name, field in location.field_values().items():
            if field is None and location.field_defaults[name] is None:
                continue
            if name in ("file", "name"):
                _check_string(field)
            elif name == "metadata":
                self.attribute(field)
            elif isinstance(location, locations.FileLocation):
                is_position = _is_integer(field) and field in range(1 << 32)
                _require(is_position, f"{{}} is no {name} of a location", field)
            else:
                for inner in field if isinstance(field, tuple) and name == "locations" else [field]:
                    _require(isinstance(inner, locations.Location), "{} is no location", inner)
                    self.attribute(inner)

    def _strided(self, layout: StridedLayout) -> None:
        def check(size: object) -> None:
            _require(_is_size(size), "{} is no stride or offset; a dynamic one is None", size)

        self._each(check, layout.strides)
        check(layout.offset)

    def _affine(self, function: affine.AffineMap | affine.IntegerSet) -> None:
        def check(item: object) -> None:
            if isinstance(function, affine.IntegerSet):
                is_pair = isinstance(item, tuple) and len(item) == 2
                _require(is_pair, "a constraint is an expression and a flag, not {}", item)
                item = item[0]  # type: ignore[index]  # a pair
            _check_affine(item, function.dims, function.symbols)

        for count in function.dims, function.symbols:
            _require(_is_integer(count) and count >= 0, "{} is no number of variables", count)
        is_map = isinstance(function, affine.AffineMap)
        self._each(check, getattr(function, "results" if is_map else "constraints"))


def _check_string(text: object) -> None:
    if not isinstance(text, str):
        raise Malformed(f"expected a string, but got {describe(text)}")


def _check_opaque(text: str) -> None:
    _check_string(text)
    name, bracket, _ = text.partition("<")
    is_qualified = name and " " not in name and (text.endswith(">") if bracket else "." in name)
    _require(is_qualified, "expected `dialect.name` or `dialect<...>`, but got {}", text)


def _check_integer(value: Any, type_: Type) -> None:  # Any: whatever was passed
    is_integral = type_ is types.INDEX or isinstance(type_, types.IntegerType)
    _require(is_integral, "an integer cannot have {}", type_)
    is_flag = type_ is types.I1 and isinstance(value, bool)
    _require(is_flag or _is_integer(value), "expected an int, but got {}", value)
    _require(attrs.fits(value, type_), "{} does not fit in {}", value, type_)


def _check_float(literal: Any, type_: Type) -> None:  # Any: whatever was passed
    _require(isinstance(type_, types.FloatType), "a float cannot have {}", type_)
    try:
        if literal.startswith("0x"):
            is_literal = not int(literal, 16) >> types.width_of(type_)
        else:
            is_literal = literal.removeprefix("-").partition(".")[0].isdigit() and "." in literal
            float(literal)
    except (AttributeError, ValueError):
        is_literal = False
    _require(is_literal, "{} is no literal of {}; build it with FloatAttr.of", literal, type_)


def _check_element(literal: str, type_: Type) -> None:
    if isinstance(type_, types.FloatType):
        _check_float(literal, type_)
    elif type_ is not types.I1 or literal not in ("true", "false"):
        try:
            _check_integer(int(literal, 16 if "x" in literal else 10), type_)
        except ValueError:
            raise Malformed(f"{literal!r} is no literal of the type {type_}") from None


def _check_affine(expr: object, dims: int, symbols: int) -> None:
    if isinstance(expr, affine.AffineDim | affine.AffineSymbol):
        count = dims if isinstance(expr, affine.AffineDim) else symbols
        _require(expr.position in range(count), "{} is not among the variables of its map", expr)
    elif isinstance(expr, affine.AffineConstant):
        _require(expr.value is not None and _is_size(expr.value), "{} is no index", expr.value)
    elif isinstance(expr, affine.AffineSum):
        _require(expr.terms, "a sum needs a term")
        for term in expr.terms:
            _check_affine(term, dims, symbols)
    elif isinstance(expr, affine.AffineBinary):
        _check_affine(expr.lhs, dims, symbols)
        _check_affine(expr.rhs, dims, symbols)
        _require(expr.is_affine, "{} is not affine", expr)
    else:
        raise Malformed(f"expected an affine expression, but got {describe(expr)}")


def _is_no_attribute(_: WellFormed, expr: affine.AffineExpr) -> None:
    raise Malformed(f"the affine expression {expr} is an attribute only inside an AffineMap")


_RULES: dict[type, Callable[[WellFormed, Any], None]] = {  # Any: the key's class
    types.IntegerType: WellFormed._integer_type,
    types.FloatType: WellFormed._float_type,
    types.ComplexType: WellFormed._complex_type,
    types.TupleType: lambda checker, type_: checker._each(checker.type, type_.elements),
    types.FunctionType: WellFormed._function_type,
    types.VectorType: WellFormed._vector,
    types.TensorType: WellFormed._tensor,
    types.UnrankedTensorType: WellFormed._container,
    types.MemRefType: WellFormed._memref,
    types.UnrankedMemRefType: WellFormed._memref,
    types.OpaqueType: lambda _, type_: _check_opaque(type_.text),
    attrs.IntegerAttr: WellFormed._integer,
    attrs.FloatAttr: WellFormed._float,
    attrs.StringAttr: WellFormed._text,
    attrs.OpaqueAttr: WellFormed._text,
    attrs.TypeAttr: lambda checker, attribute: checker.type(attribute.value),
    attrs.ArrayAttr: lambda checker, array: checker._each(checker.attribute, array.elements),
    attrs.DictAttr: WellFormed._dictionary,
    attrs.DenseArrayAttr: WellFormed._dense_array,
    attrs.SymbolRefAttr: WellFormed._symbol_reference,
    attrs.DistinctAttr: lambda checker, distinct: checker.attribute(distinct.value),
    elements.ElementsAttr: WellFormed._elements,
    elements.DenseElementsAttr: WellFormed._dense_elements,
    locations.Location: WellFormed._location,
    StridedLayout: WellFormed._strided,
    affine.AffineMap: WellFormed._affine,
    affine.IntegerSet: WellFormed._affine,
    affine.AffineExpr: _is_no_attribute,
    **dict.fromkeys((types.IndexType, types.NoneType, attrs.UnitAttr), WellFormed._children),
}
