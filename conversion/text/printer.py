"""Writing ops, blocks and regions."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TextIO

from conversion.ir.base import Attribute
from conversion.ir.builtin import UnregisteredOp, VerbatimOp, file_of
from conversion.ir.core import Block, Op, Region, Value
from conversion.ir.file_info import NEWEST_RELEASE, FileInfo
from conversion.ir.layouts import Size
from conversion.ir.locations import UnknownLocation
from conversion.ir.traits import IsolatedFromAbove, SingleBlock
from conversion.registry import REGISTRY
from conversion.support.lazy import Memoizing, memoized
from conversion.support.limits import room_for_ir
from conversion.text.attribute_printer import VERBATIM, AttributePrinter, bare_or_quoted, quote
from conversion.text.blobs import SECTION
from conversion.text.names import ValueNames
from conversion.text.op_writer import writer
from conversion.text.options import PrintOptions
from conversion.text.templates import REGION, VALUE, Key, Template, share, with_repeats

if TYPE_CHECKING:
    from conversion.text.scripts import ScriptWriter

_PIECES_PER_CHUNK = 1 << 12
_CHUNK = 1 << 20


def to_text(
    root: Op | Block | Region,
    *,
    syntax: int | None = None,
    generic: bool = False,
    locations: bool = False,
    local_scope: bool = False,
) -> str:
    """An op, block or region as MLIR text. `syntax` is the LLVM release to write for, 12 to 22.

    A part of a function is written in the newest syntax, with the names that it has in the module.
    """
    return "".join(render(root, PrintOptions(syntax, generic, locations, local_scope)))


def write(root: Op, stream: TextIO, options: PrintOptions = PrintOptions()) -> None:  # noqa: B008
    """Writes the op to `stream`, without ever holding its weights twice."""
    stream.writelines(render(root, options))


def render(root: Op | Block | Region, options: PrintOptions) -> Iterator[str]:
    """The text in pieces of moderate size. Any error is raised before the first is returned."""
    with room_for_ir():
        owner = _owner(root)
        file = FileInfo() if owner is None else file_of(owner)
        if not isinstance(root, Op):
            if options.syntax not in (None, NEWEST_RELEASE):
                raise ValueError("only an op can be written for an older release")
        elif options.syntax is not None or _stands_alone(root):
            printer = Printer(file, options)
            if min(printer.release, file.spelled_until) < NEWEST_RELEASE:
                root = REGISTRY.spellings.respelled(root, printer.release, options.generic)
            return printer.render(root)
        return Printer(file, options.replace(syntax=NEWEST_RELEASE)).render(root)


def _owner(part: Op | Block | Region) -> Op | None:
    return (
        part if isinstance(part, Op) else part.parent_op if isinstance(part, Block) else part.parent
    )


def _stands_alone(op: Op) -> bool:
    return op.parent is None or (isinstance(op, IsolatedFromAbove) and not op.operands)


def _names_around(part: Op | Block | Region, hinted: bool) -> ValueNames:
    """Names the values in and around `part` as the text of all that holds it would."""
    owner, top = _owner(part), part
    if isinstance(part, Op) and _stands_alone(part):
        return ValueNames(part, hinted)
    while top.parent is not None:
        top = top.parent
    return ValueNames(top, hinted, towards=owner)


class Printer(AttributePrinter, Memoizing):
    """Writes one op and all that it holds. Custom directives use its public methods.

    Those return text with holes in it: join the pieces in the order in which they were asked for.
    """

    def render(self, root: Op | Block | Region) -> Iterator[str]:
        """The whole text: aliases, `root`, and resources."""
        self._names = _names_around(root, hinted=not self.options.generic)
        self._templates: dict[str, dict[Key, Template]] = {}
        """For each default dialect."""
        self._holes: list[Value] = []
        self._region_holes: list[tuple[int, bool]] = []
        self._chunks: list[str] = []
        self._out: list[str] = []
        self._indent = ""
        if isinstance(root, Op):
            outer = None if _stands_alone(root) else root.parent_op
            self._write_ops([root], "", outer.default_dialect if outer else "builtin", None)
        else:
            self._write_part(root)
        self._write_resources()
        aliases = "".join(f"{name} = {text}\n" for name, text in self.definitions.items())
        return self._with_literals([aliases, *self._chunks, "".join(self._out)])

    def value(self, value: Value) -> str:
        """The name of a value."""
        self._holes.append(value)
        return VALUE

    def values(self, values: Sequence[Value]) -> str:
        """Names with commas between them."""
        self._holes += values
        return ", ".join(VALUE * len(values))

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
        return opening + ", ".join([VALUE if n is None else str(n) for n in static]) + closing

    def attribute_dict(self, op: Op, elided: Collection[str] = (), keyword: bool = False) -> str:
        """` {...}` with the attributes that are not `elided` or at their default, if any."""
        shown = _shown_attributes(op, elided)
        return f"{' attributes' if keyword else ''} {self.dictionary(shown)}" if shown else ""

    def property_dict(self, op: Op, elided: Collection[str] = ()) -> str:
        """` <{...}>` with the declared ones among those attributes, if any."""
        shown = _shown_attributes(op, {*elided, *op.attributes.keys() - op.declaration.inherent})
        return f" <{self.dictionary(shown)}>" if shown else ""

    def successor(self, block: Block) -> str:
        """`^name`."""
        return self._names.blocks.get(block, "^unknown")

    def region(self, region: Region, arguments: bool = True) -> str:
        """`{ blocks }`. Without `arguments`, the entry block's are taken to be named already."""
        assert region.parent is not None
        self._region_holes.append((region.parent.regions.index(region), arguments))
        return REGION

    def newline(self) -> str:
        """A line break, at the op's own indentation. The op's text is then not shared."""
        self._is_shareable = False
        return f"\n{self._indent}"

    def _write_ops(self, ops: list[Op], indent: str, dialect: str, omitted: Op | None) -> None:
        out, names, has_locations = self._out, self._names.values, self.options.locations
        if dialect not in self._templates:
            self._templates[dialect] = {}
        templates = self._templates[dialect]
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
            key = op.signature()
            template = templates.get(key) or templates.get(with_repeats(key, op))
            values: Sequence[Value]
            if template is None:
                self._indent = indent
                op, template, values = self._template(op, dialect, key)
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
            if has_locations:
                out.append(f"{head}{template.last % filled} loc({self.location(op.location)})\n")
            else:
                out.append(f"{head}{template.last % filled}\n")
            if len(out) > _PIECES_PER_CHUNK:
                self._chunks.append("".join(out))
                out.clear()

    def _template(self, op: Op, dialect: str, key: Key) -> tuple[Op, Template, Sequence[Value]]:
        """The op whose regions are to be written, its template, and what fills the holes."""
        self._holes, self._region_holes = [], []
        kind, holes, regions = type(op), self._holes, self._region_holes
        self._is_shareable = not op.successors and kind.has_custom_form is Op.has_custom_form
        if self._is_custom(op):
            steps, name = writer(kind), op.name.removeprefix(f"{dialect}.")
            text = (op.name if "." in name else name) + steps.write(self, op)
            self._is_shareable &= steps.follows_signature
        elif isinstance(op, VerbatimOp):
            text = self._scripts.write(op)
        else:
            if (shown := op.to_generic()) is not op:
                self._names.add_regions(shown)
            text, op = self._generic(shown), shown
            self._is_shareable &= kind.to_generic is Op.to_generic
            self._is_shareable &= not isinstance(op, UnregisteredOp)
            self._is_shareable &= self.options.generic or not op.has_custom_form() or not op.regions
        template = Template(text, regions)
        if self._is_shareable and _has_fixed_regions(op):
            share(self._templates[dialect], key, template, op, holes)
        return op, template, holes

    @memoized
    def _scripts(self) -> "ScriptWriter":
        from conversion.text.scripts import ScriptWriter

        return ScriptWriter(self, self._names.values)

    def _is_custom(self, op: Op) -> bool:
        return not self.options.generic and op.has_custom_form() and writer(type(op)).can_write(op)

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
        is_custom = self._is_custom(op)
        dialect = op.default_dialect if is_custom else ""
        self._out.append("{\n")
        for index, block in enumerate(region.blocks):
            is_bare_and_empty = not is_custom and block.first is None
            if index or (arguments and block.arguments) or is_bare_and_empty:
                self._write_label(block, indent)
            omitted = _implied_terminator(op, block) if is_custom else None
            self._write_ops(block.ops(), indent + "  ", dialect, omitted)
        self._out.append(indent + "}")

    def _write_label(self, block: Block, indent: str) -> None:
        names, location = self._names.values, self._argument_location
        listed = [f"{names[a]}: {self.type(a.type)}{location(a)}" for a in block.arguments]
        label = self._names.blocks[block] + (f"({', '.join(listed)})" if listed else "")
        self._out.append(f"{indent}{label}:\n")

    def _write_part(self, part: Block | Region) -> None:
        """Writes blocks without the op around them, and so with every label and terminator."""
        owner = _owner(part)
        for block in [part] if isinstance(part, Block) else part.blocks:
            self._write_label(block, "")
            self._write_ops(block.ops(), "  ", owner.default_dialect if owner else "", None)

    def _argument_location(self, value: Value) -> str:
        if not self.options.locations:
            return ""
        stated = (value.block.locations or {}).get(value.index)
        return f" loc({self.location(stated or UnknownLocation())})"

    def _write_resources(self) -> None:
        sections: dict[str, dict[str, list[str]]] = {}
        entries = {
            (*SECTION, name): resource.data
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
                for start in range(0, len(text), _CHUNK):
                    yield text[start : start + _CHUNK]


def _shown_attributes(op: Op, elided: Collection[str]) -> dict[str, Attribute]:
    if not op.attributes:
        return {}
    defaults, implied = op.declaration.defaults, op.declaration.size_keys
    return {
        key: attribute
        for key, attribute in op.attributes.items()
        if key not in elided and key not in implied and attribute is not defaults.get(key)
    }


def _has_fixed_regions(op: Op) -> bool:
    fields = op.declaration.regions
    if not fields:
        return not op.regions
    return len(fields) == len(op.regions) and all(field.arity == "one" for field in fields)


def _braced(name: str, indent: str, lines: list[str]) -> str:
    return f"{indent}{bare_or_quoted(name)}: {{\n" + ",\n".join(lines) + f"\n{indent}}}"


def _implied_terminator(op: Op, block: Block) -> Op | None:
    last = block.last
    if isinstance(op, SingleBlock) and op.implicit_terminator and type(last) is op.terminator:
        assert last is not None
        return None if last.operands or last.attributes or last.regions else last
    return None
