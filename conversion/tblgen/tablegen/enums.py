"""Enums: a Python class for each, and the codec that stores it as ODS does."""

from conversion.ir.types import IntegerType
from conversion.tblgen.python.classes import Class
from conversion.tblgen.python.conditions import type_code
from conversion.tblgen.python.module import CODECS
from conversion.tblgen.python.names import Namespace, camel_case, upper_case
from conversion.tblgen.python.source import call, group, literal, paragraphs
from conversion.tblgen.tablegen import cpp
from conversion.tblgen.tablegen.records import Record
from conversion.tblgen.tablegen.scope import Scope, cpp_enum

_AUTOMATIC = -1
"""The value of a case that gets the next number."""


class Enum:
    """One enum, whose class is added to the module."""

    def __init__(self, record: Record, scope: Scope) -> None:
        module = scope.module
        self.name = module.names.take(camel_case(record.text("className")))
        self.is_flag = record.has("validBits")
        self.quotes_lists = self.is_flag and bool(record.number("printBitEnumQuoted"))
        self._members: dict[str, str] = {}
        self._zero = f"{self.name}(0)" if self.is_flag else None
        python = Class(self.name, "enum.Flag" if self.is_flag else "enum.IntEnum")
        python.doc = paragraphs(record.text("summary"))
        module.enums.append(python)

        value_type = record.record("valueType")
        width = record.number("bitwidth") or (value_type and value_type.number("bitwidth")) or 32
        names, keywords, value = Namespace(), [], -1
        for case in record.records("enumerants"):
            given = case.number("value")
            value = value + 1 if given == _AUTOMATIC and not self.is_flag else given
            member = names.take(upper_case(case.text("symbol")))
            python.settings[member] = f"0x{value % (1 << width):X}" if self.is_flag else str(value)
            self._members[case.text("symbol")] = f"{self.name}.{member}"
            if not value:
                self._zero = f"{self.name}.{member}"
            if case.text("str") != member.lower():
                keywords.append(f'"{member}": {literal(case.text("str"))}')

        separator = record.text("separator")
        code = call(
            "c.BitEnumCodec" if self.is_flag else "c.EnumCodec",
            self.name,
            *([] if width == 32 else [type_code(IntegerType(width))]),
            keywords=group("{", keywords, "}") if keywords else "",
            separator="" if separator in ("", "|") else literal(separator),
        )
        self.is_codec_implied = len(code.items) == 1
        self.codec = module.constant(CODECS, f"{upper_case(self.name)}_CODEC", code)

    def constant(self, code: str) -> str | None:
        """The Python for `Enum::Case`, or for several with bars between them."""
        if cpp.is_empty_value(code):
            return self._zero
        cases = [self._members.get(cpp.last_name(piece)) for piece in code.split("|")]
        is_known = all(cases) and (self.is_flag or len(cases) == 1)
        return " | ".join(filter(None, cases)) if is_known else None


class Enums:
    """The enums of the dialects' namespaces, and those of others once they are used."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._enums: dict[str, Enum] = {}
        for name, record in sorted(scope.enums.items()):
            if any(name.startswith(f"{namespace}::") for namespace in scope.namespaces):
                self.of(record)

    def of(self, record: Record) -> Enum:
        """The enum that a record defines."""
        name = cpp_enum(record)
        if name not in self._enums:
            self._enums[name] = Enum(record, self._scope)
        return self._enums[name]
