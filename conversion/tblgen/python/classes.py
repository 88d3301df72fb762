"""The class of an op, a type, an attribute or an enum, as it is going to be written."""

from collections.abc import Iterator
from functools import cache, cached_property

from conversion.ir.base import Attribute
from conversion.ir.core import Op
from conversion.ir.interfaces import BufferSource, ReturnLike
from conversion.ir.traits import ConstantLike, Elementwise, SingleBlock, SymbolOp
from conversion.tblgen.python.conditions import Classes
from conversion.tblgen.python.names import Namespace, snake_case
from conversion.tblgen.python.source import INDENT, call, docstring, group, layout, prefixed

VERIFIER, SYNTAX, INFERENCE = "verifier", "syntax", "infer_types"
"""The names of the hooks that a class may have."""

FIELD_KINDS = {
    "operand": {"one": "Operand", "optional": "OptionalOperand", "many": "Operands"},
    "result": {"one": "Result", "optional": "OptionalResult", "many": "Results"},
    "attribute": {"one": "Attr"},
    "region": {"one": "OwnedRegion", "many": "OwnedRegions"},
    "successor": {"one": "Successor", "many": "Successors"},
}
_OP_BASES = Op, SingleBlock, SymbolOp, ReturnLike, BufferSource, ConstantLike, Elementwise
_CONSTRUCTOR_LOCALS = "self", "len", "locals", "explain_", "attributes_", "segments_"


@cache
def _member_names(is_op: bool) -> Namespace:
    bases = _OP_BASES if is_op else (Attribute,)
    others = _CONSTRUCTOR_LOCALS if is_op else ("self", "cls", "opaque", "object")
    return Namespace(
        [*(name for b in bases for name in dir(b)), *others, VERIFIER, SYNTAX, INFERENCE]
    )


class Field:
    """One field. `key` is its name in the definition; `role` may also be `parameter`."""

    def __init__(self, role: str, name: str, key: str, hint: str = "", arity: str = "one") -> None:
        self.role, self.name, self.key, self.hint, self.arity = role, name, key, hint, arity
        self.kind = FIELD_KINDS[role][arity] if role in FIELD_KINDS else ""
        self.specifier = "attr" if role == "attribute" else role
        self.arguments: list[str] = []
        self.options: dict[str, str] = {}
        """The specifier's keywords."""
        self.classes: Classes = None
        """Of an operand's or a result's type."""
        self.doc = ""
        self.like = ""
        """The name of the field that its type follows."""
        self.is_derived = False
        self.is_buildable = False
        self.is_qualified = False
        """Whether MLIR reads its type only with the name."""
        self.has_cpp_syntax = False

    @cached_property
    def code(self) -> str:
        """Its declaration, once that is complete."""
        hint = f"[{self.hint}]" if self.hint else ""
        declared = f"{self.name}: c.{self.kind}{hint}" if self.kind else f"{self.name}: {self.hint}"
        if self.specifier == "parameter" and list(self.options) == ["default"]:
            return prefixed(f"{declared} = ", self.options["default"])
        if not self.arguments and not self.options and self.specifier != "self_type":
            return declared
        specifier = call(f"c.{self.specifier}", *self.arguments, **self.options)
        return prefixed(f"{declared} = ", specifier)


class Class:
    """A class. `keywords` are those of its header, and `settings` its class attributes."""

    def __init__(self, name: str, *bases: str) -> None:
        self.name, self.bases = name, list(bases)
        self.keywords: dict[str, str] = {}
        self.doc = ""
        self.settings: dict[str, str] = {}
        self.comments: dict[str, str] = {}
        """What stands above a setting."""
        self.fields: list[Field] = []
        self.methods: dict[str, list[str]] = {}
        """The statements of `verify` and the like."""
        self._names: Namespace | None = None

    def add_field(self, role: str, key: str, hint: str = "", arity: str = "one") -> Field:
        """A new field, with the name nearest to `key` that is free."""
        self._names = self._names or _member_names(role != "parameter").nested()
        field = Field(role, self._names.take(snake_case(key)), key, hint, arity)
        self.fields.append(field)
        return field

    def check(self, method: str, function: str, *arguments: str) -> None:
        """Adds a call of one of the checks in `ods` to a method."""
        statement = call(f"ods.{function}", "self", *arguments)
        if statement not in self.methods.setdefault(method, []):
            self.methods[method].append(statement)

    def code(self) -> Iterator[str]:
        """All the code in it, to find the names that it uses."""
        yield from self.settings.values()
        yield from (field.code for field in self.fields)
        yield from (line for lines in self.methods.values() for line in lines)

    def text(self) -> str:
        """Its definition."""
        keywords = [prefixed(f"{key}=", code) for key, code in self.keywords.items()]
        header = layout(group(f"class {self.name}(", [*self.bases, *keywords], ")"), suffix=":")
        paragraphs = [
            docstring(self.doc, INDENT),
            "\n".join(self._settings()),
            "\n".join(self._fields()),
            *(self._method(name) for name in self.methods),
        ]
        return f"{header}\n" + ("\n\n".join(filter(None, paragraphs)) or f"{INDENT}pass")

    def _settings(self) -> Iterator[str]:
        for name, code in self.settings.items():
            if name in self.comments:
                yield self.comments[name]
            yield layout(prefixed(f"{name} = ", code), INDENT)

    def _fields(self) -> Iterator[str]:
        for field in self.fields:
            yield layout(field.code, INDENT)
            if field.doc:
                yield docstring(field.doc, INDENT)

    def _method(self, name: str) -> str:
        body = [layout(statement, INDENT * 2) for statement in self.methods[name]]
        return "\n".join([f"{INDENT}def {name}(self) -> None:", *body])
