"""Immutable classes whose constructor follows from their annotations.

This is what `dataclasses` does, without its import time and its code generation for each class.
"""

import sys
from _thread import allocate_lock
from collections.abc import Hashable, Mapping
from types import UnionType
from typing import TYPE_CHECKING, ClassVar, Union, get_args, get_origin
from weakref import WeakValueDictionary

from conversion.support.generics import Self, dataclass_transform

REQUIRED = object()


def own_annotations(cls: type) -> dict[str, object]:
    """The evaluated annotations that `cls` itself declares, without its class variables."""
    scope = getattr(sys.modules.get(cls.__module__), "__dict__", {})
    return {
        name: eval(hint, scope, {cls.__name__: cls}) if isinstance(hint, str) else hint
        for name, hint in cls.__annotations__.items()
        if not _is_class_variable(hint)
    }


def alternatives(hint: object) -> tuple[object, ...]:
    """The members of a union, or the one type that `hint` is."""
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def _is_class_variable(hint: object) -> bool:
    return hint.startswith("ClassVar") if isinstance(hint, str) else get_origin(hint) is ClassVar


class Frozen:
    """Collects annotated fields, inherited ones first, and forbids assigning to them."""

    field_defaults: ClassVar[dict[str, object]] = {}
    _trailing_defaults: ClassVar[dict[int, tuple[object, ...]]] = {0: ()}
    """For each number of positional arguments that is enough, the values of the other fields."""

    def __init_subclass__(cls) -> None:
        fields: dict[str, object] = {}
        for base in reversed(cls.__bases__):
            fields |= getattr(base, "field_defaults", {})
        for name, hint in cls.__annotations__.items():
            if not _is_class_variable(hint):
                fields[name] = vars(cls).get(name, REQUIRED)
        cls.field_defaults = fields
        values = tuple(fields.values())
        counts = (n for n in range(len(values) + 1) if REQUIRED not in values[n:])
        cls._trailing_defaults = {given: values[given:] for given in counts}

    @classmethod
    def field_types(cls) -> dict[str, object]:
        """The annotation of each field."""
        hints: dict[str, object] = {}
        for base in reversed(cls.__mro__[:-1]):
            hints |= own_annotations(base)
        return {name: hints[name] for name in cls.field_defaults}

    @classmethod
    def _bind(cls, args: tuple[object, ...], named: Mapping[str, object]) -> tuple[object, ...]:
        if not named and (defaults := cls._trailing_defaults.get(len(args))) is not None:
            return args + defaults
        rest = list(cls.field_defaults.items())[len(args) :]
        if len(args) > len(cls.field_defaults) or named.keys() - {name for name, _ in rest}:
            raise TypeError(f"{cls.__name__} takes ({', '.join(cls.field_defaults)})")
        values = [named.get(name, default) for name, default in rest]
        if REQUIRED in values:
            raise TypeError(f"{cls.__name__} needs '{rest[values.index(REQUIRED)][0]}'")
        return (*args, *values)

    def field_values(self) -> dict[str, object]:
        """The value of each field."""
        return {name: getattr(self, name) for name in self.field_defaults}

    def replace(self, **changes: object) -> Self:
        """A copy with other values for some fields."""
        return type(self)(**self.field_values() | changes)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.field_values().items())
        return f"{type(self).__name__}({fields})"

    if not TYPE_CHECKING:  # a checker would let any attribute be assigned

        def __setattr__(self, name, value):
            raise AttributeError(f"{type(self).__name__} is immutable")


@dataclass_transform(frozen_default=True, eq_default=False)
class Record(Frozen):
    """A plain immutable record."""

    def __init__(self, *args: object, **named: object) -> None:
        self.__dict__.update(zip(self.field_defaults, self._bind(args, named), strict=True))


_creating = allocate_lock()


def _hashable(field: object) -> object:
    """A list stands for the tuple."""
    if isinstance(field, list | tuple):
        return tuple(map(_hashable, field))
    if not isinstance(field, Hashable):
        raise TypeError(f"a type or an attribute cannot hold a {type(field).__name__}; use a tuple")
    return field


class Interned(Frozen):
    """Equal fields give the same object, so `is` compares and hashing costs nothing."""

    _instances: ClassVar["WeakValueDictionary[object, Interned]"]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._instances = WeakValueDictionary()

    def _intern(self, key: object) -> "Interned":
        with _creating:
            return self._instances.setdefault(key, self)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), tuple(self.field_values().values())

    if not TYPE_CHECKING:  # checkers see the constructor that the fields imply

        def __new__(cls, *args, **named):
            if named or len(args) != len(cls.field_defaults):
                args = cls._bind(args, named)
            try:
                reference = cls._instances.data.get(args)
            except TypeError:
                return cls(*map(_hashable, args))
            if reference and (known := reference()) is not None:
                return known
            new = object.__new__(cls)
            new.__dict__.update(zip(cls.field_defaults, args, strict=False))
            return new._intern(args)
