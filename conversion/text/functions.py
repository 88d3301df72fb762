"""The signature of a function: its fields, its checks and its syntax, for any dialect."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from conversion.ir.attributes import NO_ATTRIBUTES, DictAttr
from conversion.ir.base import Type
from conversion.ir.codecs import SymbolNameCodec
from conversion.ir.core import Block, Region
from conversion.ir.fields import Attr, OwnedRegion, attr
from conversion.ir.file_info import OLDEST_RELEASE
from conversion.ir.interfaces import FunctionLike
from conversion.ir.symbols import VISIBILITIES, check_visibility
from conversion.ir.traits import IsolatedFromAbove, SymbolOp
from conversion.ir.types import FunctionType
from conversion.support.generics import Self
from conversion.text.parser import Parser
from conversion.text.printer import Printer
from conversion.text.state import OpState, RegionArgument
from conversion.verifier import check_types

_IN_SIGNATURE = ("sym_name", "function_type", "arg_attrs", "res_attrs")


class FunctionSyntax(SymbolOp, IsolatedFromAbove, format="custom<function>($body)"):
    """Is written as `func.func` is. The analyses follow calls only into a `FunctionOp`."""

    has_visibility_keyword: ClassVar[bool] = True
    clause_keys: ClassVar[Sequence[str]] = ()
    """The attributes that `print_clauses` writes."""

    sym_name: Attr[str] = attr(codec=SymbolNameCodec())
    function_type: Attr[FunctionType]
    body: OwnedRegion
    sym_visibility: Attr[str | None] = attr(default=None)
    arg_attrs: Attr[tuple[DictAttr, ...] | None] = attr(default=None)
    res_attrs: Attr[tuple[DictAttr, ...] | None] = attr(default=None)

    @classmethod
    def of(
        cls,
        name: str,
        inputs: Iterable[Type],
        results: Iterable[Type],
        *,
        visibility: str | None = None,
        has_body: bool = True,
    ) -> Self:
        """A function whose entry block is empty, or a declaration, which is private."""
        signature = FunctionType(tuple(inputs), tuple(results))
        if has_body:
            return cls(name, signature, Region(Block(signature.inputs)), visibility)
        return cls(name, signature, Region(), visibility or "private")

    def verify(self) -> None:
        signature = self.function_type
        check_visibility(self, self.sym_visibility)
        for given, types in (self.arg_attrs, signature.inputs), (self.res_attrs, signature.results):
            if given is not None and len(given) != len(types):
                raise self.error("needs one attribute dictionary for each argument and result")
            for key in (key for attributes in given or () for key in attributes if "." not in key):
                raise self.error(f"has the attribute '{key}', which lacks a dialect's prefix")
        if self.body.blocks:
            self.verify_entry()
        else:
            self.require(not self.is_public, "has no body, so it must be private")

    def verify_entry(self) -> None:
        """Override if the body takes more than the signature says."""
        arguments = self.body.entry.arguments
        check_types(self, "body takes", arguments, self.function_type.inputs, "it takes")

    @classmethod
    def parse_clauses(cls, parser: Parser, state: OpState) -> list[RegionArgument]:
        """Override to read what follows the signature. Returns more arguments of the body."""
        return []

    def print_clauses(self, printer: Printer) -> str:
        """Override to write what `parse_clauses` reads."""
        return ""

    @classmethod
    def parse_function(cls, parser: Parser, state: OpState) -> None:
        if cls.has_visibility_keyword and parser.next_word() in VISIBILITIES:
            state.set_attribute("sym_visibility", parser.word())
        state.set_attribute("sym_name", parser.symbol())
        arguments: list[RegionArgument] = []

        def attributed_type() -> tuple[Type, DictAttr]:
            return parser.type(), parser.dictionary() if parser.peek("{") else NO_ATTRIBUTES

        def parameter() -> tuple[Type, DictAttr]:
            name = parser.argument_name() if parser.peek("%") else None
            if name is not None:
                parser.expect(":")
            type_, attributes = attributed_type()
            location = parser.optional_location()
            if name is not None:
                arguments.append((name, type_, location))
            return type_, attributes

        inputs = parser.delimited("(", parameter, ")")
        results: list[tuple[Type, DictAttr]] = []
        if parser.accept("->"):
            if parser.peek("("):
                results = parser.delimited("(", attributed_type, ")")
            else:
                results = [(parser.type(), NO_ATTRIBUTES)]
        signature = FunctionType(tuple(t for t, _ in inputs), tuple(t for t, _ in results))
        state.set_attribute("function_type", signature)
        for field, items in ("arg_attrs", inputs), ("res_attrs", results):
            if any(attributes for _, attributes in items):
                state.set_attribute(field, tuple(attributes for _, attributes in items))
        arguments += cls.parse_clauses(parser, state)
        parser.attribute_dict(state, keyword=True)
        if parser.peek("{") and not parser.peek("{-#"):
            start, body = parser.position, parser.region(state, arguments)
            if not body.blocks:
                raise parser.error("expected a function body that is not empty", start)
            state.regions["body"] = [body]

    def print_function(self, printer: Printer) -> str:
        def suffixes(given: Sequence[DictAttr] | None, types: Sequence[Type]) -> list[str]:
            given = given or [NO_ATTRIBUTES] * len(types)
            return [f" {printer.dictionary(entries)}" if entries else "" for entries in given]

        inputs, results = self.function_type.inputs, self.function_type.results
        after_inputs = suffixes(self.arg_attrs, inputs)
        after_results = suffixes(self.res_attrs, results)
        if not self.body.blocks:
            parameters = [printer.type(t) + s for t, s in zip(inputs, after_inputs, strict=True)]
        else:
            parameters = list(map(printer.argument, self.body.entry.arguments, after_inputs))
        may_have_keyword = self.has_visibility_keyword and printer.release > OLDEST_RELEASE
        has_keyword = self.sym_visibility and may_have_keyword
        text = f" {self.sym_visibility}" if has_keyword else ""
        text += f" {printer.symbol(self.sym_name)}({', '.join(parameters)})"
        if any(after_results):
            listed = (printer.type(t) + s for t, s in zip(results, after_results, strict=True))
            text += f" -> ({', '.join(listed)})"
        elif results:
            text += f" -> {printer.result_types(results)}"
        elided = [*_IN_SIGNATURE, *self.clause_keys, *(["sym_visibility"] if has_keyword else [])]
        text += self.print_clauses(printer) + printer.attribute_dict(self, elided, keyword=True)
        if not self.body.blocks:
            return text
        return f"{text} {printer.region(self.body, arguments=False)}"


class FunctionOp(FunctionSyntax, FunctionLike):
    """A function that is written as `func.func` is. Subclass it with a name of your own."""
