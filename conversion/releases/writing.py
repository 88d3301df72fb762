"""Makes a copy of the IR in the forms of one release."""

from collections.abc import Iterator
from functools import cache

from conversion.ir.base import Parametric
from conversion.ir.builtin import ModuleOp, UnregisteredOp, file_of
from conversion.ir.core import Block, Op, Value
from conversion.ir.declaration import SEGMENTS, Declaration
from conversion.ir.file_info import (
    FIRST_RELEASE_WITH_PROPERTIES,
    NEWEST_RELEASE,
    OLDEST_RELEASE,
    FileInfo,
)
from conversion.releases.builtins import Availability, BooleanLister
from conversion.releases.editor import Editor
from conversion.releases.reading import codec_of, misfit, recoded
from conversion.releases.table import (
    UNPREFIXED,
    AsRead,
    Form,
    OlderForm,
    Rule,
    Spellings,
    Use,
    matches,
)

_UNPREFIXED_KINDS: dict[type[Op], type[Op]] = {}


class Respelling:
    """One copy of an op and all that it holds."""

    def __init__(self, table: Spellings, root: Op, release: int, generic: bool) -> None:
        self.table, self.root, self.release = table, root, release
        self.generic = generic and release < NEWEST_RELEASE  # the printer knows the newest's
        file = file_of(root)
        self.editor = Editor(file, release, self.generic, self._may_be_release(file))
        self._availability = Availability(release)
        self._booleans = BooleanLister(file.read_as, release)
        self._writers: dict[type[Op], list[Rule[Op]]] = {}
        self._keys: dict[str, dict[str, bool]] = {}
        self._fits: dict[tuple[object, ...], bool] = {}
        self._finished: dict[tuple[object, ...], Op] = {}

    def _may_be_release(self, file: FileInfo) -> bool:
        since = file.spelled_since
        if file.spelled_until == NEWEST_RELEASE:  # such text was read without the table
            since = max([since, *(self.table.first_release.get(name, 0) for name in file.op_names)])
        return bool(file.op_names) and since <= self.release <= file.spelled_until

    def run(self) -> Op:
        """The copy. Raises a `ReleaseError` at the first op that the release cannot say."""
        holder = Block(ops=[self._copy()])
        self.editor.visit(holder, self._respell)
        for op in reversed(holder.terminator.walk()):
            if self.editor.is_implied(op) and op.results and not op.results[0].users:
                self.editor.replace(op, op.results)
        for op in holder.terminator.walk():
            self._finish(op)
        return holder.last or self.root

    def _copy(self) -> Op:
        root, outside = self.root, Block()
        mapping: dict[Value, Value] = {}
        if not isinstance(root, ModuleOp):  # the copy must not be among the users of real values
            used = {value for op in root.walk() for value in op.operands}
            mapping = {value: Value(value.type, outside, 0) for value in used}
        copy = root.clone(mapping)
        if isinstance(copy, ModuleOp):
            copy.file = FileInfo()
            copy.file.spelled_in(self.release, self.release)  # whose rules now apply to it
        return copy

    def _respell(self, op: Op) -> None:
        if isinstance(op, OlderForm | UnregisteredOp):
            return
        for rule in self._writers_for(type(op)):
            if op.parent is not None:
                rule(op, self.editor)
        if op.parent is None or isinstance(op, OlderForm):
            return
        lacking = self._drop_promises(op)
        if not any(self._take(op, form) for form in self._forms_to_try(op, lacking)):
            if not lacking and self._has_today(op.name):
                self._spell_out(op)
            else:
                self._fall_back(op, lacking and f"it had no '{lacking}' then")

    def _has_today(self, name: str) -> bool:
        """Whether the release wrote the op as the newest does."""
        first = self.table.first_release.get(name, OLDEST_RELEASE)
        is_within = first <= self.release <= self.table.last_release.get(name, NEWEST_RELEASE)
        return is_within and all(form.use is not Use.LOOKALIKE for form in self._forms(name))

    def _forms(self, name: str) -> list[Form]:
        return [form for form in self.table.forms_of.get(name, ()) if self.release in form.releases]

    def _forms_to_try(self, op: Op, lacking: str) -> Iterator[Form]:
        forms, as_read = self._forms(op.name), self.editor.file.spelled_as.get(op.origin)
        if isinstance(as_read, AsRead):
            yield from (form for form in forms if form.kind is as_read.kind)
        if not lacking:
            yield from (form for form in forms if form.use in (Use.SOLE, Use.LOOKALIKE))
        if lacking or not self._has_today(op.name):
            yield from (form for form in forms if form.use is Use.BESIDES)

    def _fall_back(self, op: Op, reason: str) -> None:
        for kind, rule in self.table.fallbacks:
            if op.parent is not None and isinstance(op, kind):
                rule(op, self.editor)
        if op.parent is not None:
            raise self.editor.cannot(op, reason)

    def _writers_for(self, kind: type[Op]) -> list[Rule[Op]]:
        if kind not in self._writers:
            self._writers[kind] = [
                rule
                for base, releases, rule in self.table.writers
                if self.release in releases and issubclass(kind, base)
            ]
        return self._writers[kind]

    def _later_keys(self, name: str) -> dict[str, bool]:
        """The attributes that an op did not have yet, and whether each is only a promise."""
        if name not in self._keys:
            rows = (row for row in self.table.additions if row.since > self.release)
            self._keys[name] = {row.key: row.is_promise for row in rows if matches(name, row.ops)}
        return self._keys[name]

    def _drop_promises(self, op: Op) -> str:
        """Returns the key of an attribute that the release lacks and that has to stay, if any."""
        lacking = ""
        for key, is_promise in self._later_keys(op.name).items():
            if key in op.attributes:
                if is_promise or op.attributes[key] is op.declaration.defaults.get(key):
                    self.editor.set_attributes(op, {key: None})
                else:
                    lacking = key
        return lacking

    def _take(self, op: Op, form: Form) -> bool:
        """Gives `op` an older form, if that can hold it."""
        older = form.kind.downgrade(op, self.editor)
        if older is None:
            return False
        if older is not op:
            self.editor.replace(op, older)
        else:
            key = form, op.signature(), len(op.regions)
            if key not in self._fits:
                self._fits[key] = misfit(op, form.kind) is None
            if not self._fits[key]:
                return False
            op.__class__ = form.kind
        self._spell_out(older)
        return True

    def _spell_out(self, op: Op) -> None:
        """Gives `op` the parts that only its generic form shows, so that they are respelled too."""
        if self.generic and (shown := op.to_generic()) is not op:
            op.attributes = shown.attributes.updated(dict.fromkeys(self._later_keys(op.name)))
            op.regions = shown.regions
            for region in op.regions:
                region.parent = op

    def _finish(self, op: Op) -> None:
        """Checks the op's types, and settles its attributes and its name."""
        key = op.signature()
        if (done := self._finished.get(key)) is None:
            self._check_available(op, _mentioned(op))
            self._recode(op)
            op.attributes = self._booleans.entries(op.attributes)
            op.__class__ = self._final_kind(op)
            self._finished[key] = op
        else:
            op.__class__, op.attributes = type(done), done.attributes
        for region in op.regions:
            for block in region.blocks:
                self._check_available(op, (value.type for value in block.arguments))

    def _check_available(self, op: Op, items: Iterator[Parametric]) -> None:
        for item in items:
            if (missing := self._availability.missing(item)) is not None:
                raise self.editor.cannot(op, f"it had no {missing}")

    def _recode(self, op: Op) -> None:
        done: set[str] = set()
        for row in sorted(self.table.recodings, key=lambda row: row.until):
            is_due = self.release <= row.until and (self.generic or row.in_custom_form)
            if is_due and row.key in op.attributes.keys() - done and matches(op.name, row.ops):
                done.add(row.key)
                today, given = codec_of(op, row.key), op.attributes[row.key]
                if today is not None and today.accepts(given):
                    if (older := recoded(given, today, row.codec or today)) is None:
                        raise self.editor.cannot(op, f"it had no {given}")
                    self.editor.set_attributes(op, {row.key: None} | {row.older_key: older})

    def _final_kind(self, op: Op) -> type[Op]:
        if isinstance(op, UnregisteredOp):
            return type(op)
        if not self.generic:
            return _unprefixed(type(op))
        since = self.table.property_releases.get(op.name, FIRST_RELEASE_WITH_PROPERTIES)
        inherent = op.declaration.inherent if op.has_properties and self.release >= since else ()
        return _generic_kind(op.name, frozenset(inherent))


def _mentioned(op: Op) -> Iterator[Parametric]:
    """The op's types, and the attributes that are written as they are stored."""
    yield from (value.type for value in (*op.operands, *op.results))
    for key, attribute in op.attributes.items():
        is_declared_array = key in op.declaration.inherent and hasattr(attribute, "element")
        if key != SEGMENTS and not is_declared_array:
            yield attribute


def _unprefixed(kind: type[Op]) -> type[Op]:
    if not kind.name.startswith(UNPREFIXED):
        return kind
    if kind not in _UNPREFIXED_KINDS:
        name = kind.name.removeprefix(UNPREFIXED)
        _UNPREFIXED_KINDS[kind] = type(kind.__name__, (kind,), {"name": name})
    return _UNPREFIXED_KINDS[kind]


@cache
def _generic_kind(name: str, properties: frozenset[str]) -> type[Op]:
    """A class that writes an op just as it is stored."""
    kind: type[Op] = type("GenericOp", (Op,), {"name": name})
    kind.declaration = Declaration({})
    kind.declaration.inherent = set(properties)
    return kind
