"""Writing ops, blocks and regions.

An op is first written as a template, with holes for its values and regions. Ops with the same
`signature()` share a template, so most are written by one string formatting.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import TextIO

from conversion.ir.builtin import UnregisteredOp, file_of
from conversion.ir.core import Block, Op, Region, Value
from conversion.ir.declaration import SEGMENTS
from conversion.ir.file_info import NEWEST_RELEASE
from conversion.ir.layouts import Size
from conversion.ir.locations import UnknownLocation
from conversion.ir.traits import SingleBlock
from conversion.registry import REGISTRY
from conversion.support.limits import room_for_ir
from conversion.text.assembly import writer
from conversion.text.attribute_printer import (
    VERBATIM,
    AttributePrinter,
    PrintOptions,
    bare_or_quoted,
    quote,
)
from conversion.text.names import ValueNames

_VALUE, _REGION = "\x00", "\x01"
_MOST_TEMPLATES = 1 << 12
_PIECES_PER_CHUNK = 1 << 12
_CHUNK = 1 << 20


def to_text(
    root: Op,
    *,
    syntax: int | None = None,
    generic: bool = False,
    locations: bool = False,
    local_scope: bool = False,
) -> str:
    """The op as MLIR text. `syntax` is the LLVM release to write for, from 12 to 22."""
    return "".join(render(root, PrintOptions(syntax, generic, locations, local_scope)))


def write(root: Op, stream: TextIO, options: PrintOptions = PrintOptions()) -> None:  # noqa: B008
    """Writes the op to `stream`, without ever holding its weights twice."""
    stream.writelines(render(root, options))


def render(root: Op, options: PrintOptions) -> Iterator[str]:
    """The text in pieces of moderate size. Any error is raised before the first is returned."""
    with room_for_ir():
        file = file_of(root)
        printer = Printer(file, options)
        if min(printer.release, file.spelled_until) < NEWEST_RELEASE:
            root = REGISTRY.spellings.respelled(root, printer.release, options.generic)
        return printer.render(root)


class _Template:
    """An op's text in pieces, between which its regions go."""

    __slots__ = ("last", "pick", "sections")

    def __init__(self, text: str, regions: list[tuple[int, bool]]) -> None:
        *pieces, self.last = text.replace("%", "%%").replace(_VALUE, "%s").split(_REGION)
        self.sections = [
            (piece, piece.replace("%%", "").count("%s"), *region)
            for piece, region in zip(pieces, regions, strict=True)
        ]
        self.pick: itemgetter[tuple[int, ...]] | None = None
        """Puts the operands in the order of the holes, if that is not their own."""


class Printer(AttributePrinter):
    """Writes one op and all that it holds. Custom directives use its public methods.

    Those return text with holes in it: join the pieces in the order in which they were asked for.
    """

    def render(self, root: Op) -> Iterator[str]:
        """The whole text: aliases, the op, and resources."""
        self._names = ValueNames(root, hinted=not self.options.generic)
        self._templates: dict[tuple[object, ...], _Template] = {}
        self._holes: list[Value] = []
        self._region_holes: list[tuple[int, bool]] = []
        self._chunks: list[str] = []
        self._out: list[str] = []
        self._indent = ""
        self._write_ops([root], "", "builtin", None)
        self._write_resources()
        aliases = "".join(f"{name} = {text}\n" for name, text in self.definitions.items())
        return self._with_literals([aliases, *self._chunks, "".join(self._out)])

    def value(self, value: Value) -> str:
        """The name of a value."""
        self._holes.append(value)
        return _VALUE

    def values(self, values: Sequence[Value]) -> str:
        """Names with commas between them."""
        self._holes += values
        return ", ".join(_VALUE * len(values))

    def types_of(self, values: Iterable[Value]) -> str:
        """The types of values, with commas between them."""
        return self.types([value.type for value in values])

    def arrow_types(self, values: Sequence[Value]) -> str:
        """` -> types`, or nothing."""
        return f" -> {self.result_types(value.type for value in values)}" if values else ""

    def typed_values(self, values: Sequence[Value]) -> str:
        """`%a, %b : type, type`, or nothing."""
        return f"{self.values(values)} : {self.types_of(values)}" if values else ""

    def argument(self, value: Value, attributes: str = "") -> str:
        """`%name: type`, for a block argument."""
        text = f"{self.value(value)}: {self.type(value.type)}{attributes}"
        return text + self._argument_location(value)

    def assignments(self, arguments: Sequence[Value], operands: Sequence[Value]) -> str:
        """`(%argument = %operand, ...)`."""
        pairs = zip(arguments, operands, strict=True)
        return f"({', '.join(f'{self.value(a)} = {self.value(o)}' for a, o in pairs)})"

    def mixed(
        self, dynamic: Sequence[Value], static: Sequence[Size], opening: str, closing: str
    ) -> str:
        """A list of integers, with the next of the `dynamic` values for each None."""
        self._holes += dynamic
        return opening + ", ".join([_VALUE if n is None else str(n) for n in static]) + closing

    def attribute_dict(self, op: Op, elided: Collection[str] = (), keyword: bool = False) -> str:
        """` {...}` with the attributes that are not `elided` or at their default, if any."""
        defaults = op.declaration.defaults
        shown = {
            key: attribute
            for key, attribute in op.attributes.items()
            if key not in elided and key != SEGMENTS and attribute is not defaults.get(key)
        }
        return f"{' attributes' if keyword else ''} {self.dictionary(shown)}" if shown else ""

    def successor(self, block: Block) -> str:
        """`^name`."""
        return self._names.blocks.get(block, "^unknown")

    def region(self, region: Region, arguments: bool = True) -> str:
        """`{ blocks }`. Without `arguments`, the entry block's are taken to be named already."""
        assert region.parent is not None
        self._region_holes.append((region.parent.regions.index(region), arguments))
        return _REGION

    def newline(self) -> str:
        """A line break, at the op's own indentation. The op's text is then not shared."""
        self._is_shareable = False
        return f"\n{self._indent}"

    def _write_ops(self, ops: Iterable[Op], indent: str, dialect: str, omitted: Op | None) -> None:
        out, names, templates = self._out, self._names.values, self._templates
        prefix = f"{dialect}."
        for op in ops:
            if op is omitted:
                break
            results = op.results
            if not results:
                head = indent
            elif len(results) == 1:
                head = f"{indent}{names[results[0]]} = "
            else:
                head = f"{indent}{names[results[0]][:-2]}:{len(results)} = "
            key = op.signature(), prefix
            template = templates.get(key) or templates.get(_with_repeats(key, op))
            values: Sequence[Value]
            if template is None:
                self._indent = indent
                op, template, values = self._template(op, prefix, key)
            else:
                values = op.operands if template.pick is None else template.pick(op.operands)
            try:
                filled = tuple(map(names.__getitem__, values))
            except KeyError:
                filled = tuple([names.get(value, "%<outside>") for value in values])
            for piece, holes, index, arguments in template.sections:
                out.append(head + piece % filled[:holes])
                self._write_region(op, op.regions[index], indent, arguments)
                head, filled = "", filled[holes:]
            if self.options.locations:
                out.append(f"{head}{template.last % filled} loc({self.location(op.location)})\n")
            else:
                out.append(f"{head}{template.last % filled}\n")
            if len(out) > _PIECES_PER_CHUNK:
                self._chunks.append("".join(out))
                out.clear()

    def _template(
        self, op: Op, prefix: str, key: tuple[object, ...]
    ) -> tuple[Op, _Template, Sequence[Value]]:
        """The op whose regions are to be written, its template, and what fills the holes."""
        self._holes, self._region_holes = [], []
        holes, regions = self._holes, self._region_holes
        self._is_shareable = not op.successors and type(op).has_custom_form is Op.has_custom_form
        if not self._is_custom(op):
            shown = op.to_generic()
            if shown is not op:
                self._is_shareable = False
                self._names.add_regions(shown)
            text, op = self._generic(shown), shown
            self._is_shareable &= len(op.regions) == len(op.declaration.by_role["region"])
            self._is_shareable &= not isinstance(op, UnregisteredOp)
        else:
            assert op.assembly_format is not None
            steps = writer(op.declaration, op.assembly_format)
            name = op.name.removeprefix(prefix)
            text = (op.name if "." in name else name) + steps.write(self, op)
            self._is_shareable &= not steps.reads_regions
        self._is_shareable &= all(f.arity == "one" for f in op.declaration.by_role["region"])
        template = _Template(text, regions)
        positions = {value: index for index, value in enumerate(op.operands)}
        if self._is_shareable and len(op.operands) == len(holes):
            if len(positions) < len(op.operands):
                key = _with_repeats(key, op)
            if tuple(holes) != op.operands:
                template.pick = itemgetter(*map(positions.__getitem__, holes))
            if len(self._templates) > _MOST_TEMPLATES:
                self._templates.clear()
            self._templates[key] = template
        return op, template, holes

    def _is_custom(self, op: Op) -> bool:
        return not self.options.generic and op.has_custom_form()

    def _generic(self, op: Op) -> str:
        text = f"{quote(op.name)}({self.values(op.operands)})"
        if op.successors:
            text += f"[{', '.join(map(self.successor, op.successors))}]"
        rest = dict(op.attributes)
        if UnregisteredOp.PROPERTIES in rest:
            text += f" <{self.attribute(rest.pop(UnregisteredOp.PROPERTIES))}>"
        elif op.has_properties:
            inherent = op.declaration.inherent
            if properties := {key: rest.pop(key) for key in op.attributes if key in inherent}:
                text += f" <{self.dictionary(properties)}>"
        if op.regions:
            text += f" ({', '.join(map(self.region, op.regions))})"
        if rest:
            text += f" {self.dictionary(rest)}"
        operands, results = ([v.type for v in values] for values in (op.operands, op.results))
        return f"{text} : {self.function_type(operands, results)}"

    def _write_region(self, op: Op, region: Region, indent: str, arguments: bool) -> None:
        out, names, location = self._out, self._names.values, self._argument_location
        is_custom = self._is_custom(op)
        out.append("{\n")
        for index, block in enumerate(region.blocks):
            is_bare_and_empty = not is_custom and block.first is None
            if index or (arguments and block.arguments) or is_bare_and_empty:
                listed = [f"{names[a]}: {self.type(a.type)}{location(a)}" for a in block.arguments]
                label = f"^bb{index}({', '.join(listed)})" if listed else f"^bb{index}"
                out.append(f"{indent}{label}:\n")
            omitted = _implied_terminator(op, block) if is_custom else None
            self._write_ops(block, indent + "  ", op.default_dialect, omitted)
        out.append(indent + "}")

    def _argument_location(self, value: Value) -> str:
        if not self.options.locations:
            return ""
        stated = (value.block.locations or {}).get(value.index)
        return f" loc({self.location(stated or UnknownLocation())})"

    def _write_resources(self) -> None:
        sections: dict[str, dict[str, list[str]]] = {}
        entries = {
            ("dialect_resources", "builtin", name): resource.data
            for resource, name in self.resources.items()
            if resource.data is not None
        }
        for (section, group, key), data in self.file.resources.items():
            entries[section, group, bare_or_quoted(key)] = data
        for (section, group, key), data in entries.items():
            listed = sections.setdefault(section, {}).setdefault(group, [])
            listed.append(f"      {key}: {self.verbatim(data)}")
        if sections:
            body = ",\n".join(
                _braced(name, "  ", [_braced(g, "    ", lines) for g, lines in groups.items()])
                for name, groups in sections.items()
            )
            self._out.append(f"\n{{-#\n{body}\n#-}}\n")

    def _with_literals(self, chunks: list[str]) -> Iterator[str]:
        for chunk in chunks:
            for index, piece in enumerate(chunk.split(VERBATIM) if self.literals else [chunk]):
                text = self.literals[int(piece)] if index % 2 else piece
                yield from (text[start : start + _CHUNK] for start in range(0, len(text), _CHUNK))


def _with_repeats(key: tuple[object, ...], op: Op) -> tuple[object, ...]:
    """The holes of a value that is used twice can be told apart only where it is so again."""
    return key, *map({value: i for i, value in enumerate(op.operands)}.get, op.operands)


def _braced(name: str, indent: str, lines: list[str]) -> str:
    return f"{indent}{bare_or_quoted(name)}: {{\n" + ",\n".join(lines) + f"\n{indent}}}"


def _implied_terminator(op: Op, block: Block) -> Op | None:
    last = block.last
    if isinstance(op, SingleBlock) and op.implicit_terminator and type(last) is op.terminator:
        assert last is not None
        return None if last.operands or last.attributes or last.regions else last
    return None
