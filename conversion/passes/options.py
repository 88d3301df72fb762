"""Typed options, as fields of a class and as `name=value` text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from itertools import pairwise
from types import NoneType
from typing import Any, ClassVar, Literal, get_args, get_origin

from conversion.ir.diagnostics import IRError, did_you_mean, enumeration
from conversion.support.generics import Self, TypeVar, dataclass_transform
from conversion.support.records import REQUIRED, Frozen, alternatives

_X = TypeVar("_X")

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_TOKEN = r"""(?s)"[^"]*"|'[^']*'|."""
_BRACKETS = {"{": 1, "(": 1, "[": 1, "}": -1, ")": -1, "]": -1}

_Given = tuple[str, str | None]
"""An option's name, and its text unless the name stood alone."""


class OptionError(IRError):
    """A pass, an option or a pipeline was named or spelled wrongly."""


class _Option:
    def __init__(self, default: object, help: str) -> None:
        self.default, self.help = default, help


def option(*, default: _X, help: str) -> _X:
    """Declares an option. On the command line, its name has dashes for underscores."""
    return _Option(default, help)  # type: ignore[return-value]  # swapped for the default


def option_name(field: str) -> str:
    """What text calls a field. One named for a keyword ends in an underscore, which is dropped."""
    return field.rstrip("_").replace("_", "-")


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(option,))
class Options(Frozen):
    """Fields of type bool, int, float, str, Literal, enum or tuple, any of them optional."""

    option_help: ClassVar[dict[str, str]] = {}

    def __init_subclass__(cls) -> None:
        declared = {name: v for name, v in vars(cls).items() if isinstance(v, _Option)}
        for name, given in declared.items():
            setattr(cls, name, given.default)
        inherited = (getattr(base, "option_help", {}) for base in reversed(cls.__bases__))
        cls.option_help = {name: text for helps in inherited for name, text in helps.items()}
        cls.option_help |= {name: given.help for name, given in declared.items()}
        super().__init_subclass__()

    def __init__(self, **values: object) -> None:
        self.__dict__.update(zip(self.field_defaults, self._bind((), values), strict=True))
        for field, value in values.items():
            is_text = isinstance(value, str) or isinstance(self.field_defaults[field], str)
            hint = self.field_types()[field] if is_text else None
            if get_origin(hint) is Literal and value not in get_args(hint):
                problem = f"option '{option_name(field)}' takes {describe_type(hint)}"
                raise OptionError(f"{problem}, but got {value!r}")

    @classmethod
    def from_strings(cls, given: Mapping[str, str | None] | Iterable[_Given], owner: str) -> Self:
        """Builds the options from their text; None means that a name stood alone.

        A list that is given again grows. Any other option takes the last value.
        """
        pairs = list(given.items() if isinstance(given, Mapping) else given)
        hints = cls.field_types() if pairs else {}
        fields = {option_name(field): field for field in hints}
        values: dict[str, object] = {}
        for name, text in pairs:
            if (field := fields.get(option_name(name))) is None:
                listed = f"its options are: {', '.join(fields) or 'none'}"
                help = did_you_mean(name, fields) or listed
                raise OptionError(f"{owner} has no option '{name}'", help=help)
            try:
                value = _from_text(hints[field], text)
            except (KeyError, ValueError):
                got = "nothing" if text is None else repr(text)
                problem = f"option '{name}' of {owner} takes {describe_type(hints[field])}"
                has_comma_before_option = "=" in got.partition(",")[2]
                help = "put spaces between options, not commas" if has_comma_before_option else ""
                raise OptionError(f"{problem}, but got {got}", help=help) from None
            earlier = values.get(field)
            if isinstance(earlier, tuple) and isinstance(value, tuple):
                value = earlier + value
            values[field] = value
        for field, default in cls.field_defaults.items():
            if default is REQUIRED and field not in values:
                raise OptionError(f"{owner} needs the option '{option_name(field)}'")
        return cls(**values)


def split_options(text: str) -> list[_Given]:
    """Reads `a=1 b c={x y}`."""
    options = (option.partition("=") for option in _split(text, " \t\r\n"))
    return [(name, _unwrapped(value) if equals else None) for name, equals, value in options]


def _outside_brackets(text: str) -> Iterator[re.Match[str]]:
    """The characters and quoted strings that no brackets enclose, and the closing brackets."""
    depth = 0
    for token in re.finditer(_TOKEN, text):
        depth = max(depth + _BRACKETS.get(token[0], 0), 0)
        if not depth:
            yield token


def _split(text: str, separators: str) -> list[str]:
    cuts = [token.start() for token in _outside_brackets(text) if token[0] in separators]
    parts = (text[start + 1 : end].strip() for start, end in pairwise([-1, *cuts, len(text)]))
    return list(filter(None, parts))


def _unwrapped(text: str) -> str:
    """`text` without one pair of quotes or braces, if that is around all of it."""
    first = next(_outside_brackets(text), None)
    is_wrapped = len(text) > 1 and text[0] in "{'\"" and first and first.end() == len(text)
    return text[1:-1] if is_wrapped else text


def changed_fields(options: Options) -> dict[str, object]:
    """The value of each field that is not at its default."""
    defaults = options.field_defaults
    return {field: v for field, v in options.field_values().items() if v != defaults[field]}


def spell_options(options: Options) -> str:
    """The text that `split_options` reads, for the options that are not at their default."""
    changed = changed_fields(options).items()
    return " ".join(f"{option_name(field)}={_braced(spell_value(v), ' ')}" for field, v in changed)


def _braced(text: str, separator: str) -> str:
    return f"{{{text}}}" if separator in text else text


def spell_value(value: object) -> str:
    """An option's value as text."""
    if isinstance(value, tuple):
        return ",".join(_braced(spell_value(item), ",") for item in value)
    if isinstance(value, Enum):
        return option_name(value.name.lower())
    return str(value).lower() if isinstance(value, bool) else str(value)


def _choices(hint: Any) -> dict[str, object]:  # Any: an annotation
    if hint is bool:
        return dict(_BOOLEANS)
    if get_origin(hint) is Literal:
        return {str(choice): choice for choice in get_args(hint)}
    if isinstance(hint, type) and issubclass(hint, Enum):
        return {spell_value(member): member for member in hint}
    return {}


def _required(hint: object) -> Any:  # Any: an annotation
    return next(kind for kind in alternatives(hint) if kind is not NoneType)


def _from_text(hint: object, text: str | None) -> object:
    kind = _required(hint)
    if text is None:
        return _choices(kind)["true"]
    if get_origin(kind) is tuple:
        return tuple(_from_text(get_args(kind)[0], _unwrapped(item)) for item in _split(text, ","))
    choices = _choices(kind)
    return choices[text.lower() if kind is bool else text] if choices else kind(text)


def describe_type(hint: object) -> str:
    """What an option of that type takes, in words."""
    kind = _required(hint)
    if get_origin(kind) is tuple:
        return "a list with commas"
    words = {bool: "true or false", int: "an integer", float: "a number", str: "text"}
    return words.get(kind) or enumeration(_choices(kind), "or")
