"""How types convert, and how values cross between the old types and the new."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, overload

from conversion.ir.attributes import FloatAttr, IntegerAttr
from conversion.ir.base import Attribute, Type
from conversion.ir.builder import Builder
from conversion.ir.constants import Numbers, retype_constant
from conversion.ir.core import Block, Op, Region, Value
from conversion.ir.diagnostics import IRError, describe, pluralize
from conversion.ir.elements import ElementsAttr
from conversion.ir.nesting import map_children
from conversion.ir.types import AnyMemRef, FunctionType
from conversion.legalize.adaptor import Adaptor
from conversion.legalize.progress import PROGRESS
from conversion.rewrite.patterns import MatchFailure
from conversion.support.generics import Generic, TypeVar, mypyc_attr
from conversion.support.records import alternatives

_T = TypeVar("_T", bound=Type)
_Attr = TypeVar("_Attr", bound=Attribute)
_Holder = TypeVar("_Holder", bound=Type | Attribute)
_A_co = TypeVar("_A_co", bound=Adaptor, covariant=True, default=Adaptor)

Converted = Type | Sequence[Type] | None
_Hooks = list[tuple[type, Callable[..., Any]]]  # Any: the `add_` methods check each hook's type


class SignatureConversion:
    """What becomes of each argument of a block. At first, each stays as it is."""

    def __init__(self, original: Iterable[Type]) -> None:
        self.types: list[Sequence[Type]] = [(type_,) for type_ in original]
        self.replacements: dict[int, Sequence[Value]] = {}
        self.added: list[Type] = []

    @staticmethod
    def to(groups: Iterable[Sequence[Type]]) -> SignatureConversion:
        """The conversion that turns each argument into the types of its group."""
        signature = SignatureConversion(())
        signature.types = list(groups)
        return signature

    def remap_input(self, index: int, types: Sequence[Type]) -> None:
        """Turns an argument into any number of arguments; none drops it."""
        self.types[index] = types

    def replace_input(self, index: int, values: Sequence[Value]) -> None:
        """Drops an argument in favour of values that exist already."""
        self.types[index], self.replacements[index] = (), values

    def add_inputs(self, *types: Type) -> None:
        """Appends new arguments."""
        self.added += types

    @property
    def converted_types(self) -> list[Type]:
        """The types of the new arguments."""
        return [type_ for types in self.types for type_ in types] + self.added


@mypyc_attr(allow_interpreted_subclasses=True)
class TypeConverter(Generic[_A_co]):
    """Rules by class of type, the newest first. A type that no rule takes stays as it is.

    A rule returns one type, several or none; it returns None to pass, and raises `MatchFailure`
    to say that the type cannot be converted. Materializations likewise return None to pass, and
    if all do, an `unrealized_conversion_cast` stands in.
    """

    @overload
    def __init__(self: TypeConverter[Adaptor]) -> None: ...
    @overload
    def __init__(self, adaptor: type[_A_co]) -> None: ...
    def __init__(self, adaptor: type[Any] = Adaptor) -> None:  # Any: as the overloads say
        self._adaptor: type[_A_co] = adaptor
        self._rules: list[tuple[type, Callable[[Any], Converted], bool]] = []  # Any: as in _Hooks
        self.sees_values = False
        """Whether any rule was added with `add_value_conversion`."""
        self._attribute_rules: _Hooks = []
        self._source: _Hooks = []
        self._argument: _Hooks = []
        self._target: _Hooks = []
        self._converted: dict[Type, tuple[Type, ...]] = {}
        self._without_rule: set[Type] = set()
        self._nested: dict[Type | Attribute, Any] = {}  # Any: of the class of its key

    @property
    def adaptor(self) -> type[_A_co]:
        """The class of adaptor that patterns with this converter get."""
        return self._adaptor

    def add_conversion(self, kind: type[_T], rule: Callable[[_T], Converted]) -> None:
        """Adds a rule for the types of a class."""
        self._rules.insert(0, (_checked(kind, Type, "add_conversion", rule), rule, False))
        self._forget()

    def add_value_conversion(self, kind: type[_T], rule: Callable[[Value[_T]], Converted]) -> None:
        """Adds a rule that sees the value. It is skipped where there is only a type."""
        self._rules.insert(0, (_checked(kind, Type, "add_value_conversion", rule), rule, True))
        self.sees_values = True

    def add_attribute_conversion(
        self, kind: type[_Attr], rule: Callable[[Type, _Attr], Attribute | None]
    ) -> None:
        """Adds a rule for an attribute inside a type. Memory spaces go through these rules."""
        _add(self._attribute_rules, kind, Attribute, "add_attribute_conversion", rule)
        self._forget()

    def add_source_materialization(
        self, kind: type[_T], build: Callable[[Builder, _T, Sequence[Value]], Value[_T] | None]
    ) -> None:
        """Says how to rebuild a value of the old type, for users that stay unconverted."""
        _add(self._source, kind, Type, "add_source_materialization", build)

    def add_argument_materialization(
        self, kind: type[_T], build: Callable[[Builder, _T, Sequence[Value]], Value[_T] | None]
    ) -> None:
        """A source materialization for block arguments alone, tried before the others."""
        _add(self._argument, kind, Type, "add_argument_materialization", build)

    def add_target_materialization(
        self,
        kind: type[_T],
        build: Callable[[Builder, Value[_T], Sequence[Type]], Sequence[Value] | None],
    ) -> None:
        """Says how to get values of the new types from one that stays unconverted."""
        _add(self._target, kind, Type, "add_target_materialization", build)

    def _forget(self) -> None:
        for cache in self._converted, self._without_rule, self._nested:
            cache.clear()

    def apply_value_rules(self, value: Value) -> tuple[Type, ...]:
        """What the rules say of `value` as the IR is now. `convert` is safe for replaced ones."""
        return self._apply_rules(value.type, value)

    def _apply_rules(self, type_: Type, value: Value | None) -> tuple[Type, ...]:
        for kind, rule, sees_value in self._rules:
            if isinstance(type_, kind) and (value is not None or not sees_value):
                converted = rule(value if sees_value else type_)
                if converted is not None:
                    return _as_types(converted, type_)
        if value is None:
            self._without_rule.add(type_)
        if isinstance(type_, AnyMemRef) and type_.memory_space is not None:
            return (type_.replace(memory_space=self.convert_attribute(type_, type_.memory_space)),)
        return (type_,)

    def convert(self, subject: Type | Value) -> tuple[Type, ...]:
        """The types that a type, or the type of a value, becomes."""
        if isinstance(subject, Value):
            if self.sees_values:
                rules, progress = self.apply_value_rules, PROGRESS.get()
                return rules(subject) if progress is None else progress.ask(rules, subject)
            subject = subject.type
        converted = self._converted.get(subject)
        if converted is None:
            if not isinstance(subject, Type):
                raise TypeError(f"a converter takes a type or a value, but got {describe(subject)}")
            converted = self._converted[subject] = self._apply_rules(subject, None)
        return converted

    def convert_type(self, subject: Type | Value) -> Type:
        """`convert`, for what becomes exactly one type."""
        return _only(self.convert(subject), subject)

    def convert_types(self, subjects: Iterable[Type | Value]) -> list[Type]:
        """All that the subjects become, in one list."""
        return [type_ for subject in subjects for type_ in self.convert(subject)]

    def convert_attribute(self, holder: Type, attribute: Attribute) -> Attribute:
        """What an attribute inside the type `holder` becomes."""
        converted: Attribute | None = _first(self._attribute_rules, attribute, holder, attribute)
        return attribute if converted is None else converted

    def convert_nested(self, holder: _Holder) -> _Holder:
        """A type or attribute of any class, with the types inside it converted, at any depth.

        In a list, a type may become several or none. A constant keeps its value if its type
        changes, but one inside something else, such as a memory space, is left alone.
        """
        if holder not in self._nested:
            self._nested[holder] = self._convert_children(holder)
        converted: _Holder = self._nested[holder]
        return converted

    def _convert_children(self, holder: Type | Attribute) -> Type | Attribute:
        def many(child: Type | Attribute) -> Sequence[Type | Attribute]:
            if isinstance(child, Type):
                types = self.convert(child)
                return (self.convert_nested(child),) if child in self._without_rule else types
            new = self.convert_attribute(holder, child) if isinstance(holder, Type) else child
            is_settled = new is not child or isinstance(new, Numbers)
            return (new if is_settled else self.convert_nested(new),)

        def one(child: Type | Attribute) -> Type | Attribute:
            return _only(many(child), child)

        if isinstance(holder, IntegerAttr | FloatAttr | ElementsAttr):
            type_ = one(holder.type)
            assert isinstance(type_, Type)
            return holder if type_ is holder.type else convert_constant(holder, type_)
        return holder if isinstance(holder, Numbers) else map_children(holder, one, many)

    def convert_signature(self, signature: FunctionType) -> FunctionType:
        """The function type with its inputs and results converted."""
        inputs, results = map(self.convert_types, (signature.inputs, signature.results))
        return FunctionType(tuple(inputs), tuple(results))

    def convert_block_signature(self, block: Block) -> SignatureConversion:
        """What the rules make of a block's arguments."""
        return SignatureConversion.to(map(self.convert, block.arguments))

    def is_legal(self, subject: Type | Value | Op | Block | Region) -> bool:
        """Whether types stay as they are: an op's operands and results, a block's arguments."""
        if isinstance(subject, Op):
            return all(map(self.is_legal, (*subject.operands, *subject.results)))
        if isinstance(subject, Block | Region):
            parts = subject.arguments if isinstance(subject, Block) else subject.blocks
            return all(map(self.is_legal, parts))
        type_ = subject.type if isinstance(subject, Value) else subject
        try:
            return self.convert(subject) == (type_,)
        except MatchFailure:
            return False

    def is_signature_legal(self, signature: FunctionType) -> bool:
        """Whether all inputs and results are legal."""
        return all(map(self.is_legal, (*signature.inputs, *signature.results)))

    def accepts(self, values: Sequence[Value], wanted: Sequence[Type]) -> bool:
        """Whether `values` will do where the rules ask for `wanted`. By default, only if equal."""
        return [value.type for value in values] == list(wanted)

    def materialize_source(
        self, builder: Builder, old: Value, new: Sequence[Value]
    ) -> Value | None:
        """A value of the type of `old`, built from what replaced it."""
        hooks = self._argument + self._source if isinstance(old.owner, Block) else self._source
        built: object = _first(hooks, old.type, builder, old.type, new)
        if built is None or isinstance(built, Value):
            return built
        raise _not_values("source", built, "one value", builder)

    def materialize_target(
        self, builder: Builder, old: Value, wanted: Sequence[Type]
    ) -> Sequence[Value] | None:
        """Values of the `wanted` types, built from `old`."""
        built: object = _first(self._target, old.type, builder, old, wanted)
        if built is None or (isinstance(built, Sequence) and _are_values(built)):
            return built
        raise _not_values("target", built, "a list of values", builder)


def _are_values(items: Sequence[object]) -> bool:
    return all(isinstance(item, Value) for item in items)


def _not_values(kind: str, given: object, wanted: str, builder: Builder) -> IRError:
    problem = f"a {kind} materialization must return {wanted}, but returned {describe(given)}"
    return IRError(problem, builder.origin)


def convert_constant(constant: Attribute, type_: Type) -> Attribute:
    """`retype_constant` for a pattern, which declines where the value would change."""
    try:
        return retype_constant(constant, type_)
    except (TypeError, ValueError) as error:
        raise MatchFailure(str(error)) from None


def _only(converted: Sequence[_Holder], old: Type | Attribute | Value) -> _Holder:
    if len(converted) != 1:
        old = old.type if isinstance(old, Value) else old
        raise MatchFailure(f"{old} converts to {pluralize(len(converted), 'type')}, not to one")
    return converted[0]


def _as_types(converted: object, old: Type) -> tuple[Type, ...]:
    types = tuple(converted) if isinstance(converted, Iterable) else (converted,)
    for type_ in types:
        if not isinstance(type_, Type):
            culprit = describe(converted if isinstance(converted, str) else type_)
            raise TypeError(f"the rule for {old} returned {culprit}, which is not a type")
    return types


def _add(hooks: _Hooks, kind: type, base: type, method: str, hook: Callable[..., object]) -> None:
    hooks.insert(0, (_checked(kind, base, method, hook), hook))


def _checked(kind: Any, base: type, method: str, hook: object) -> Any:  # Any: as given
    """`kind`, once it is known to be a subclass of `base` or a union of such."""
    for each in kind if isinstance(kind, tuple) else alternatives(kind):
        if not isinstance(each, type) or not (issubclass(each, base) or each is object):
            example = f", such as {type(each).__name__}" if isinstance(each, base) else ""
            wanted = f"a class of {base.__name__.lower()}s{example}"
            raise TypeError(f"{method} takes {wanted}, but got {describe(each)}")
    if not callable(hook):
        raise TypeError(f"{method} takes a function after the class, but got {describe(hook)}")
    return kind


def _first(hooks: _Hooks, subject: object, *arguments: object) -> Any:  # Any: as in _Hooks
    for kind, hook in hooks:
        if isinstance(subject, kind) and (answer := hook(*arguments)) is not None:
            return answer
    return None
