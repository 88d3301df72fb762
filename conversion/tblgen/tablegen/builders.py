"""Recognizes the C++ that builds a type: a `builderCall`, or how one type follows from another."""

import re

from conversion.ir.base import Type
from conversion.ir.floats import FLOAT_FORMATS
from conversion.ir.types import INDEX, IntegerType
from conversion.tblgen.python.conditions import type_code
from conversion.tblgen.python.names import snake_case
from conversion.tblgen.python.source import literal, tuple_of
from conversion.tblgen.tablegen import cpp
from conversion.tblgen.tablegen.builtins import FLOATS
from conversion.tblgen.tablegen.cpp import NAME, SELF
from conversion.tblgen.tablegen.scope import Definition, Scope

_CONTEXT = r"(?:\$_ctxt|\$_(?:self|builder)\.getContext\(\))"
_I1 = rf"[\w:]*IntegerType::get\({_CONTEXT},1\)"
_BOOL_LIKE = rf"[\w:]*getI1SameShape\(\$_self\)|\$_self\.(?:clone\(|cloneWith\(\{{\}},){_I1}\)"
_ONE_PARAMETER = r"\(?`<`(?:\$\w+|params)\^?`>`(?:\)\?)?"


def _construction(code: str) -> tuple[str, list[str]] | None:
    """The class and the arguments of `$_builder.getType<X>(...)` or `X::get(context, ...)`."""
    found = re.match(rf"\$_builder\.getType<({NAME})>\(|({NAME})::get\(", code)
    if not found or cpp.closing_of(code, found.end() - 1) != len(code) - 1:
        return None
    arguments = cpp.split(code[found.end() : -1], ",")
    return found[1] or found[2], [a for a in arguments if a and not re.fullmatch(_CONTEXT, a)]


def built_scalar(code: str) -> Type | None:
    """The integer, index or float type that compact C++ builds."""
    if found := re.fullmatch(
        r"\$_builder\.get(?:I(\d{1,3})Type\(|IntegerType\((\d{1,7})(,\w+)?)\)", code
    ):
        signedness = {",true": "s", ",false": "u"}.get(found[3], "")
        return IntegerType(int(found[1] or found[2]), signedness)
    if found := re.fullmatch(r"\$_builder\.get(\w+)Type\(\)", code):
        format = FLOAT_FORMATS.get(found[1].lower())
        return format.type if format else INDEX if found[1] == "Index" else None
    name, arguments = _construction(code) or ("", [])
    if cpp.qualified(name) == "IntegerType" and len(arguments) == 1:
        width = cpp.integer(arguments[0])
        return IntegerType(width) if width and width > 0 else None
    return INDEX if cpp.qualified(name) == "IndexType" else FLOATS.get(cpp.qualified(name))


def built_type(code: str, scope: Scope, variable: str = "") -> str | None:
    """The Python for the type that compact C++ builds. `variable` stands for `$_self`."""
    if scalar := built_scalar(code):
        return type_code(scalar)
    if variable and cpp.without_casts(code) == SELF:
        return variable
    if variable and (part := _part(code, scope, variable)):
        return part
    name, arguments = _construction(code) or ("", [])
    if cpp.qualified(name) == "VectorType" and len(arguments) == 2:
        sizes = [cpp.integer(size) for size in cpp.items(arguments[0]) or [""]]
        element = built_type(arguments[1], scope, variable)
        return (
            f"c.VectorType({tuple_of(map(str, sizes))}, {element})"
            if element and all(sizes)
            else None
        )
    values = [
        str(number)
        if (number := cpp.integer(each)) is not None
        else built_type(each, scope, variable)
        for each in arguments
    ]
    kind = _plain_class(scope.definition(name), len(values)) if name else None
    kind = kind or {("NoneType", 0): "c.NoneType", ("ComplexType", 1): "c.ComplexType"}.get(
        (cpp.qualified(name), len(values))
    )
    return f"{kind}({', '.join(filter(None, values))})" if kind and all(values) else None


def _plain_class(definition: Definition | None, count: int) -> str | None:
    """The name of a class that can be built from `count` parameters, each an integer or a type."""
    if definition is None or definition.python is None or not definition.is_plain:
        return None
    hints = [field.hint for field in definition.python.fields]
    is_simple = len(hints) == count and all(hint in ("int", "c.Type") for hint in hints)
    return (
        definition.python.name if is_simple and "verify" not in definition.python.methods else None
    )


def _part(code: str, scope: Scope, variable: str) -> str | None:
    """A part of `$_self`: its element type, or a parameter."""
    if re.fullmatch(_BOOL_LIKE, cpp.without_casts(code)):
        return f"c.bool_like({variable})"
    if cpp.without_casts(code) == f"getElementTypeOrSelf({SELF})":
        return f"c.element_of({variable})"
    getter = re.fullmatch(rf"cast<({NAME})>\(\$_self\)\.get(\w+)\(\)", code)
    if not getter:
        return None
    if definition := scope.definition(getter[1]):
        fields = definition.python.fields if definition.python and definition.is_plain else []
        field = next((f for f in fields if snake_case(f.key) == snake_case(getter[2])), None)
        return f"{variable}.{field.name}" if field and field.hint.endswith("Type") else None
    is_container = re.fullmatch(
        r"(?:Vector|Complex|\w*Tensor|\w*MemRef)Type", cpp.qualified(getter[1])
    )
    return f"{variable}.element" if is_container and getter[2] == "ElementType" else None


def foreign_type(code: str, scope: Scope) -> str | None:
    """A string with another dialect's type that compact C++ builds, if its syntax is simple."""
    name, arguments = _construction(code) or ("", [])
    definition = scope.definition(name) if name else None
    if definition is None or definition.python or len(arguments) != len(definition.parameters):
        return None
    if not definition.has_syntax:
        return literal(definition.full_name)
    format = "".join(definition.record.text("assemblyFormat").split())
    if not re.fullmatch(_ONE_PARAMETER, format) or len(arguments) != 1:
        return None
    number, parameter = cpp.integer(arguments[0]), definition.parameters[0][0]
    default = None if isinstance(parameter, str) else cpp.integer(parameter.text("defaultValue"))
    body = "" if number == default and format.endswith("?") else f"<{number}>"
    return None if number is None else literal(definition.full_name + body)


def derivation(transformer: str, scope: Scope) -> str | None:
    """The function for the C++ of a `TypesMatchWith`; "" if the type is the same."""
    code = built_type(cpp.compact(transformer), scope, "t")
    if code is None or code == "t":
        return code and ""
    function = re.fullmatch(r"([\w.]+)\(t\)", code)
    return function[1] if function else f"lambda t: {code}"
