"""What the C++ names in a definition stand for: dialects' types and attributes, and enums."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from conversion.tblgen.python.classes import Class
from conversion.tblgen.python.conditions import ATTRIBUTE, TYPE
from conversion.tblgen.python.module import Dialect, Module
from conversion.tblgen.python.names import camel_case
from conversion.tblgen.tablegen import cpp
from conversion.tblgen.tablegen.records import Record, Records

_X = TypeVar("_X")


def dialect_name(record: Record) -> str:
    """The name of the dialect of an op, a type or an attribute."""
    return record.required("opDialect" if record.isa("Op") else "dialect").text("name")


def cpp_class(definition: Record) -> str:
    """The full name of the class of a `TypeDef` or an `AttrDef`."""
    namespace = definition.required("dialect").text("cppNamespace")
    return cpp.qualified(f"{namespace}::{definition.text('cppClassName')}")


def cpp_enum(enum: Record) -> str:
    """The full name of an enum."""
    return cpp.qualified(f"{enum.text('cppNamespace')}::{enum.text('className')}")


class Definition:
    """A `TypeDef` or an `AttrDef`. It has a `python` class if its dialect is being imported."""

    def __init__(self, record: Record, dialect: str, python: Class | None) -> None:
        self.record, self.python = record, python
        self.is_type = record.isa("TypeDef")
        self.name = f"{dialect}.{record.text('mnemonic')}"
        self.full_name = ("!" if self.is_type else "#") + self.name
        self.namespace = record.required("dialect").text("cppNamespace")
        self.parameters = record.dag("parameters")
        self.has_syntax = record.has("assemblyFormat") or bool(self.parameters)
        self.is_plain = False
        """Whether its class is written, and needs no hook to be read."""


class Scope:
    """The dialects that are being imported, by their names in the records, and what they see."""

    def __init__(
        self, files: Sequence[Records], dialects: dict[str, Dialect], module: Module
    ) -> None:
        self.dialects, self.module = dialects, module
        self.namespaces: dict[str, Dialect] = {}
        self.definitions: dict[str, Definition] = {}
        self.enums: dict[str, Record] = {}
        self.interfaces: dict[str, Record] = {}
        for file in files:
            for record in file.instances("Dialect"):
                if dialect := dialects.get(record.text("name")):
                    self.namespaces[cpp.qualified(record.text("cppNamespace"))] = dialect
            for record in file.instances("AttrOrTypeDef"):
                self._define(record)
            for record in file.instances("EnumInfo") or file.instances("EnumAttrInfo"):
                self.enums.setdefault(cpp_enum(record), record)
            for record in (*file.instances("TypeInterface"), *file.instances("AttrInterface")):
                name = f"{record.text('cppNamespace')}::{record.text('cppInterfaceName')}"
                self.interfaces[cpp.qualified(name)] = record
        own = (each.python for each in self.definitions.values() if each.is_type)
        self.dialect_types = frozenset([TYPE, *(python.name for python in own if python)])
        """The classes that a type may have if it is not builtin."""

    def _define(self, record: Record) -> None:
        name, key = dialect_name(record), cpp_class(record)
        if name == "builtin" or not record.text("mnemonic") or key in self.definitions:
            return
        python = None
        if dialect := self.dialects.get(name):
            class_name = self.module.names.take(camel_case(record.text("cppClassName")))
            python = Class(class_name, TYPE if record.isa("TypeDef") else ATTRIBUTE)
        self.definitions[key] = Definition(record, dialect.name if dialect else name, python)

    def find(self, table: Mapping[str, _X], name: str, namespace: str = "") -> _X | None:
        """What a name means in a namespace, or else in those of the dialects."""
        for scope in [namespace] if namespace else self.namespaces:
            for key in cpp.candidates(name, scope):
                if key in table:
                    return table[key]
        return None

    def definition(self, name: str, namespace: str = "") -> Definition | None:
        """The type or attribute with a C++ name."""
        return self.find(self.definitions, name, namespace)

    def note_undeclared(self, name: str) -> None:
        """A class that is only defined in C++ makes its dialect partial."""
        namespace, _, last = cpp.qualified(name).rpartition("::")
        if dialect := self.find(self.namespaces, namespace or last):
            dialect.is_partial = True
