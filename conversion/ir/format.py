"""Assembly formats: the language of ODS, in which an op, type or attribute states its syntax."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple


class Element(NamedTuple):
    """One piece of a format."""

    kind: str
    """`literal`, `space`, `variable`, `string`, `group`, `sequence`, or a directive's name."""
    text: str = ""
    """The text of a literal, space or string, a variable's field, or a custom directive's name."""
    children: tuple["Element", ...] = ()
    """A directive's arguments, or sequences: a group's two branches, or an oilist's clauses."""
    is_anchor: bool = False


Elements = tuple[Element, ...]

_TOKEN = r'`[^`]*`|"(?:[^"\\]|\\.)*"|\$\w+|custom<\w+>|[a-z-]+|\S'
_WITHOUT_ARGUMENTS = (
    "attr-dict", "attr-dict-with-keyword", "prop-dict",
    "operands", "results", "regions", "successors", "params",
)  # fmt: skip
_ARITIES = {
    "type": 1, "functional-type": 2, "mixed": 2, "mixed-paren": 2,
    "qualified": 1, "ref": 1, "dimensions": 1, "struct": None, "custom": None,
}  # fmt: skip


class Format:
    """An assembly format, which is parsed when it is first needed."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def elements(self) -> Elements:
        """Its pieces. Raises a TypeError that says what is wrong with the text."""
        return _FormatParser(self.text).sequence("")

    def __str__(self) -> str:
        return self.text


parse_format = cache(Format)


class _FormatParser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[str] = ["", *reversed(re.findall(_TOKEN, text))]

    def error(self, problem: str) -> TypeError:
        return TypeError(f"bad assembly format {self.text!r}: {problem}")

    def accept(self, token: str) -> bool:
        if found := self.tokens[-1] == token:
            self.tokens.pop()
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            found = f"'{self.tokens[-1]}'" if self.tokens[-1] else "the end"
            raise self.error(f"expected '{token}', but found {found}")

    def sequence(self, *ends: str, in_group: bool = False) -> Elements:
        """Reads up to one of `ends`, which is left."""
        elements = []
        while self.tokens[-1] not in ends:
            element = self.element()
            is_anchor = in_group and self.accept("^")
            elements.append(element._replace(is_anchor=True) if is_anchor else element)
        return tuple(elements)

    def element(self) -> Element:
        token = self.tokens.pop()
        if len(token) > 1 and token[0] == "`":
            text = token[1:-1].replace("\\n", "\n")
            return Element("literal" if text.strip() else "space", text)
        if len(token) > 1 and token[0] == "$":
            return Element("variable", token[1:])
        if len(token) > 1 and token[0] == '"':
            return Element("string", token[1:-1])
        if token in _WITHOUT_ARGUMENTS:
            return Element(token)
        if token == "(":
            return self.group()
        if token == "oilist":
            return self.oilist()
        kind, _, name = token.removesuffix(">").partition("<")
        if kind not in _ARITIES or token == "custom":
            raise self.error(f"unexpected '{token}'" if token else "a parenthesis is not closed")
        self.expect("(")
        arguments = []
        while not self.accept(")"):
            arguments.append(self.element())
            self.accept(",")
        if _ARITIES[kind] not in (None, len(arguments)):
            raise self.error(f"'{kind}' takes {_ARITIES[kind]} argument(s)")
        return Element(kind, name, tuple(arguments))

    def group(self) -> Element:
        then = self.sequence(")", in_group=True)
        otherwise: Elements = ()
        self.expect(")")
        if self.accept(":"):
            self.expect("(")
            otherwise = self.sequence(")", in_group=True)
            self.expect(")")
        self.expect("?")
        anchors = [element for element in (*then, *otherwise) if element.is_anchor]
        if len(anchors) != 1 or anchors[0].kind in ("literal", "space"):
            raise self.error("an optional group needs a variable marked with ^, and only one")
        if not without_spaces(then):
            raise self.error("an optional group needs something to open it")
        return Element(
            "group", "", (Element("sequence", "", then), Element("sequence", "", otherwise))
        )

    def oilist(self) -> Element:
        self.expect("(")
        clauses = [self.sequence("|", ")")]
        while self.accept("|"):
            clauses.append(self.sequence("|", ")"))
        self.expect(")")
        if not all(clause and clause[0].kind == "literal" for clause in clauses):
            raise self.error("each clause of an oilist opens with a literal")
        return Element("oilist", "", tuple(Element("sequence", "", clause) for clause in clauses))


def without_spaces(elements: Iterable[Element]) -> Elements:
    """The elements that matter when reading."""
    return tuple([element for element in elements if element.kind != "space"])


def branches(group: Element) -> tuple[Element, Elements, Elements]:
    """A group's anchor, what is written where that is present, and what where it is absent."""
    present, absent = (branch.children for branch in group.children)
    if any(element.is_anchor for element in absent):
        present, absent = absent, present
    return next(element for element in present if element.is_anchor), present, absent


def flatten(elements: Iterable[Element], *, skip: tuple[str, ...] = ()) -> Iterator[Element]:
    """Every element, nested ones included, but for those of the kinds to `skip`."""
    for element in elements:
        if element.kind not in skip:
            yield element
            if element.children:
                yield from flatten(element.children, skip=skip)


def variables(elements: Iterable[Element]) -> list[str]:
    """The fields that the elements read and write. Those inside `ref` are only looked at."""
    return [each.text for each in flatten(elements, skip=("ref",)) if each.kind == "variable"]


class Spacing:
    """MLIR's rules for the spaces between the elements of a format, which are told in order."""

    def __init__(self) -> None:
        self._wants_space = True
        self._after_punctuation = False

    def literal(self, text: str) -> str:
        """The literal, after a space if it gets one."""
        hugging = ">)}]," if self._after_punctuation else "<>(){}[],"
        space = " " if self._wants_space and (len(text) > 1 or text not in hugging) else ""
        self._wants_space = text not in ("<", "(", "{", "[")
        self._after_punctuation = not text[0].isalpha() and text[0] != "_"
        return space + text

    def space(self, text: str) -> str:
        """A space that the format spells out, or an empty one, which suppresses the next."""
        self._wants_space, self._after_punctuation = False, not text
        return text

    def parameter_space(self, text: str) -> str:
        """The same in a type or an attribute, where it is the only space after punctuation."""
        self._wants_space, self._after_punctuation = False, self._after_punctuation or not text
        return text

    def before_variable(self) -> str:
        """The space before a variable or a directive, if it gets one."""
        space = " " if self._wants_space or not self._after_punctuation else ""
        self._wants_space, self._after_punctuation = True, False
        return space

    def dictionary(self) -> None:
        """Passes a dictionary, which writes its own space."""
        self._after_punctuation = False
