"""Assembly formats: rewritten for the names that the fields have in Python, and checked."""

import re
from collections.abc import Callable, Iterable, Mapping

from conversion.ir.directives import Directive
from conversion.ir.format import Element, Elements, flatten, parse_format
from conversion.tblgen.python.classes import Class, Field
from conversion.tblgen.python.module import Module
from conversion.tblgen.python.names import camel_case, snake_case

STAND_IN = Directive(print, str)
"""Takes a hook's place in a class that is made only to check a format."""

_SEPARATORS = {"oilist": " | ", "sequence": " "}


def elements_of(text: str) -> Elements:
    """The pieces of a format. Raises a TypeError if it is malformed."""
    return parse_format(re.sub(r"custom\s*<\s*(\w+)\s*>", r"custom<\1>", text)).elements


def spell(elements: Iterable[Element]) -> str:
    """The text of a format, on one line."""
    return " ".join(map(_spell, elements))


def _spell(element: Element) -> str:
    kind, text, children, is_anchor = element
    if kind in ("literal", "space"):
        return "`" + text.replace("\n", "\\n") + "`"
    if kind == "string":
        return f'"{text}"'
    if kind == "group":
        then, otherwise = map(_spell, children)
        return f"({then}):({otherwise})?" if otherwise else f"({then})?"
    inner = _SEPARATORS.get(kind, ", ").join(map(_spell, children))
    if kind == "custom":
        inner = f"custom<{text}>({inner})"
    elif kind != "sequence":
        inner = f"${text}" if kind == "variable" else f"{kind}({inner})" if children else kind
    return inner + "^" * is_anchor


def wrapped(kind: str, element: Element, text: str = "") -> Element:
    """A directive around `element`, which takes over its part as an anchor."""
    return Element(kind, text, (element._replace(is_anchor=False),), element.is_anchor)


class Rewriter:
    """Rewrites the format of one class, and gives the class the hooks that it needs.

    `standard` may return what stands for a custom directive that needs no hook.
    """

    def __init__(
        self,
        owner: Class,
        module: Module,
        standard: Callable[[Element, Mapping[str, Field]], Element | None],
    ) -> None:
        self._owner, self._module, self._standard = owner, module, standard
        self._by_key = {field.key: field for field in owner.fields}
        self._by_name = {field.name: field for field in owner.fields}
        self.directives: dict[str, str] = {}
        """The hook for each name that the format has after `custom`."""

    def rewrite(self, elements: Elements) -> Elements:
        """The new format."""
        return tuple([self._element(self._renamed(element)) for element in elements])

    def _renamed(self, element: Element) -> Element:
        if element.kind == "variable":
            if element.text not in self._by_key:
                raise TypeError(f"it names ${element.text}, which is no field")
            return element._replace(text=self._by_key[element.text].name)
        if not element.children:
            return element
        # The sizes of a `VariadicOfVariadic` are no field here, and need no place in a directive.
        is_custom = element.kind == "custom"
        kept = [e for e in element.children if not is_custom or not self._is_hidden(e)]
        return element._replace(children=tuple(map(self._renamed, kept)))

    def _is_hidden(self, argument: Element) -> bool:
        names = [each.text for each in flatten([argument]) if each.kind == "variable"]
        grouped = [f.options.get("key") for f in self._owner.fields if f.kind == "OperandGroups"]
        return any(f'"{name}"' in grouped for name in names)

    def _element(self, element: Element) -> Element:
        kind, text, children, _ = element
        if kind == "custom":
            return self._standard(element, self._by_name) or self._custom(element, text)
        inner = children[0] if kind in ("qualified", "type") and children else element
        field = self._by_name[inner.text] if inner.kind == "variable" else None
        if field and field.has_cpp_syntax:
            variable = inner._replace(is_anchor=element.is_anchor)
            return self._custom(wrapped("custom", variable), f"{self._owner.name}_{field.name}")
        if kind == "type":
            return wrapped("qualified", element) if field and field.is_qualified else element
        if kind in ("group", "sequence", "oilist", "struct"):
            return element._replace(children=tuple(map(self._element, children)))
        return element

    def _custom(self, element: Element, name: str) -> Element:
        # Those of ops and those of parameters are called with different arguments.
        kind = "parameter" if any(f.role == "parameter" for f in self._owner.fields) else "op"
        hook = self._module.directive(f"custom_{snake_case(name)}", f"{kind} {name}")
        attribute = camel_case(name)
        while attribute in self._module.names or self.directives.get(attribute, hook) != hook:
            attribute += "_"  # or it would hide a class from the annotations
        self.directives[attribute] = hook
        return element._replace(text=attribute)
