"""Turns the ops of older text into today's."""

from typing import Any

from conversion.ir.attributes import DictAttr
from conversion.ir.base import Attribute
from conversion.ir.builtin import ModuleOp, UnregisteredOp
from conversion.ir.codecs import Codec
from conversion.ir.core import Block, Op
from conversion.ir.declaration import SEGMENTS, SEGMENTS_CODEC
from conversion.ir.diagnostics import VerifyError
from conversion.ir.file_info import NEWEST_RELEASE, OLDEST_RELEASE
from conversion.releases.editor import Editor
from conversion.releases.table import AsRead, Form, OlderForm, Rule, Spellings, Use, matches
from conversion.verifier import check_declared


def codec_of(op: Op, key: str) -> Codec[Any] | None:  # Any: the value of the field
    """The codec that the op declares for an attribute."""
    if key == SEGMENTS:
        return SEGMENTS_CODEC if op.declaration.has_segments else None
    return next((field.codec for field in op.declaration.attributes if field.key == key), None)


def recoded(given: Attribute, old: Codec[Any], new: Codec[Any]) -> Attribute | None:
    """The same value as another codec stores it; None if that has no word for it."""
    try:
        return new.encode(old.decode(given))
    except KeyError:
        return None


def misfit(op: Op, kind: type[Op]) -> VerifyError | None:
    """Why `op` cannot be of class `kind`, if it cannot."""
    own = type(op)
    op.__class__ = kind
    try:
        check_declared(op)
        op.require(not isinstance(op, OlderForm) or op.fits(), "does not have its older form")
    except VerifyError as error:
        return error
    finally:
        op.__class__ = own
    return None


class Upgrade:
    """One pass over a module that was just read."""

    def __init__(self, table: Spellings, module: ModuleOp) -> None:
        self.table, self.module, self.file = table, module, module.file
        self.editor = Editor(self.file, NEWEST_RELEASE)
        self._readers: dict[type[Op], list[Rule[Op]]] = {}
        self._known: dict[tuple[object, ...], tuple[DictAttr, Form | None]] = {}

    def run(self) -> None:
        """Upgrades every op, and narrows the file's releases by each spelling that it finds."""
        holder = Block(ops=[self.module])
        self.editor.visit(holder, self._upgrade)
        holder.remove(self.module)
        self._reinterpret()

    def _reinterpret(self) -> None:
        rows = [row for row in self.table.reinterpreters if self.file.read_as in row[1]]
        kinds = tuple(kind for kind, _, _ in rows)
        for op in [op for op in self.module.walk() if isinstance(op, kinds)]:
            for kind, _, rule in rows:
                if op.parent is not None and isinstance(op, kind):
                    self.editor.before(op).origin = op.origin
                    rule(op, self.editor)

    def _upgrade(self, op: Op) -> None:
        if isinstance(op, UnregisteredOp):
            return
        kind = type(op)
        if kind not in self._readers:
            rows = self.table.readers
            self._readers[kind] = [rule for base, rule in rows if issubclass(kind, base)]
        for rule in self._readers[kind]:
            if op.parent is not None:
                rule(op, self.editor)
        if op.parent is None:
            return
        key = op.signature(), len(op.regions)
        if key not in self._known:
            form = self._identify(op)
            self._known[key] = op.attributes, form
        op.attributes, form = self._known[key]
        if form is not None:
            if form.use in (Use.BESIDES, Use.AS_READ):
                self.file.spelled_as[op.origin] = AsRead(form.kind, op.attributes)
            op.__class__ = form.kind
            assert isinstance(op, OlderForm)
            op.upgrade(self.editor, form.today_kind)

    def _identify(self, op: Op) -> Form | None:
        """The older form that `op` has, if any; its attributes are recoded to suit that."""
        own, given = type(op), op.attributes
        forms = sorted(
            self.table.forms_called.get(op.name, ()),
            key=lambda form: (form.kind is not own, form.releases[0] > self.file.spelled_until),
        )
        candidates: list[Form | None] = [*forms]
        if not isinstance(op, OlderForm):
            candidates.insert(0, None)
        errors = []
        for form in candidates:
            op.__class__, op.attributes = form.kind if form else own, given
            until = self._recode(op)
            if (error := misfit(op, type(op))) is None:
                since = form.releases[0] if form else self._first_release(op)
                self.file.spelled_in(since, min(until, form.releases[-1]) if form else until)
                return form
            errors.append(error)
        raise errors[0]

    def _first_release(self, op: Op) -> int:
        if op.name not in self.file.op_names:  # it was implied, or written without its prefix
            return OLDEST_RELEASE
        defaults = op.declaration.defaults
        added = (
            row.since
            for row in self.table.additions
            if op.attributes.get(row.key) is not defaults.get(row.key) and matches(op.name, row.ops)
        )
        firsts = [self.table.first_release.get(op.name, OLDEST_RELEASE)]
        if self.file.op_names[op.name]:  # forms of one name may differ only in their custom text
            forms = self.table.forms_called.get(op.name, ())
            firsts += (form.releases[0] for form in forms if form.today == op.name)
        return max([min(firsts), *added])

    def _recode(self, op: Op) -> int:
        """Stores attributes as the op declares; returns the last release that stored them so."""
        until = NEWEST_RELEASE
        for row in self.table.recodings:
            if row.older_key not in op.attributes or not matches(op.name, row.ops):
                continue
            given, today = op.attributes[row.older_key], codec_of(op, row.key)
            if today is None or not (older := row.codec or today).accepts(given):
                continue
            if row.is_ambiguous:
                is_older = self.file.op_names.get(op.name)  # only the generic form shows it
            else:
                is_older = row.key != row.older_key or not today.accepts(given)
            if is_older and (stored := recoded(given, older, today)) is not None:
                self.editor.set_attributes(op, {row.older_key: None} | {row.key: stored})
                until = min(until, row.until)
        return until
