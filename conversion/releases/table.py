"""The kinds of row in a table of spellings. docs/syntax.md says how to add one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum, auto
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, NamedTuple

from conversion.ir.attributes import DictAttr
from conversion.ir.builtin import ModuleOp
from conversion.ir.codecs import Codec
from conversion.ir.core import Op
from conversion.ir.file_info import NEWEST_RELEASE, OLDEST_RELEASE
from conversion.releases.editor import Editor, class_named
from conversion.support.generics import TypeVar
from conversion.support.lazy import load

_Op = TypeVar("_Op", bound=Op)
_Form = TypeVar("_Form", bound="OlderForm")
Rule = Callable[[_Op, Editor], None]

UNPREFIXED = "std."
"""The dialect whose ops were written without their prefix, wherever they stood."""


class OlderForm(Op):
    """How an op was once written. By default it has the same parts as today's op."""

    def fits(self) -> bool:
        """Whether this form can hold the op, beyond what its declaration says."""
        return True

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        """Turns the op into today's. Only its declaration has been checked."""
        editor.become(self, today)

    @classmethod
    def downgrade(cls, op: Any, editor: Editor) -> Op | None:  # Any: the row says which op
        """This form of today's `op`: a new op, None if there is none, or `op` to be recast."""
        recast: Op = op
        return recast


class Use(Enum):
    """How an older form stood to today's op, in the releases that had it."""

    SOLE = auto()
    """They had only this form."""
    LOOKALIKE = auto()
    """They had only this form, but its text often reads as today's op as well."""
    BESIDES = auto()
    """They had both. It is written where it was read, or where today's op would not do."""
    AS_READ = auto()
    """They had both, and it is written only where it was read."""


class Form:
    """An older name or shape of today's op, and the releases that had it."""

    def __init__(
        self, name: str, today: str, releases: range, kind: type[OlderForm] | None, use: Use
    ) -> None:
        self.name, self.today, self.releases = name, today, releases
        self._kind, self.use = kind, use

    @cached_property
    def today_kind(self) -> type[Op]:
        """The class of today's op."""
        return class_named(self.today)

    @cached_property
    def kind(self) -> type[OlderForm]:
        """The class that reads and writes the form."""
        bases = self.today_kind, OlderForm
        return self._kind or type(self.today_kind.__name__, bases, {"name": self.name})


class AsRead(NamedTuple):
    """The form that the text gave an op that has several, and its attributes in that form."""

    kind: type[OlderForm]
    attributes: DictAttr


class Recoding(NamedTuple):
    """An attribute that had another key or was stored in another way."""

    ops: str
    key: str
    until: int
    older_key: str
    codec: Codec[Any] | None  # Any: the value of the field
    in_custom_form: bool
    """Whether the custom form shows the attribute as it is stored."""
    is_ambiguous: bool
    """Whether what was stored then is valid today too, with another meaning."""


class Addition(NamedTuple):
    """An attribute that some ops gained. One that is only a promise or a hint can be left out."""

    ops: str
    key: str
    since: int
    is_promise: bool


def matches(name: str, patterns: str) -> bool:
    """Whether an op's name is among `patterns`, which may hold `*`."""
    return any(fnmatchcase(name, pattern) for pattern in patterns.split())


class Spellings:
    """How the releases before the newest wrote ops. No pattern or pass sees any of it.

    A table starts with the rows of `parts`.
    """

    def __init__(self, *parts: Spellings) -> None:
        self.forms_called: dict[str, list[Form]] = {}
        self.forms_of: dict[str, list[Form]] = {}
        self.first_release: dict[str, int] = {}
        """For each op, the first release that wrote it as the newest does."""
        self.last_release: dict[str, int] = {}
        """For each op that is gone and was not replaced, the last release that had it."""
        self.recodings: list[Recoding] = []
        self.additions: list[Addition] = []
        self.readers: list[tuple[type[Op], Rule[Any]]] = []  # Any: the class beside it
        self.reinterpreters: list[tuple[type[Op], range, Rule[Any]]] = []
        self.writers: list[tuple[type[Op], range, Rule[Any]]] = []
        self.fallbacks: list[tuple[type[Op], Rule[Any]]] = []
        self.property_releases: dict[str, int] = {}
        """The ops that kept their attributes out of `<{...}>` until a later release than most."""
        self._parts = {self}
        for part in parts:
            self.include(part)

    def include(self, other: Spellings) -> None:
        """Adds the rows that `other` has now, unless they were added before."""
        if other in self._parts:
            return
        self._parts |= other._parts
        for forms in other.forms_called.values():
            for form in forms:
                self._add_form(form)
        for name, release in other.first_release.items():
            self._not_before(release, name)
        self.last_release |= other.last_release
        self.property_releases |= other.property_releases
        self.recodings += other.recodings
        self.additions += other.additions
        self.readers += other.readers
        self.reinterpreters += other.reinterpreters
        self.writers += other.writers
        self.fallbacks += other.fallbacks

    def introduce(self, release: int, dialect: str, names: str) -> None:
        """Says that some ops of a dialect, or today's form of them, came in `release`."""
        for name in names.split():
            self._not_before(release, f"{dialect}.{name}")

    def retire(self, release: int, dialect: str, names: str) -> None:
        """Says that some ops of a dialect were gone in `release`, and that none replaced them."""
        self.last_release |= {f"{dialect}.{name}": release - 1 for name in names.split()}

    def add_properties(self, release: int, dialect: str, names: str) -> None:
        """Says that some ops moved their attributes into `<{...}>` only in `release`."""
        self.property_releases |= {f"{dialect}.{name}": release for name in names.split()}

    def move_from_std(self, release: int, dialect: str, names: str) -> None:
        """Says that some ops left std for `dialect` in `release`. `new=old` gives another name."""
        for entry in names.split():
            today, _, older = entry.partition("=")
            self.rename(f"{dialect}.{today}", f"{UNPREFIXED}{older or today}", release - 1)

    def _add_form(self, form: Form) -> None:
        self.forms_called.setdefault(form.name, []).append(form)
        self.forms_of.setdefault(form.today, []).append(form)

    def _not_before(self, release: int, name: str) -> None:
        self.first_release[name] = max(release, self.first_release.get(name, release))

    def rename(
        self,
        today: str,
        name: str,
        until: int,
        since: int = OLDEST_RELEASE,
        use: Use = Use.SOLE,
        kind: type[OlderForm] | None = None,
    ) -> None:
        """Says that today's op had another name."""
        self._add_form(Form(name, today, range(since, until + 1), kind, use))
        if use is Use.SOLE:
            self._not_before(until + 1, today)

    def form(
        self, today: str, until: int, since: int = OLDEST_RELEASE, use: Use = Use.SOLE
    ) -> Callable[[type[_Form]], type[_Form]]:
        """Registers the class of an older form of each op named in `today`."""

        def register(kind: type[_Form]) -> type[_Form]:
            for name in today.split():
                self.rename(name, kind.name, until, since, use, kind)
            return kind

        return register

    def recode(
        self,
        ops: str,
        key: str,
        until: int,
        *,
        was: str = "",
        codec: Codec[Any] | None = None,
        in_custom_form: bool = False,
        is_ambiguous: bool = False,
    ) -> None:
        """Says that an attribute `was` under another key, or was stored by another codec."""
        row = Recoding(ops, key, until, was or key, codec, in_custom_form, is_ambiguous)
        self.recodings.append(row)

    def add_attribute(self, release: int, key: str, ops: str, *, promise: bool = True) -> None:
        """Says that `ops` gained an attribute. Unless it is a `promise`, it cannot be dropped."""
        self.additions.append(Addition(ops, key, release, promise))

    def reading(self, kind: type[_Op]) -> Callable[[Rule[_Op]], Rule[_Op]]:
        """Registers a function that looks at each such op of older text, before any check."""

        def register(rule: Rule[_Op]) -> Rule[_Op]:
            self.readers.append((kind, rule))
            return rule

        return register

    def reinterpreting(
        self, kind: type[_Op], until: int, since: int = OLDEST_RELEASE
    ) -> Callable[[Rule[_Op]], Rule[_Op]]:
        """Registers a function that rewrites such an op to what it meant in those releases.

        It runs once the whole text has settled its release, and before the verifier.
        """

        def register(rule: Rule[_Op]) -> Rule[_Op]:
            self.reinterpreters.append((kind, range(since, until + 1), rule))
            return rule

        return register

    def writing(
        self, kind: type[_Op], until: int = NEWEST_RELEASE, since: int = OLDEST_RELEASE
    ) -> Callable[[Rule[_Op]], Rule[_Op]]:
        """Registers a function that adapts each such op before it is written for those releases."""

        def register(rule: Rule[_Op]) -> Rule[_Op]:
            self.writers.append((kind, range(since, until + 1), rule))
            return rule

        return register

    def refuse(
        self, kind: type[_Op], until: int, lacking: str, where: Callable[[_Op], object]
    ) -> None:
        """Says that such an op cannot be written `where` it needs what those releases lacked."""

        def check(op: _Op, editor: Editor) -> None:
            if where(op):
                raise editor.cannot(op, f"it had no {lacking} then")

        self.writing(kind, until)(check)

    def fallback(self, kind: type[_Op]) -> Callable[[Rule[_Op]], Rule[_Op]]:
        """Registers a function that may replace such an op where a release has no form for it."""

        def register(rule: Rule[_Op]) -> Rule[_Op]:
            self.fallbacks.append((kind, rule))
            return rule

        return register

    def older_forms(self, name: str, is_custom: bool) -> Sequence[type[Op]]:
        """The classes that read `name` as older releases wrote it."""
        forms = self.forms_called.get(name, [])
        if is_custom and not forms:
            forms = self.forms_called.get(UNPREFIXED + name, [])
        return list(dict.fromkeys(form.kind for form in forms))

    def upgrade(self, module: ModuleOp) -> None:
        """Replaces the older forms in a module that was just read, and settles its release."""
        load("conversion.releases.reading:Upgrade")(self, module).run()

    def respelled(self, root: Op, release: int, generic: bool) -> Op:
        """A copy of `root` in the forms of `release`."""
        respelling = load("conversion.releases.writing:Respelling")
        copy: Op = respelling(self, root, release, generic).run()
        return copy
