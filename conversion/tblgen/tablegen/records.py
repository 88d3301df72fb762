"""The records of `llvm-tblgen --dump-json`.

A field that a record lacks reads as empty, since ODS's classes differ from release to release.
"""

from __future__ import annotations

import json
from typing import Any

from conversion.ir.diagnostics import IRError
from conversion.ir.locations import FileLocation
from conversion.ir.origins import Origin, Source
from conversion.support.generics import TypeVar

_X = TypeVar("_X")

_KINDS = {str: "a string", int: "an integer", list: "a list", dict: "a record or a dag"}


class Records:
    """The records of one file. `definition` is the .td file that they were made from, if known."""

    def __init__(self, dump: Source, definition: Source | None = None) -> None:
        self.start, self.definition = Origin(definition or dump), definition
        try:
            self._raw = json.loads(dump.text)
        except json.JSONDecodeError as error:
            raise IRError(f"this is not JSON: {error.msg}", Origin(dump, error.pos)) from None
        if not isinstance(self._raw, dict) or not isinstance(self._raw.get("!instanceof"), dict):
            help = "make it with llvm-tblgen --dump-json"
            raise IRError("this JSON holds no TableGen records", self.start, help=help)
        self._records: dict[str, Record] = {}

    def instances(self, class_name: str) -> list[Record]:
        """The records that derive from a class."""
        names = self._raw["!instanceof"].get(class_name)
        return [self.named(name) for name in names] if isinstance(names, list) else []

    def named(self, name: object) -> Record:
        """The record called `name`."""
        if isinstance(name, str):
            if found := self._records.get(name):
                return found
            if isinstance(fields := self._raw.get(name), dict):
                found = self._records[name] = Record(self, name, fields)
                return found
        raise IRError(f"the record {name!r} is used, but not defined", self.start)


class Record:
    """One `def`."""

    def __init__(self, records: Records, name: str, fields: dict[str, Any]) -> None:  # Any: JSON
        self._records, self._fields = records, fields
        self.name = name
        self.given_name = "" if fields.get("!anonymous") else name
        self.classes = self.texts("!superclasses")

    def isa(self, class_name: str) -> bool:
        """Whether it derives from a class."""
        return class_name in self.classes

    def has(self, field: str) -> bool:
        """Whether a field is there, and set."""
        return self._fields.get(field) is not None

    def _get(self, field: str, kind: type[_X]) -> _X:
        value = self._fields.get(field)
        if type(value) is kind:
            return value
        if value is None:
            return kind()
        raise self.error(f"needs {_KINDS[kind]} as its field '{field}'")

    def text(self, field: str) -> str:
        """A string or a piece of code."""
        return self._get(field, str)

    def number(self, field: str) -> int:
        """An integer or a bit."""
        return self._get(field, int)

    def texts(self, field: str) -> list[str]:
        """A list of strings."""
        items = self._get(field, list)
        if not {*map(type, items)} <= {str}:
            raise self.error(f"needs strings in its field '{field}'")
        return items

    def record(self, field: str) -> Record | None:
        """The record that a field names."""
        reference = self._get(field, dict)
        return self._resolve(field, reference) if reference else None

    def required(self, field: str) -> Record:
        """The same, for a field that must be set."""
        return self._resolve(field, self._fields.get(field))

    def records(self, field: str) -> list[Record]:
        """A list of records."""
        return [self._resolve(field, reference) for reference in self._get(field, list)]

    def dag(self, field: str) -> list[tuple[Record | str, str]]:
        """The arguments of a dag: each a record or a string, with its name if it has one."""
        arguments = self._get(field, dict).get("args", [])
        found: list[tuple[Record | str, str]] = []
        for argument in arguments if isinstance(arguments, list) else [None]:
            match argument:
                case [value, str() | None as name]:
                    held = value if isinstance(value, str) else self._resolve(field, value)
                    found.append((held, name or ""))
                case _:
                    raise self.error(f"needs a dag as its field '{field}'")
        return found

    def _resolve(self, field: str, reference: object) -> Record:
        if not isinstance(reference, dict) or "def" not in reference:
            raise self.error(f"needs a record in its field '{field}'")
        return self._records.named(reference["def"])

    @property
    def origin(self) -> Origin:
        """The line of its `def`. The dump has no columns, and no folders."""
        places = self._fields.get("!locs")
        file, _, line = str(places[0] if isinstance(places, list) and places else "").rpartition(
            ":"
        )
        if not file or not line.isdecimal():
            return self._records.start
        source = self._records.definition
        if (
            source
            and f"/{source.name}".endswith(f"/{file}")
            and int(line) <= len(source.line_starts)
        ):
            return Origin(source, source.line_starts[int(line) - 1])
        return Origin(stated=FileLocation(file, int(line), 1))

    def error(self, problem: str) -> IRError:
        """An error about this record."""
        return IRError(f"'{self.name}' {problem}", self.origin)
