"""What a pass is, and what it can reach while it runs: analyses and a channel for remarks."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Hashable
from contextvars import ContextVar
from typing import Any, ClassVar

from conversion.ir.core import Op
from conversion.ir.diagnostics import Diagnostic
from conversion.passes.options import Options
from conversion.rewrite.journal import current_journal
from conversion.support.generics import TypeVar

_X = TypeVar("_X")


class Pass(Options):  # no ABC: on Python 3.10, its metaclass refuses the class keyword `name`
    """A transformation with a name and typed options. Its docstring's first line is its help."""

    name: ClassVar[str] = ""
    preserves: ClassVar[tuple[Callable[[Op], object], ...]] = ()
    """The analyses that still hold after the pass has changed the IR."""
    is_report: ClassVar[bool] = False
    """On the command line, a report runs after all else, and `--name=X` sets its first option."""

    def __init_subclass__(cls, *, name: str = "") -> None:
        super().__init_subclass__()
        if name:
            cls.name = name

    @abstractmethod
    def run(self, root: Op, /) -> None:
        """Transforms `root` and what is in it, through a `Rewriter` or a driver."""
        raise NotImplementedError(f"pass '{self.label}' does not define run()")

    def merged_with(self, following: "Pass") -> "Pass | None":
        """Override to return one pass that does the work of this one and the next."""
        return None

    @property
    def frees_memory(self) -> bool:
        """Override to tell `--run` and `--check-passes` that from here on, a leak is a fault."""
        return False

    @property
    def may_write_arguments(self) -> bool:
        """Override to tell `--check-passes` that a public function may write what was a tensor."""
        return False

    @property
    def label(self) -> str:
        """What messages call the pass."""
        return self.name or type(self).__name__


class Session:
    """What the passes of one pipeline share. Any edit of the IR drops the cached analyses."""

    def __init__(self, on_remark: Callable[[Diagnostic], None]) -> None:
        self.on_remark = on_remark
        self.analyses: dict[tuple[object, ...], Any] = {}  # Any: what the key's analysis returns
        self.has_freed_memory = False
        self._valid_at: object = None
        """The last edit that had been made when the analyses were known to hold."""

    def before_pass(self) -> None:
        """Notes that the analyses that are left hold for the IR as it is now."""
        self._valid_at = _last_edit()

    def invalidate(self, preserved: Collection[object] = ()) -> None:
        """If the IR has changed, drops all analyses but the `preserved` ones."""
        if (edit := _last_edit()) is not self._valid_at:
            self.analyses = {k: found for k, found in self.analyses.items() if k[0] in preserved}
            self._valid_at = edit


SESSION: ContextVar[Session | None] = ContextVar("session", default=None)


def _last_edit() -> object:
    journal = current_journal()
    return journal[-1] if journal else None


def get_analysis(analysis: Callable[..., _X], op: Op, *inputs: Hashable) -> _X:
    """`analysis(op, *inputs)`. In a pipeline it is computed again only after the IR has changed.

    The result is shared, so do not change it.
    """
    session = SESSION.get()
    if session is None:
        return analysis(op, *inputs)
    session.invalidate()
    key = analysis, op, *inputs
    if key not in session.analyses:
        session.analyses[key] = analysis(op, *inputs)
    result: _X = session.analyses[key]
    return result


def drop_analyses() -> None:
    """Frees the cached analyses now, ahead of a large change that would invalidate them."""
    if (session := SESSION.get()) is not None:
        session.analyses.clear()


def has_freed_memory() -> bool:
    """Whether a pass that frees buffers has run in this pipeline."""
    return (session := SESSION.get()) is not None and session.has_freed_memory


def emit(diagnostic: Diagnostic) -> None:
    """Hands a remark or a warning to whoever runs the pipeline."""
    if (session := SESSION.get()) is not None:
        session.on_remark(diagnostic)
