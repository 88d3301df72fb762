"""The resource blobs of a file that is being read. They follow the attributes that use them."""

import re

from conversion.ir.diagnostics import ParseError, pluralize
from conversion.ir.elements import DenseResourceAttr, Resource, storage_bits
from conversion.ir.types import ShapedType
from conversion.text.scanner import Scanner

SECTION = "dialect_resources", "builtin"
"""Where in `{-# ... #-}` the blobs are."""
_HEADER = len('"0x') + 8
"""A blob opens with its alignment, in four bytes."""


class Blobs:
    """Checks each blob's size against the types that it is used as, without reading its digits."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._resources: dict[str, Resource] = {}
        self._first_uses: dict[DenseResourceAttr, int] = {}
        self._kept: list[Resource] = []

    def _resource(self, name: str) -> Resource:
        return self._resources.get(name) or self._resources.setdefault(name, Resource(name))

    def use(self, name: str, type_: ShapedType, start: int) -> DenseResourceAttr:
        """The attribute that reads the blob `name` as a `type_`."""
        attribute = DenseResourceAttr(type_, self._resource(name))
        self._first_uses.setdefault(attribute, start)
        return attribute

    def keep(self, name: str) -> None:
        """Notes a blob that only text names, which is written although no attribute holds it."""
        self._kept.append(self._resource(name))

    def kept(self) -> dict[tuple[str, str, str], str]:
        """The entries of `FileInfo.resources` for those blobs."""
        return {(*SECTION, blob.name): blob.data for blob in self._kept if blob.data is not None}

    def define(self, name: str, data: str, start: int) -> None:
        """Gives a blob its text, quotes included."""
        if len(data) % 2 or not re.match('"0x[0-9a-fA-F]{8}', data):
            help = 'expected "0x", four bytes of alignment, and two hexadecimal digits a byte'
            raise self._scanner.error(f"the resource '{name}' is no blob", start, help)
        self._resource(name).data = data

    def check_sizes(self) -> None:
        """Raises at the first use of a blob that has too few or too many bytes."""
        for attribute, start in self._first_uses.items():
            type_, resource = attribute.type, attribute.resource
            bits = storage_bits(type_.element)
            if resource.data is None or bits is None:
                continue
            held = (len(resource.data) - _HEADER - len('"')) // 2
            needed = (type_.count or 0) * ((bits + 7) // 8)
            if held != needed:
                problem = f"holds {pluralize(held, 'byte')}, but {type_} takes {needed}"
                message = f"the resource '{resource.name}' {problem}"
                raise ParseError(message, self._scanner.origin(start))
