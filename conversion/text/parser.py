"""Reading ops, blocks and regions."""

import re
from collections.abc import Sequence
from os import PathLike, fspath

from conversion.ir.attributes import DictAttr
from conversion.ir.base import Attribute, Type
from conversion.ir.builtin import ModuleOp, UnregisteredOp
from conversion.ir.core import Block, Op, Region, Value
from conversion.ir.diagnostics import ParseError, VerifyError, check_argument, pluralize
from conversion.ir.directives import UndefinedDirectiveError
from conversion.ir.file_info import FIRST_RELEASE_WITH_PROPERTIES, NEWEST_RELEASE, OLDEST_RELEASE
from conversion.ir.layouts import Size
from conversion.ir.origins import Origin, Source
from conversion.ir.traits import IsolatedFromAbove, SingleBlock, Terminator
from conversion.registry import REGISTRY
from conversion.support.limits import MAX_NESTING, MAX_RESULTS, room_for_ir
from conversion.text.attribute_parser import AttributeParser
from conversion.text.op_classes import OpClasses, explain_unknown, implied_prefix, older_forms
from conversion.text.op_reader import reader
from conversion.text.repeats import Repeats
from conversion.text.scanner import SPACE, SUFFIX, Token
from conversion.text.scopes import BlockScope, ValueScope
from conversion.text.state import OpState, RegionArgument
from conversion.verifier import verify as verify_ir

_SCRIPTS = "transform."
_LEVELS_IN_A_REPEAT = 16
"""This close to the limit of nesting, ops are read in full, so that their levels are counted."""
_NAME = f"%{SUFFIX}"
_use = Token(rf"{_NAME}(?:#\d+)?")
_definition = Token(_NAME)
_label = Token(rf"\^{SUFFIX}")
_one_result = re.compile(rf"({_NAME}) *={SPACE}", re.ASCII).match


def parse(
    text: str | PathLike[str] | Source,
    name: str = "<input>",
    *,
    allow_unregistered: bool = False,
    verify: bool = True,
    syntax: int | None = None,
) -> ModuleOp:
    """Reads MLIR of any release from 12 to 22: a text, which messages call `name`, or a `Path`.

    `syntax` is the release that wrote the text; by default it is inferred from the spellings.
    Raises a `ParseError`, or a `VerifyError` if the ops break a rule.
    """
    if isinstance(text, PathLike):
        name = fspath(text)
        with open(name, encoding="utf-8", errors="surrogateescape") as file:
            text = file.read()
    if isinstance(text, str):
        text = Source(text.removeprefix("\ufeff").replace("\r\n", "\n"), name)
    check_argument("what is parsed, unless it is a str or a Path,", text, Source)
    with room_for_ir():
        parser = Parser(text, allow_unregistered)
        if syntax is not None:
            parser.file.spelled_in(syntax, syntax)
        module = parser.module()
        if is_older := module.file.spelled_until < NEWEST_RELEASE:
            REGISTRY.spellings.upgrade(module)
        if verify:
            try:
                verify_ir(module)
            except VerifyError as error:
                if is_older:
                    raise
                _upgrade_despite(error, module)
    return module


def _upgrade_despite(error: VerifyError, module: ModuleOp) -> None:
    """Upgrades text that reads as today's but breaks a rule, or raises if it is not older text."""
    try:
        REGISTRY.spellings.upgrade(module)
    except VerifyError:
        if module.file.read_as < NEWEST_RELEASE:
            raise
    if module.file.read_as == NEWEST_RELEASE:
        raise error from None
    verify_ir(module)


def _needs_no_flag(name: str) -> bool:
    """Whether an op that no class reads is kept although unregistered ones are not allowed."""
    dialect = REGISTRY.dialect(name.partition(".")[0])
    return name.startswith(_SCRIPTS) if dialect is None else dialect.is_partial


class Parser(AttributeParser):
    """Reads a file. Custom directives use its public methods."""

    def __init__(self, source: Source, allow_unregistered: bool) -> None:
        super().__init__(source, allow_unregistered)
        self._scope = ValueScope(self)
        self._blocks = BlockScope(self)
        self._repeats = Repeats(self)
        self._kinds = OpClasses()
        self._regions_entered = self._region_depth = 0
        self._prefix = ""
        """The region's default dialect, if that is not one of those that are implied anywhere."""

    def module(self) -> ModuleOp:
        """Reads the whole source. Ops that are not one module are put in one."""
        top = Block()
        while not self.at_end:
            if self.peek(("#", "!")):
                self.alias_definition()
            elif self.peek("{-#"):
                self.metadata()
            else:
                self._op(top)
        self._scope.close()
        self._blocks.close()
        self.blobs.check_sizes()
        self.file.resources |= self.blobs.kept()
        if isinstance(module := top.first, ModuleOp) and module is top.last:
            top.remove(module)
        else:
            module = ModuleOp(Region(top))
            module.origin = Origin(self.source)
            self.file.has_implicit_module = True
        module.file = self.file
        return module

    def known_type(self, name: str) -> Type | None:
        """The type of the operand `name`, if the text has defined it already."""
        value = self._scope.values.get(name)
        return None if value is None else value.type

    def operand(self) -> str:
        """Reads the name of a value that is used."""
        self._repeats.names_read += 1
        return self.take(_use) or self.expected("an SSA operand")

    def operands(self) -> list[str]:
        """Reads any number of operands. A comma that no operand follows is left."""
        names = [self.operand()] if self.peek("%") else []
        while names and self.peek(","):
            comma = self.position
            self.skip_to(comma + 1)
            if not self.peek("%"):
                self.position = comma
                break
            names.append(self.operand())
        return names

    def typed_operands(self) -> tuple[list[str], list[Type]]:
        """Reads `%a, %b : type, type`, or nothing."""
        if names := self.operands():
            self.expect(":")
        return names, self.types() if names else []

    def argument_name(self) -> str:
        """Reads the name of a value that is being defined."""
        self._repeats.names_read += 1
        return self.take(_definition) or self.expected("an SSA name")

    def argument(self) -> RegionArgument:
        """Reads `%name: type`."""
        name = self.argument_name()
        self.expect(":")
        return name, self.type(), self.optional_location()

    def assignments(self) -> tuple[list[str], list[str]]:
        """Reads `(%argument = %operand, ...)`; returns the arguments and the operands."""

        def assignment() -> tuple[str, str]:
            name = self.argument_name()
            self.expect("=")
            return name, self.operand()

        pairs = self.delimited("(", assignment, ")")
        return [name for name, _ in pairs], [operand for _, operand in pairs]

    def mixed(self, state: OpState, dynamic: str, static: str, opening: str, closing: str) -> None:
        """Reads a list of integers and operands into the two fields that hold them."""
        names = state.operands[dynamic] = []

        def item() -> Size:
            if not self.peek("%"):
                return self.integer()
            names.append(self.operand())
            return None

        state.set_attribute(static, self.delimited(opening, item, closing))

    def attribute_dict(self, state: OpState, keyword: bool = False) -> None:
        """Reads `{...}`, or with `keyword`, `attributes {...}`, if it comes next."""
        is_next = self.accept("attributes") if keyword else self.peek("{") and not self.peek("{-#")
        if is_next:
            state.attributes.update(self.dictionary())

    def property_dict(self, state: OpState) -> None:
        """Reads `<{...}>`, the declared attributes that the format does not name, if it is next."""
        start = self.position
        if self.accept("<"):
            properties = self.dictionary()
            self.expect(">")
            for key in sorted(properties.keys() - state.kind.declaration.inherent):
                raise self.error(f"'{state.kind.name}' has no property '{key}'", start)
            state.attributes.update(properties)

    def successors(self) -> list[Block]:
        """Reads any number of `^name`, with commas between them."""
        return self.separated(self.successor) if self.peek("^") else []

    def regions(self, state: OpState) -> list[Region]:
        """Reads any number of regions, with commas between them."""
        is_next = self.peek("{") and not self.peek("{-#")
        return self.separated(lambda: self.region(state)) if is_next else []

    def successor(self) -> Block:
        """Reads `^name`."""
        start = self.position
        return self._blocks.refer(self.take(_label) or self.expected("a block name"), start)

    def named_arguments(self, names: Sequence[str], types: Sequence[Type]) -> list[RegionArgument]:
        """Pairs the names of a region's arguments with their types."""
        if len(names) != len(types):
            problem = (
                f"{pluralize(len(names), 'argument')} came with {pluralize(len(types), 'type')}"
            )
            raise self.error(problem)
        return [(name, type_, None) for name, type_ in zip(names, types, strict=True)]

    def region(self, state: OpState, arguments: Sequence[RegionArgument] = ()) -> Region:
        """Reads `{ blocks }`, and adds the terminator if the op lets it be left out."""
        region = self._region(state.kind, arguments)
        kind = state.kind
        if issubclass(kind, SingleBlock):
            region = region if region.blocks else Region(Block())
            if kind.implicit_terminator and kind.terminator is not None:
                self.ensure_terminator(region.entry, kind.terminator, state)
        return region

    def ensure_terminator(self, block: Block, kind: "type[Op]", state: OpState) -> None:
        """Ends `block` with an op of class `kind`, unless it has a terminator."""
        if not isinstance(block.last, Terminator):
            fields = kind.declaration.regions
            block.insert(kind.create(regions=[Region(Block()) for f in fields if f.arity == "one"]))
            block.terminator.origin = self.origin(state.start)

    def _region(self, kind: type[Op], arguments: Sequence[RegionArgument] = ()) -> Region:
        start = self.position
        self.expect("{")
        self._regions_entered += 1
        self._region_depth += 1
        if self._region_depth > MAX_NESTING:
            raise self.error(f"regions nest deeper than the limit of {MAX_NESTING} levels", start)
        outer_values, outer_blocks, size = self._scope, self._blocks, len(self._scope.values)
        self._blocks = BlockScope(self)
        outer_prefix, self._prefix = self._prefix, implied_prefix(kind)
        if issubclass(kind, IsolatedFromAbove):
            self._scope = ValueScope(self)
        blocks = []
        if arguments or not self.peek(("^", "}")):
            if self.peek("^"):
                raise self.error("the region's arguments are named already, so it takes no label")
            blocks.append(self._block(Block(), arguments, start))
        while not self.accept("}"):
            start = self.position
            block = self._blocks.define(self.take(_label) or self.expected("'}'"), start)
            arguments = self.delimited("(", self.argument, ")") if self.peek("(") else []
            self.expect(":")
            blocks.append(self._block(block, arguments, start))
        self._blocks.close()
        if self._scope is not outer_values:
            self._scope.close()
        outer_values.forget_since(size)
        self._scope, self._blocks, self._prefix = outer_values, outer_blocks, outer_prefix
        self._region_depth -= 1
        return Region(*blocks)

    def _block(self, block: Block, arguments: Sequence[RegionArgument], start: int) -> Block:
        if arguments:
            names, types, locations = zip(*arguments, strict=True)
            block.arguments = tuple([Value(type_, block, i) for i, type_ in enumerate(types)])
            block.locations = {i: place for i, place in enumerate(locations) if place} or None
            self._scope.define(names, block.arguments, start)
        while self.text[self.position : self.position + 1] not in "}^":
            self._op(block)
        return block

    def _op(self, block: Block) -> None:
        start = self.position
        if simple := _one_result(self.text, start):
            names, self.position = [simple[1]], simple.end()
            self._repeats.names_read += 1
        else:
            names = self._result_names()
        if self.text.startswith(_SCRIPTS, self.position) and not self._kinds[self.next_word()]:
            from conversion.text.scripts import read_script

            block.insert(read_script(self, start, self._scope.values))
            return
        if self._region_depth < MAX_NESTING - _LEVELS_IN_A_REPEAT and not self._prefix:
            op = self._repeats.read(self._scope, self._op_after_results)
        else:
            op = self._op_after_results()
        block.insert(op)
        if names:
            if len(names) != len(op.results):
                problem = (
                    f"the op has {pluralize(len(op.results), 'result')}, but {len(names)} named"
                )
                raise self.error(problem, start)
            self._scope.define(names, op.results, start)

    def _op_after_results(self) -> Op:
        start = self.position
        op = self._generic() if self.peek('"') else self._custom()
        op.origin = Origin(self.source, start, self.optional_location())
        return op

    def _result_names(self) -> list[str]:
        def group() -> list[str]:
            name, start = self.argument_name(), self.position
            size = self.integer() if self.accept(":") else 1
            if not 0 < size <= max(len(self.text), MAX_RESULTS):
                raise self.error(f"expected from 1 result to the limit of {MAX_RESULTS}", start)
            return [name, *(f"{name}#{index}" for index in range(1, size))]

        if not self.peek("%"):
            return []
        groups = self.separated(group)
        self.expect("=")
        return [name for names in groups for name in names]

    def _note_older(self) -> None:
        self.file.spelled_in(OLDEST_RELEASE, NEWEST_RELEASE - 1)

    def _generic(self) -> Op:
        start, name = self.position, self.string()
        kind = self._kinds[name] if "." in name else None
        if kind is None and (older := older_forms(name, is_custom=False)):
            kind = older[0]
            self._note_older()
        self.file.op_names[name] = True
        if kind is None and not self.allow_unregistered and not _needs_no_flag(name):
            advice = "pass --allow-unregistered-dialect to keep it as it is, or use --with=TOOL"
            raise self._unknown(name, start, advice)
        if not name:
            raise self.error("an op needs a name", start)
        kind = kind or UnregisteredOp.named(name)
        names = self.delimited("(", self.operand, ")")
        successors = self.delimited("[", self.successor, "]") if self.peek("[") else []
        attributes: dict[str, Attribute] = dict(kind.declaration.defaults)
        if self.accept("<"):
            self.file.spelled_in(FIRST_RELEASE_WITH_PROPERTIES)
            properties = self.attribute()
            self.expect(">")
            if issubclass(kind, UnregisteredOp):
                attributes[UnregisteredOp.PROPERTIES] = properties
            elif isinstance(properties, DictAttr):
                attributes.update(properties)
            else:
                raise self.error("expected a dictionary of properties", start)
        regions = self.delimited("(", lambda: self._region(kind), ")") if self.peek("(") else []
        if self.peek("{"):
            attributes.update(self.dictionary())
        self.expect(":")
        signature = self.function_type()
        operands = self._resolve(names, signature.inputs, start)
        op = kind.create(operands, signature.results, attributes, regions, successors)
        op.origin = self.origin(start)
        op.from_generic()
        return op

    def _custom(self) -> Op:
        start = self.position
        name = self.word() if self.next_word() else self.expected("an op")
        if self._prefix and "." not in name and self._kinds[self._prefix + name]:
            name = self._prefix + name
        kind, resume, entered = self._kinds[name], self.position, self._regions_entered
        kinds = [kind] if kind else older_forms(name, is_custom=True)
        self.file.op_names.setdefault(name, False)
        failures: list[ParseError] = []
        names_read = self._repeats.names_read
        for attempt in kinds:
            if attempt.assembly_format is None:
                raise self.error(f"'{name}' has no custom form", start, "write it in generic form")
            state = OpState(attempt, start)
            try:
                for step in reader(attempt):
                    step(self, state)
                state.infer_types(self)
            except VerifyError as error:
                raise self.located(error, start) from None
            except ParseError as failure:
                if self._regions_entered != entered or isinstance(failure, UndefinedDirectiveError):
                    raise
                if attempt is kind:
                    kinds += older_forms(name, is_custom=True)
                failures.append(failure)
                self.position, self._repeats.names_read = resume, names_read
            else:
                if attempt is not kind:
                    self._note_older()
                return state.build(self._resolve(*state.flat_operands(), start))
        if failures:
            raise max(failures, key=lambda failure: failure.diagnostic.origin.offset)
        way_out = "print it with --mlir-print-op-generic, and pass --allow-unregistered-dialect"
        advice = f"if the op is right, name a tool that has it with --with=TOOL, or {way_out}"
        raise self._unknown(name, start, advice)

    def _unknown(self, name: str, start: int, advice: str) -> ParseError:
        message, help = explain_unknown(name, advice)
        return self.error(message, start, help)

    def _resolve(self, names: Sequence[str], types: Sequence[Type], start: int) -> list[Value]:
        if len(names) != len(types):
            problem = (
                f"{pluralize(len(names), 'operand')} came with {pluralize(len(types), 'type')}"
            )
            raise self.error(problem, start)
        resolve = self._scope.resolve
        return [resolve(name, type_, start) for name, type_ in zip(names, types, strict=True)]
