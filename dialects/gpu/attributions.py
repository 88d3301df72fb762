"""The buffers that a kernel declares in workgroup and private memory: its last arguments."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, repeat

from conversion import (
    NO_ATTRIBUTES,
    AllocationScope,
    Attr,
    DictAttr,
    KernelLike,
    MemRefType,
    OpState,
    Parser,
    Printer,
    RegionArgument,
    Value,
    attr,
)
from dialects.gpu.attributes import AddressSpaceAttr

SPACES = "workgroup", "private"


class KernelBody(KernelLike, AllocationScope):
    """An op whose region each thread of a launch runs."""

    has_properties = False  # MLIR reads `workgroup_attributions` only among the other attributes

    workgroup_attributions: Attr[int] = attr(default=0, kw_only=True)
    """How many of the attributions are in workgroup memory. They come first."""

    @property
    def parameter_count(self) -> int:
        """How many arguments of the region come before the attributions."""
        raise NotImplementedError

    def attributions(self, space: str) -> Sequence[Value]:
        """The buffers in "workgroup" or in "private" memory."""
        buffers = self.regions[0].entry.arguments[self.parameter_count :]
        count = self.workgroup_attributions
        return buffers[:count] if space == "workgroup" else buffers[count:]

    def verify_attributions(self) -> None:
        """Checks that they are memrefs, and that none names another address space."""
        least = self.parameter_count + self.workgroup_attributions
        fits = self.parameter_count <= least <= len(self.regions[0].entry.arguments)
        self.require(fits, f"expects at least {least} arguments in its region")
        for space in SPACES:
            for type_ in (buffer.type for buffer in self.attributions(space)):
                if not isinstance(type_, MemRefType):
                    raise self.error(f"expects a memref in each attribution, but has {type_}")
                named = type_.memory_space
                if isinstance(named, AddressSpaceAttr) and named.space != space:
                    raise self.error(f"expects the memory space {space} in {type_}")

    @classmethod
    def read_attributions(cls, parser: Parser, state: OpState) -> list[RegionArgument]:
        """Reads `workgroup(%name : type, ...) private(...)`, either of which may be left out."""
        arguments = []

        def attribution(may_have_attributes: bool) -> DictAttr:
            name = parser.argument_name()
            parser.expect(":")
            type_ = parser.type()
            has_attributes = may_have_attributes and parser.peek("{")
            attributes = parser.dictionary() if has_attributes else NO_ATTRIBUTES
            arguments.append((name, type_, parser.optional_location()))
            return attributes

        for space in filter(parser.accept, SPACES):
            field = f"{space}_attrib_attrs"
            has_field = field in cls.declaration.fields
            found = parser.delimited("(", partial(attribution, has_field), ")")
            if any(found):
                state.set_attribute(field, tuple(found))
            if space == "workgroup":
                state.set_attribute("workgroup_attributions", len(found))
        return arguments

    def write_attributions(self, printer: Printer) -> str:
        """Writes what `read_attributions` reads."""
        text = ""
        for space in filter(self.attributions, SPACES):
            given = getattr(self, f"{space}_attrib_attrs", None) or ()
            suffixes = [f" {printer.dictionary(entries)}" if entries else "" for entries in given]
            listed = map(printer.argument, self.attributions(space), chain(suffixes, repeat("")))
            text += f" {space}({', '.join(listed)})"
        return text
