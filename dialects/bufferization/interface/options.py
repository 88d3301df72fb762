"""The settings of a bufferization."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Literal

from conversion import AnyMemRef, Attribute, Builder, MemRefType, Op, Rewriter, Value
from conversion.support import Record

if TYPE_CHECKING:
    from dialects.bufferization.interface.plan import BufferPlan


class PostAnalysisStep(ABC):
    """Changes the IR between the analysis and the conversion, knowing the analysis's decisions."""

    needs_aliases = True
    """Whether it asks the plan what may alias. Keeping that takes time and memory."""

    @abstractmethod
    def run(self, root: Op, plan: BufferPlan, rewriter: Rewriter, /) -> None:
        """Edits `root` through `rewriter`. If it changes anything, the IR is analysed again."""


class BufferizationOptions(Record):
    """How to bufferize. The defaults are those of the per-dialect passes."""

    argument_layout: Literal["identity", "dynamic"] = "identity"
    result_layout: Literal["identity", "dynamic", "inferred"] = "identity"
    unknown_layout: Literal["identity", "dynamic"] = "identity"
    """The layout in which the result of an op that stays on tensors is read."""
    writable_arguments: Literal["marked", "private", "all"] = "private"
    """Which functions may write an argument that has no attribute: none, private ones, or all."""
    is_frugal: bool = False
    """Turns on the savings of `--bufferize`: allocate an empty tensor at each use, write over an
    elementwise input at its last use, and fill only the border of a pad.
    """
    alignment: int | None = None
    """Of new buffers, in bytes."""
    memory_space: Attribute | None = None
    """That of every tensor's buffer, unless the tensor's op or encoding names another."""
    encoding_is_memory_space: bool = False
    """Takes a tensor's encoding for its memory space."""
    must_infer_memory_space: bool = False
    """Makes an allocation with no memory space an error."""
    copy_before_write: bool = False
    """Sends every write out of place."""
    unanalyzed_functions: Sequence[str] = ()
    """Functions in which every write goes to a copy."""
    fuzzer_seed: int = 0
    """If not 0, some writes that could go in place are chosen at random not to."""
    post_analysis_steps: Sequence[PostAnalysisStep] = ()
    allocate: Callable[[Builder, MemRefType, Sequence[Value]], Value[MemRefType]] | None = None
    """Builds a buffer of a type, given its dynamic sizes. By default, a `memref.alloc`."""
    deallocate: Callable[[Builder, Value[AnyMemRef]], None] | None = None
    """Builds the free of a buffer. By default, a `memref.dealloc`."""
    copy: Callable[[Builder, Value[AnyMemRef], Value[AnyMemRef]], None] | None = None
    """Builds a copy from the first buffer to the second. By default, a `memref.copy`."""


_current: ContextVar[BufferizationOptions] = ContextVar("options")


def current_options() -> BufferizationOptions:
    """The options that a pass starts from, before it sets those of its own convention."""
    return _current.get(None) or BufferizationOptions()


@contextmanager
def use_options(options: BufferizationOptions) -> Iterator[None]:
    """Inside the `with` block, every bufferize pass and memory pass starts from these options."""
    token = _current.set(options)
    try:
        yield
    finally:
        _current.reset(token)
