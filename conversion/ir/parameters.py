"""The fields of a dialect's type or attribute, gathered from its class."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any, get_args, get_origin

from conversion.ir.base import Parameter, Parametric
from conversion.ir.codecs import Codec, codec_for
from conversion.ir.directives import own_directive
from conversion.ir.format import Element, Elements, flatten, parse_format, variables, without_spaces
from conversion.support.graphs import post_order
from conversion.support.records import REQUIRED


class DeclaredParameter:
    """One field."""

    def __init__(self, owner: type[Parametric], name: str) -> None:
        self._owner, self._spec = owner, owner.parameter_specs.get(name, Parameter())
        self.name = name
        self.key = self._spec.key or name
        self.is_self_type = self._spec.is_self_type
        self.default = owner.field_defaults[name]
        self.is_optional = self.default is not REQUIRED

    @cached_property
    def codec(self) -> Codec[Any]:  # Any: as hinted
        """How it is written. This waits for first use: the annotation may name later classes."""
        return (self._spec.codec or codec_for(self._owner.field_types()[self.name])).in_parameter()


class Parameters:
    """All the fields of a class, and its format."""

    def __init__(self, kind: type[Parametric]) -> None:
        self.fields = {name: DeclaredParameter(kind, name) for name in kind.field_defaults}
        self.self_type = next((each for each in self.fields.values() if each.is_self_type), None)
        self.listed = [each for each in self.fields.values() if not each.is_self_type]
        """The fields that `params` stands for."""
        self.has_hooks = kind.print_parameters is not Parametric.print_parameters
        self.has_own_format = kind.assembly_format is not None
        self.elements: Elements = (kind.assembly_format or parse_format(self._default())).elements
        self.writes_self_type = self.self_type not in (None, *self.named_by(self.elements))
        """Whether a self type follows the attribute, as it does unless the format names it."""
        customs = (each for each in flatten(self.elements) if each.kind == "custom")
        self._directives = list(filter(None, (own_directive(kind, each) for each in customs)))
        self._kind = kind

    @property
    def is_readable(self) -> bool:
        """Whether each directive that reading needs is defined."""
        return all(directive.is_defined for part in self._parts for directive in part._directives)

    @cached_property
    def _parts(self) -> list["Parameters"]:
        """These, and those of the classes inside that have no brackets by which to skip them."""
        return post_order([self], lambda part: filter(Parameters._is_bare, part._inner()))

    def _inner(self) -> Iterator["Parameters"]:
        for hint in post_order(self._kind.field_types().values(), get_args):
            if get_origin(hint) is None and getattr(hint, "prints_stripped", False):
                yield parameters_of(hint)

    def _is_bare(self) -> bool:
        """A format that is all one directive is taken to have brackets."""
        pieces = [e for e in without_spaces(flatten(self.elements, skip=("custom",))) if e.text]
        return bool(pieces) and pieces[0].text != "<"

    @cached_property
    def encoded(self) -> list[DeclaredParameter]:
        """The fields that their codecs write, rather than a hook or a list of dimensions."""
        others = [each for each in flatten(self.elements) if each.kind in ("custom", "dimensions")]
        skipped = self.listed if self.has_hooks else self.named_by(others)
        return [field for field in self.listed if field not in skipped]

    def _default(self) -> str:
        if any(field.default is None for field in self.listed):
            return "`<` params `>`"
        fields = " `,` ".join(f"${field.name}" for field in self.listed)
        return fields and f"`<` {fields} `>`"

    def named_by(self, elements: Sequence[Element]) -> list[DeclaredParameter]:
        """The fields that a part of the format reads and writes."""
        named = [self.fields[name] for name in variables(elements) if name in self.fields]
        return named + self.listed * sum(each.kind == "params" for each in flatten(elements))

    def members(self, element: Element) -> Elements:
        """The entries of `params`, or of a `struct(...)`."""
        if element.kind == "params":
            return tuple(Element("variable", field.name) for field in self.listed)
        if element.kind == "struct":
            return tuple(member for child in element.children for member in self.members(child))
        return (element,)


parameters_of: Callable[..., Parameters] = cache(Parameters)
