"""The builtin dialect, and ops of dialects that are not loaded."""

from collections.abc import Sequence
from functools import cache
from typing import ClassVar

from conversion.ir.attributes import StringAttr
from conversion.ir.base import Type
from conversion.ir.codecs import SymbolNameCodec
from conversion.ir.core import Op, Value
from conversion.ir.dialect import Dialect
from conversion.ir.effects import Effect
from conversion.ir.fields import Attr, Operands, OwnedRegion, Results, attr
from conversion.ir.file_info import FileInfo
from conversion.ir.traits import IsolatedFromAbove, SingleBlock, SymbolTableOp


class ModuleOp(
    SymbolTableOp,
    IsolatedFromAbove,
    SingleBlock,
    name="builtin.module",
    format="($sym_name^)? attr-dict-with-keyword $body",
):
    """A container of functions and globals."""

    has_graph_regions = True
    default_dialect = "builtin"

    body: OwnedRegion
    sym_name: Attr[str | None] = attr(default=None, codec=SymbolNameCodec())
    sym_visibility: Attr[str | None] = attr(default=None)

    @property
    def file(self) -> FileInfo:
        """The aliases, resources and release of the text that the module was read from."""
        info: FileInfo = vars(self).setdefault("_file", FileInfo())
        return info

    @file.setter
    def file(self, info: FileInfo) -> None:
        vars(self)["_file"] = info

    def verify(self) -> None:
        if len(self.body.blocks) != 1 or self.body.entry.arguments:
            raise self.error("must hold one block, without arguments")
        for key in sorted(self.attributes.keys() - self.declaration.inherent):
            self.require("." in key, f"has the attribute '{key}', which lacks a dialect's prefix")


class UnrealizedConversionCastOp(
    Op,
    name="builtin.unrealized_conversion_cast",
    effects=Effect.NONE,
    format="($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
):
    """Stands between values of two type systems until a conversion is complete."""

    inputs: Operands[Type]
    outputs: Results[Type]

    def verify_signature(self) -> None:
        if not self.results:
            raise self.error("needs at least one result")

    def fold(self) -> Sequence[Value] | None:
        wanted = [value.type for value in self.results]
        values = self.operands
        seen: set[Op] = {self}
        while [value.type for value in values] != wanted:
            source = values[0].owner if values else None
            if not isinstance(source, UnrealizedConversionCastOp) or source.results != values:
                return None
            if source in seen:
                return None
            seen.add(source)
            values = source.operands
        return values


class UnregisteredOp(Op):
    """An op that no loaded dialect declares. Nothing is known of it but its generic form."""

    has_graph_regions = True
    has_properties = False
    PROPERTIES: ClassVar[str] = ""
    """The key under which `attributes` holds what the text has between `<` and `>`."""

    @classmethod
    def named(cls, name: str) -> "type[UnregisteredOp]":
        """The class of the unregistered ops called `name`."""
        return _subclass(VerbatimOp if issubclass(cls, VerbatimOp) else UnregisteredOp, name)


class VerbatimOp(UnregisteredOp):
    """An op of a transform script, kept as text. It has no operands, results or regions to convert.

    Its attribute `symbols` lists the symbols that the text names.
    """

    @property
    def text(self) -> str:
        """The op in custom form, with all that it holds."""
        text = self.attributes["text"]
        assert isinstance(text, StringAttr)
        return text.value


@cache
def _subclass(base: type[UnregisteredOp], name: str) -> type[UnregisteredOp]:
    return type(base.__name__, (base,), {"name": name})


BUILTIN = Dialect("builtin", ops=[ModuleOp, UnrealizedConversionCastOp])


def file_of(op: Op) -> FileInfo:
    """The `FileInfo` of the outermost module around `op`."""
    *_, top = op.ancestors()
    return top.file if isinstance(top, ModuleOp) else FileInfo()


def predates(op: Op, release: int) -> bool:
    """Whether `op` is in a module whose text is older than `release`, and so than its rules."""
    return file_of(op).spelled_until < release
