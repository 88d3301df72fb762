"""Patterns, and sets of them."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from types import FunctionType
from typing import Any, ClassVar, get_args, get_origin
from warnings import warn

from conversion.ir.core import Op
from conversion.ir.diagnostics import IRError, describe, did_you_mean
from conversion.registry import REGISTRY
from conversion.rewrite.rewriter import Rewriter
from conversion.support.generics import Generic, Self, TypeVar
from conversion.support.records import Record, alternatives

_Op = TypeVar("_Op", bound=Op)

_VARARGS = 4
"""The flag of a function that takes `*args`, which `inspect` is too slow to import for."""


class MatchFailure(Exception):
    """Raise it to decline an op. The driver undoes the pattern's edits and keeps the reason."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class PatternError(IRError):
    """A pattern raised an exception, which is this error's `__cause__`."""

    def __init__(self, pattern: "Pattern", op: Op, cause: Exception) -> None:
        problem = f"{type(cause).__name__}: {cause}"
        field = cause.name if isinstance(cause, AttributeError) else None
        is_operand = any(operand.name == field for operand in op.declaration.operands)
        help = f"write adaptor[op.{field}]" if is_operand and pattern.needs_conversion else ""
        message = f"pattern '{pattern.name}' failed on '{op.name}': {problem}"
        super().__init__(message, op.origin, help=help)
        self.pattern, self.op = pattern, op


class Pattern(Record, ABC):
    """What all patterns have. Annotated fields of a subclass become its constructor's."""

    benefit: ClassVar[int] = 1
    """Patterns with a higher one are tried first."""
    root: ClassVar[tuple[type[Op] | str, ...]] = ()
    """The op classes, traits or names that it matches. It is read from the base's subscript."""
    generates: ClassVar[Sequence[type[Op]]] = ()
    """The ops that it makes. Patterns that reach legal ops in fewer steps are tried first."""
    is_recursive: ClassVar[bool] = False
    """Whether it may be applied to the ops that it makes."""
    labels: ClassVar[Sequence[str]] = ()
    """Names by which `RewritePatternSet.without` finds it, besides its own."""
    needs_conversion: ClassVar[bool] = False
    """Whether only the conversion driver can run it."""

    def __init_subclass__(cls, *, root: str = "") -> None:
        super().__init_subclass__()
        for base in vars(cls).get("__orig_bases__", ()):
            if issubclass(get_origin(base) or base, Pattern) and get_args(base):
                cls.root = op_classes(get_args(base)[0]) or cls.root
        if root:
            cls.root = (checked_op_kind(root),)

    @property
    def name(self) -> str:
        """What messages call the pattern."""
        return str(vars(self).get("__name__") or type(self).__name__)

    def only(self, *kinds: type[Op]) -> Self:
        """A copy of the pattern that matches only these ops."""
        narrowed = object.__new__(type(self))
        vars(narrowed).update(vars(self), root=tuple(map(checked_op_kind, kinds)))
        return narrowed

    def matches(self, kind: type[Op]) -> bool:
        """Whether ops of that class are offered to the pattern."""
        return any(r == kind.name if isinstance(r, str) else issubclass(kind, r) for r in self.root)

    @abstractmethod
    def apply(self, op: Any, rewriter: Any) -> None:  # Any: each kind of pattern narrows them
        """Runs the pattern for a driver."""


def checked_op_kind(kind: type[Op] | str) -> type[Op] | str:
    """`kind`, if it is an op class or name. Warns of a name that a built-in dialect lacks."""
    if not isinstance(kind, str):
        if not (isinstance(kind, type) and issubclass(kind, Op)):
            raise TypeError(f"expected an op class or an op's name, but got {describe(kind)}")
        return kind
    prefix, dot, _ = kind.partition(".")
    if not dot:
        raise ValueError(f"'{kind}' is no op's name, which has the form 'dialect.op'")
    dialect = REGISTRY.known_dialect(prefix) if REGISTRY.is_built_in(prefix) else None
    if dialect is not None and kind not in dialect.ops:
        problem = f"the dialect '{prefix}' has no op '{kind}'"
        _warn_caller("; ".join(filter(None, [problem, did_you_mean(kind, dialect.ops)])))
    return kind


def _warn_caller(message: str) -> None:
    """Warns at the first frame outside the framework. Compiled functions have no frames."""
    from traceback import walk_stack

    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe()))
    inside = takewhile(lambda module: module.startswith("conversion."), modules)
    warn(message, stacklevel=len(list(inside)) + 1)


def op_classes(hint: object) -> tuple[type[Op], ...]:
    """The op classes that an annotation names."""
    return tuple(k for k in alternatives(hint) if isinstance(k, type) and issubclass(k, Op))


class RewritePattern(Pattern, Generic[_Op]):
    """A pattern that needs no type conversion. It matches the class in its subscript."""

    @abstractmethod
    def match_and_rewrite(self, op: _Op, rewriter: Rewriter, /) -> None:
        """Replaces, erases or modifies `op`, or raises `MatchFailure`."""

    def apply(self, op: _Op, rewriter: Rewriter) -> None:
        self.match_and_rewrite(op, rewriter)


class Sweep(Pattern):
    """A rewrite of the whole root at once, for what would cost too much op by op.

    The greedy driver runs it each time that the other patterns have nothing left to do.
    """

    @abstractmethod
    def apply(self, op: Op, rewriter: Rewriter) -> None:
        """Rewrites what is inside `op`. It must make no edit once there is nothing to gain."""


def first_parameter_classes(function: Callable[..., object]) -> tuple[type[Op], ...]:
    """The op classes in the annotation of a function's first parameter."""
    hint = function.__annotations__.get(function.__code__.co_varnames[0])
    kinds = op_classes(eval(hint, function.__globals__) if isinstance(hint, str) else hint)
    if not kinds:
        raise TypeError(f"annotate the first parameter of {function.__name__} with an op class")
    return kinds


def check_parameters(function: Callable[..., None], *names: str) -> None:
    """Refuses a function that cannot be called with one argument for each of the `names`."""
    code = function.__code__
    required = code.co_argcount - len(function.__defaults__ or ())
    if required > len(names) or (code.co_argcount < len(names) and not code.co_flags & _VARARGS):
        raise TypeError(f"{function.__name__} must take ({', '.join(names)})")


def describe_function(pattern: Pattern, function: Callable[..., None], benefit: int) -> None:
    """Gives a pattern the name of a function, and as its root the type of the first parameter."""
    root = first_parameter_classes(function)
    vars(pattern).update(root=root, benefit=benefit, __name__=function.__name__)


def check_not_returned(returned: object) -> None:
    """Refuses a pattern that returns its replacement, which nothing would insert."""
    if isinstance(returned, Op) and returned.parent is None:
        raise TypeError(f"it returned a new '{returned.name}'; pass that to rewriter.replace_op")


class _FunctionPattern(RewritePattern[Op]):
    function: Callable[[Any, Rewriter], object]  # Any: its root

    def match_and_rewrite(self, op: Op, rewriter: Rewriter, /) -> None:
        if (returned := self.function(op, rewriter)) is not None:
            check_not_returned(returned)


def rewrite_pattern(function: Callable[[_Op, Rewriter], None], benefit: int = 1) -> Pattern:
    """Makes a pattern of a function. It matches the class that its first parameter has."""
    pattern = _FunctionPattern(function)
    describe_function(pattern, function, benefit)
    check_parameters(function, "op", "rewriter")
    return pattern


def _not_a_pattern(given: object) -> str:
    name = getattr(given, "__name__", None) or repr(given)
    if isinstance(given, type):
        takes = (
            "with a converter" if getattr(given, "needs_conversion", False) else "without arguments"
        )
        return f"{given!r} is no pattern; call it {takes} first"
    if isinstance(given, FunctionType):
        return f"{name} is no pattern; decorate it with @rewrite_pattern or @conversion_pattern"
    if isinstance(given, Iterable):
        return "add patterns one by one, as in RewritePatternSet(*patterns)"
    return f"{name} is no pattern; call it with a converter first"


class RewritePatternSet:
    """Patterns for a driver. Among equals, the one added first is tried first."""

    def __init__(self, *patterns: Pattern) -> None:
        self._patterns: list[Pattern] = []
        self._by_kind: dict[type[Op], list[Pattern]] = {}
        self.add(*patterns)

    def add(self, *patterns: Pattern) -> None:
        """Adds patterns."""
        for pattern in patterns:
            if not isinstance(pattern, Pattern):
                raise TypeError(_not_a_pattern(pattern))
            if not pattern.root and not isinstance(pattern, Sweep):
                raise TypeError(f"{pattern.name} matches no op; subscript its base with one")
        self._patterns += patterns
        self._by_kind.clear()

    def without(self, *names: str) -> "RewritePatternSet":
        """The patterns that have none of these as their name or among their labels."""
        return RewritePatternSet(*(p for p in self if not {p.name, *p.labels} & set(names)))

    def matching(self, kind: type[Op]) -> list[Pattern]:
        """The patterns for a class of op, highest benefit first."""
        if kind not in self._by_kind:
            found = [pattern for pattern in self._patterns if pattern.matches(kind)]
            self._by_kind[kind] = sorted(found, key=lambda pattern: -pattern.benefit)
        return self._by_kind[kind]

    def __iter__(self) -> Iterator[Pattern]:
        return iter(self._patterns)
