"""Hooks stand for what a dialect defines in C++. Any module can fill them in."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

from conversion.ir.core import Op
from conversion.ir.diagnostics import IRError
from conversion.ir.directives import Directive, UndefinedDirectiveError, cacheable
from conversion.ir.format import parse_format
from conversion.support.generics import Generic, TypeVar
from conversion.text.op_reader import compiled_reader
from conversion.text.op_writer import compiled_writer
from conversion.text.scanner import Scanner
from conversion.text.state import OpState

_X = TypeVar("_X")


class Predicate(Generic[_X]):
    """A condition on a type or an attribute. Until it is filled in, it holds."""

    def __init__(self) -> None:
        self._holds: Callable[[_X], bool] | None = None

    def fill(self, holds: Callable[[_X], bool]) -> Callable[[_X], bool]:
        """Makes `holds` the condition, and returns it."""
        self._holds = holds
        return holds

    def __call__(self, item: _X) -> bool:
        return self._holds is None or self._holds(item)


class Verifier(Generic[_X]):
    """Checks of an op, a type or an attribute that run after the declared ones."""

    def __init__(self) -> None:
        self._check: Callable[[_X], None] | None = None

    def fill(self, check: Callable[[_X], None]) -> Callable[[_X], None]:
        """Makes `check` the verifier, and returns it. It reports a fault with `require`."""
        self._check = check
        return check

    def __set_name__(self, owner: Any, name: str) -> None:  # Any: a class with `verify`
        declared = owner.verify

        def verify(item: _X) -> None:
            declared(item)
            if self._check is not None:
                self._check(item)

        owner.verify = verify


class _OpenDirective(Directive):
    def __init__(self, name: str = "") -> None:
        super().__init__(self._refuse, cacheable(self._refuse))
        self.name = name
        self.is_defined = False

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = self.name or f"{owner.__name__}.{name}"

    def _refuse(self, reader_or_printer: object, *arguments: object) -> NoReturn:
        problem = f"this needs C++, and the hook '{self.name}' is not filled in"
        if not isinstance(reader_or_printer, Scanner):
            raise IRError(problem)
        if arguments and isinstance(state := arguments[0], OpState):
            help = "fill in the hook, write the op in generic form, or pass --with=mlir-opt"
            raise UndefinedDirectiveError(problem, reader_or_printer.origin(state.start), help=help)
        raise reader_or_printer.error(problem, help="fill in the hook, or write the name too")

    def _define(self, parse: Callable[..., object], print_: Callable[..., str]) -> None:
        self.parse, self.print, self.is_defined = parse, print_, True
        _forget_compiled_formats()


def _forget_compiled_formats() -> None:
    compiled_reader.cache_clear()
    compiled_writer.cache_clear()


class Syntax(_OpenDirective):
    """A custom directive, or all the syntax of an op, a type or an attribute."""

    _op: type[Op] | None = None
    """The op whose whole syntax this is."""

    def __set_name__(self, owner: type, name: str) -> None:
        super().__set_name__(owner, name)
        if issubclass(owner, Op) and name == "syntax":
            self._op = owner

    def fill(self, parse: Callable[..., object], print: Callable[..., str]) -> None:
        """Defines the syntax with two functions, as those of a `Directive`."""
        self._define(parse, print)
        if self._op is not None:
            self.fill_format("custom<syntax>()")

    def fill_format(self, format: str) -> None:
        """Defines all the syntax of an op with an assembly format over its fields."""
        if self._op is None:
            raise TypeError(f"the hook '{self.name}' is not the syntax of an op; call fill")
        parsed = parse_format(format)
        self._op.declaration.check_format(self._op, parsed)
        self._op.assembly_format = parsed
        _forget_compiled_formats()


class Inference(_OpenDirective):
    """Finds the types that an op's custom form leaves out."""

    def fill(self, infer: Callable[[OpState], None]) -> Callable[[OpState], None]:
        """Makes `infer` add them to `state.types`, and returns it."""

        def parse(parser: Scanner, state: OpState, *fields: str) -> None:
            state.infer_types(parser)
            infer(state)
            for field in fields:
                if field not in state.types:
                    raise parser.error(
                        f"the hook '{self.name}' gave '{field}' no type", state.start
                    )

        self._define(parse, cacheable(lambda *_: ""))
        return infer
