"""Typed options, as fields of a class and as `name=value` text."""

import re
from collections.abc import Mapping
from enum import Enum
from types import NoneType
from typing import Any, ClassVar, Literal, get_args, get_origin

from conversion.ir.diagnostics import IRError, did_you_mean
from conversion.support.generics import Self, TypeVar, dataclass_transform
from conversion.support.records import REQUIRED, Frozen, alternatives

_X = TypeVar("_X")

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


class OptionError(IRError):
    """A pass, an option or a pipeline was named or spelled wrongly."""


class _Option:
    def __init__(self, default: object, help: str) -> None:
        self.default, self.help = default, help


def option(*, default: _X, help: str) -> _X:
    """Declares an option. On the command line, its name has dashes for underscores."""
    return _Option(default, help)  # type: ignore[return-value]  # swapped for the default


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

    @classmethod
    def from_strings(cls, given: Mapping[str, str | None], owner: str) -> Self:
        """Builds the options from their text; None means that a name stood alone."""
        hints = cls.field_types() if given else {}
        values = {}
        for name, text in given.items():
            field = name.replace("-", "_")
            if field not in hints:
                known = [known.replace("_", "-") for known in hints]
                help = did_you_mean(name, known) or f"its options are: {', '.join(known) or 'none'}"
                raise OptionError(f"{owner} has no option '{name}'", help=help)
            try:
                values[field] = _from_text(hints[field], text)
            except (KeyError, ValueError):
                got = "nothing" if text is None else repr(text)
                problem = f"option '{name}' of {owner} takes {describe_type(hints[field])}"
                raise OptionError(f"{problem}, but got {got}") from None
        for field, default in cls.field_defaults.items():
            if default is REQUIRED and field not in values:
                raise OptionError(f"{owner} needs the option '{field.replace('_', '-')}'")
        return cls(**values)


def split_options(text: str) -> dict[str, str | None]:
    """Reads `a=1 b c={x y}`."""
    found = re.finditer(r"""([^\s=]*)(=(?:\{([^}]*)\}|"([^"]*)"|'([^']*)'|(\S*)))?""", text)
    return {m[1]: next((v for v in m.groups()[2:] if v is not None), None) for m in found if m[0]}


def _choices(hint: Any) -> dict[str, object]:  # Any: an annotation
    if hint is bool:
        return dict(_BOOLEANS)
    if get_origin(hint) is Literal:
        return {str(choice): choice for choice in get_args(hint)}
    if isinstance(hint, type) and issubclass(hint, Enum):
        return {m.name.lower().replace("_", "-"): m for m in hint}
    return {}


def _required(hint: object) -> Any:  # Any: an annotation
    return next(kind for kind in alternatives(hint) if kind is not NoneType)


def _from_text(hint: object, text: str | None) -> object:
    kind = _required(hint)
    if text is None:
        return _choices(kind)["true"]
    if get_origin(kind) is tuple:
        return tuple(_from_text(get_args(kind)[0], item) for item in text.split(",") if item)
    choices = _choices(kind)
    return choices[text.lower() if kind is bool else text] if choices else kind(text)


def describe_type(hint: object) -> str:
    """What an option of that type takes, in words."""
    kind = _required(hint)
    if get_origin(kind) is tuple:
        return "a list with commas"
    words = {bool: "true or false", int: "an integer", float: "a number", str: "text"}
    return words.get(kind) or " or ".join(_choices(kind))
