"""Edits IR on its way from or to the text of one release."""

from collections.abc import Callable, Mapping, Sequence

from conversion.ir.base import Attribute, Type
from conversion.ir.builder import Builder
from conversion.ir.core import Block, Op, Region, Value
from conversion.ir.declaration import SEGMENTS
from conversion.ir.diagnostics import IRError
from conversion.ir.file_info import FileInfo
from conversion.registry import REGISTRY
from conversion.support.generics import TypeVar

_Op = TypeVar("_Op", bound=Op)

IMPLIED = object()
"""In `FileInfo.spelled_as`, marks an op that older text has no word for."""


class ReleaseError(IRError):
    """The IR cannot be written for the release that was asked for."""


def class_named(name: str) -> type[Op]:
    """The class of one of today's ops."""
    kind = REGISTRY.op(name)
    assert kind is not None, name
    return kind


class Editor(Builder):
    """Changes ops that nobody else holds yet, so it keeps no journal. It inserts before the op.

    `release` is the one being written for, and `is_generic` says in which form.
    `input_may_be_release` says that nothing in the input rules out that it is of that release too.
    """

    def __init__(
        self,
        file: FileInfo,
        release: int,
        is_generic: bool = False,
        input_may_be_release: bool = False,
    ) -> None:
        super().__init__()
        self.file, self.release, self.is_generic = file, release, is_generic
        self.input_may_be_release = input_may_be_release
        self._inserted: list[Op] = []

    def visit(self, block: Block, edit: Callable[[Op], None]) -> None:
        """Calls `edit` on each op, parents first, and on the ops that it inserts."""
        pending = list(reversed(block))
        while pending:
            op = pending.pop()
            if op.parent is None:
                continue
            self.before(op).origin = op.origin
            edit(op)
            for region in reversed(op.regions) if op.parent is not None else ():
                pending += [inner for each in reversed(region.blocks) for inner in reversed(each)]
            pending += reversed(self._inserted)
            self._inserted.clear()

    def insert(self, op: _Op) -> _Op:
        self._inserted.append(op)
        return super().insert(op)

    def implied(self, op: Op) -> Value:
        """Inserts an op that is not written out if nothing uses it by then; returns its result."""
        op.origin = self.origin.noting(None)
        self.file.spelled_as[op.origin] = IMPLIED
        return self.insert(op).results[0]

    def is_implied(self, op: Op | Block) -> bool:
        """Whether `implied` inserted the op, or one that it took the place of."""
        return isinstance(op, Op) and self.file.spelled_as.get(op.origin) is IMPLIED

    def become(self, op: Op, kind: type[Op] | str, /, **attributes: Attribute | None) -> None:
        """Gives `op` another class, and changes some attributes; None removes one."""
        op.__class__ = class_named(kind) if isinstance(kind, str) else kind
        self.set_attributes(op, attributes)

    def set_attributes(self, op: Op, changes: Mapping[str, Attribute | None]) -> None:
        """Changes some attributes; None removes one."""
        if changes:
            op.attributes = op.attributes.updated(changes)

    def replace(self, op: Op, new: Op | Sequence[Value]) -> None:
        """Erases `op`. A new op is inserted, and gets the attributes that `op` did not declare."""
        if isinstance(new, Op):
            declared = {field.key for field in op.declaration.attributes} | {SEGMENTS}
            extra = {key: value for key, value in op.attributes.items() if key not in declared}
            self.set_attributes(new, {**extra, **new.attributes})
            new = self.insert(new).results
        for old, value in zip(op.results, new, strict=True):
            self.replace_uses(old, value)
        if self.anchor is op:
            self.after(op)
        for inner in op.walk():
            inner.unlink_uses()
        op.block.remove(op)

    def replace_uses(self, old: Value, new: Value) -> None:
        """Makes every user of `old`, but for the op that defines `new`, use `new`."""
        for user in list(old.users):
            if user is not new.owner:
                user.assign_operands(tuple(new if v is old else v for v in user.operands))

    def take_region(self, region: Region) -> Region:
        """Moves the blocks to a region that a new op can own."""
        blocks, region.blocks = region.blocks, []
        return Region(*blocks)

    def add_argument(self, block: Block, type_: Type) -> None:
        """Appends an argument to the block."""
        self.set_arguments(block, [*block.arguments, Value(type_, block, 0)])

    def set_arguments(self, block: Block, arguments: Sequence[Value]) -> None:
        """Gives the block other arguments. Those that it had keep their locations."""
        stated = {block.arguments[i]: place for i, place in (block.locations or {}).items()}
        block.locations = {i: stated[a] for i, a in enumerate(arguments) if a in stated} or None
        block.arguments = tuple(arguments)
        for index, value in enumerate(arguments):
            value.index = index

    def ambiguous(self, op: Op, difference: str) -> ReleaseError:
        """The error for an op whose meaning depends on a release that the input does not show."""
        releases = f"{self.release} or {self.file.read_as}"
        return self.cannot(op, f"the input could be of {releases}, which differ in {difference}")

    def cannot(self, op: Op, reason: str = "") -> ReleaseError:
        """The error for an op that the release has no way to say."""
        return ReleaseError(
            f"'{op.name}' cannot be written for LLVM {self.release}{reason and ': '}{reason}",
            op.origin,
            help="pick another release with --syntax=N",
        )
