"""The names of values and blocks, while they are being read."""

import re
from collections.abc import Sequence

from conversion.ir.base import Type
from conversion.ir.core import Block, Value
from conversion.ir.diagnostics import ParseError
from conversion.text.scanner import Scanner


class ValueScope:
    """The values of one isolated op. A use may come before its definition."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.values: dict[str, Value] = {}
        self.awaited: dict[str, tuple[Value, int]] = {}
        """For each name that was used but not yet defined, its stand-in and the user's start."""
        self._nowhere = Block()

    def error(self, message: str, name: str, start: int) -> ParseError:
        """An error at the first `name` from `start` on."""
        found = re.compile(rf"{re.escape(name)}(?![\w$.-])").search(self.scanner.text, start)
        return self.scanner.error(message, found.start() if found else start)

    def resolve(self, name: str, type_: Type, start: int) -> Value:
        """The value called `name`, which the op at `start` uses as a `type_`."""
        value = self.values.get(name)
        if value is None:
            name = name.removesuffix("#0")
            stand_in = Value(type_, self._nowhere, 0), start
            value = self.values.get(name) or self.awaited.setdefault(name, stand_in)[0]
        if value.type is not type_:
            raise self._mismatch(name, type_, value.type, start)
        return value

    def _mismatch(self, name: str, used_as: Type, actual: Type, start: int) -> ParseError:
        problem = f"use of value '{name}' expects different type than prior uses"
        return self.error(f"{problem}: '{used_as}' vs '{actual}'", name, start)

    def define(self, names: Sequence[str], values: Sequence[Value], start: int) -> None:
        """Gives each value its name."""
        for name, value in zip(names, values, strict=False):
            if self.values.setdefault(name, value) is not value:
                raise self.error(f"redefinition of SSA value '{name}'", name, start)
            if name in self.awaited:
                stand_in, used_at = self.awaited.pop(name)
                if stand_in.type is not value.type:
                    raise self._mismatch(name, stand_in.type, value.type, used_at)
                for user in list(stand_in.users):
                    operands = tuple(value if v is stand_in else v for v in user.operands)
                    user.assign_operands(operands)

    def forget_since(self, size: int) -> None:
        """Ends a region: drops the names defined since there were `size` of them."""
        for _ in range(len(self.values) - size):
            self.values.popitem()

    def close(self) -> None:
        """Checks that every name that was used is defined."""
        for name, (_, start) in self.awaited.items():
            raise self.error(f"use of undeclared SSA value name '{name}'", name, start)


class BlockScope:
    """The blocks of one region."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.blocks: dict[str, Block] = {}
        self.awaited: dict[str, int] = {}

    def refer(self, name: str, start: int) -> Block:
        """The block called `name`, which may be defined later."""
        if name not in self.blocks:
            self.blocks[name], self.awaited[name] = Block(), start
        return self.blocks[name]

    def define(self, name: str, start: int) -> Block:
        """The block whose label was just read."""
        block = self.refer(name, start)
        if self.awaited.pop(name, None) is None:
            raise self.scanner.error(f"redefinition of block '{name}'", start)
        return block

    def close(self) -> None:
        """Checks that every block that was named is defined."""
        for name, start in self.awaited.items():
            raise self.scanner.error(f"reference to an undefined block '{name}'", start)
