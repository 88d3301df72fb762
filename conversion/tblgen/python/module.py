"""The module that is being written: its definitions, and their order in the text."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from conversion.ir.diagnostics import Diagnostic
from conversion.support.graphs import post_order
from conversion.tblgen.python.classes import SYNTAX, VERIFIER, Class
from conversion.tblgen.python.conditions import ATTRIBUTE, TYPE, Condition
from conversion.tblgen.python.names import Namespace, shortened, upper_case
from conversion.tblgen.python.source import (
    INDENT,
    call,
    comment,
    docstring,
    group,
    layout,
    literal,
    prefixed,
)

PREDICATES, DIRECTIVES, CODECS, CONSTRAINTS = "predicates", "directives", "codecs", "constraints"
"""The kinds of constants."""

_identifiers = re.compile(r"(?<![\w.])[A-Za-z]\w*").findall
_LONGEST_COMMENT = 300
_PREFACE = """\
Written by conversion-tblgen, which can write it again. So fill in its hooks from another module:
they stand for what the definition says in C++."""


class Constant(NamedTuple):
    """A name at the top level. It is written only if a class needs it."""

    kind: str
    name: str
    code: str
    cpp: str
    """For a hook, what it stands for."""

    def text(self) -> str:
        """Its definition."""
        assignment = layout(prefixed(f"{self.name} = ", self.code))
        return f"{_cpp_comment(self.cpp)}\n{assignment}" if self.cpp else assignment


class Dialect:
    """One dialect's classes."""

    def __init__(self, name: str, doc: str = "") -> None:
        self.name, self.doc = name, doc
        self.members: dict[str, list[Class]] = {"ops": [], "types": [], "attributes": []}
        self.is_partial = False


class Module:
    """The dialects of one file, and what their classes share."""

    def __init__(self) -> None:
        self.names = Namespace(["PLUGIN"])
        self.dialects: list[Dialect] = []
        self.enums: list[Class] = []
        self.parametric: list[Class] = []
        """Types and attributes, each after those that its fields name, where that is possible."""
        self.ops: list[Class] = []
        self.warnings: list[Diagnostic] = []
        self._constants: dict[tuple[str, str], Constant] = {}

    def constant(self, kind: str, name: str, code: str, cpp: str = "", key: str = "") -> str:
        """The name of a constant, which is defined unless one has the same `key`, or else code."""
        if (kind, key or code) not in self._constants:
            self._constants[kind, key or code] = Constant(kind, self.names.take(name), code, cpp)
        return self._constants[kind, key or code].name

    def predicate(self, name: str, root: str, cpp: str) -> Condition:
        """The hook for a condition in C++ on things of the class `root`."""
        code, key = f"ods.Predicate[{root}]()", root + "".join(cpp.split())
        return Condition(self.constant(PREDICATES, shortened(name), code, cpp, key), is_exact=False)

    def directive(self, name: str, key: str) -> str:
        """The name of the hook for a custom directive."""
        if (DIRECTIVES, key) not in self._constants:
            name = self.names.take(name)
            code = call("ods.Syntax", literal(name))
            self._constants[DIRECTIVES, key] = Constant(DIRECTIVES, name, code, "")
        return self._constants[DIRECTIVES, key].name

    def constraint(
        self, name: str, description: str, condition: Condition, /, **options: str
    ) -> str:
        """The name of a `Constraint`. Without a `name`, it is named after its description."""
        description = " ".join(description.split()) or name or "what its predicate accepts"
        tests = [part.code for part in condition.parts()]
        code = call("ods.constraint", literal(description), *tests, **options)
        return self.constant(CONSTRAINTS, shortened(upper_case(name or _gist(description))), code)

    def used_constants(self) -> list[Constant]:
        """The constants that the classes need, in the order of their definition."""
        by_name = {constant.name: constant for constant in self._constants.values()}

        def named_in(code: Iterable[str]) -> set[str]:
            return by_name.keys() & _identifiers(" ".join(code))

        roots = named_in(code for each in (*self.parametric, *self.ops) for code in each.code())
        used = set(post_order(roots, lambda name: named_in([by_name[name].code])))
        return [constant for name, constant in by_name.items() if name in used]

    def text(self, constants: list[Constant]) -> str:
        """The source, given the `used_constants`."""

        def section(title: str, *kinds: str) -> str:
            texts = [each.text() for kind in kinds for each in constants if each.kind == kind]
            return f"# {title}\n\n" + "\n".join(texts) if texts else ""

        definitions = [
            *_classes("Enums", self.enums),
            section("How those are stored and written", CODECS),
            section("Hooks that several classes may share", DIRECTIVES, PREDICATES),
            *_classes("Types and attributes", self.parametric),
            section("Constraints", CONSTRAINTS),
            *_classes("Ops", self.ops),
            "\n".join(self._registration()),
        ]
        body = "\n\n\n".join(filter(None, definitions))
        return f"{self._docstring()}\n\n{self._imports(constants)}\n\n{body}\n"

    def _docstring(self) -> str:
        names = " and ".join(dialect.name for dialect in self.dialects)
        title = f"The {names} dialect{'s' * (len(self.dialects) > 1)}."
        return docstring(
            "\n\n".join([title, _PREFACE, *(d.doc for d in self.dialects if d.doc)]), ""
        )

    def _imports(self, constants: list[Constant]) -> str:
        code = (code for each in (*self.parametric, *self.ops) for code in each.code())
        needs_ods = any("ods." in each.code for each in constants) or any("ods." in c for c in code)
        lines = ["import enum\n"] if self.enums else []
        lines += ["import conversion as c"] + ["from conversion.tblgen import ods"] * needs_ods
        return "\n".join(lines)

    def _registration(self) -> Iterator[str]:
        names = []
        for dialect in self.dialects:
            lists = {
                role: group("[", [each.name for each in classes], "]")
                for role, classes in dialect.members.items()
                if classes
            }
            code = call(
                "c.Dialect", literal(dialect.name), **lists, partial="True" * dialect.is_partial
            )
            name = self.names.take(upper_case(dialect.name))
            yield layout(prefixed(f"{name} = ", code))
            if dialect.name == "builtin":
                yield "# PLUGIN leaves it out: the parser needs the built-in `builtin.module`."
            else:
                names.append(name)
        yield layout(call("PLUGIN = c.Plugin", dialects=group("[", names, "]")))


def _gist(description: str) -> str:
    """`32-bit signless integer attribute whose value is positive` as `i32 positive`."""
    short = re.sub(r"(\d+)-bit (?:signless (?=i)|(?=f))(i|f)\w+", r"\2\1", description)
    return re.sub(r"\b(?:attribute|type|whose|values?|is|a|with|dialect)\b", "", short)


def _classes(title: str, classes: list[Class]) -> list[str]:
    return [f"# {title}", *(each.text() for each in classes)] if classes else []


def _cpp_comment(cpp: str, indent: str = "") -> str:
    text = " ".join(cpp.split())
    return comment(
        "C++:", text if len(text) <= _LONGEST_COMMENT else text[:_LONGEST_COMMENT] + "...", indent
    )


def add_verifier(owner: Class, *unchecked: str) -> None:
    """Gives a class the hook for its checks in C++, under a comment on each that has a summary."""
    owner.settings[VERIFIER] = f'ods.Verifier["{owner.name}"]()'
    if summaries := list(filter(str.strip, unchecked)):
        owner.comments[VERIFIER] = "\n".join(_cpp_comment(text, INDENT) for text in summaries)


def add_syntax(owner: Class, *arguments: str) -> None:
    """Leaves all the syntax of a class to a hook."""
    owner.settings[SYNTAX] = "ods.Syntax()"
    glue = "`` " if owner.bases[0] in (TYPE, ATTRIBUTE) else ""  # no space after the name
    owner.keywords["format"] = literal(f"{glue}custom<{SYNTAX}>({', '.join(arguments)})")
