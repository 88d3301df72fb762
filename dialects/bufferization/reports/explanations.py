"""Each copy in a program, with what forced it and what would remove it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from conversion import (
    REGISTRY,
    BufferLike,
    CallLike,
    CopyLike,
    Diagnostic,
    LoopLike,
    MemRefType,
    Op,
    Origin,
    Terminator,
    Type,
)
from dialects.bufferization.interface.copies import ASKED_FOR, Cause, CopyNote, Reason
from dialects.bufferization.reports.sizes import Size, in_units


class _Wording(NamedTuple):
    because: str
    blame: str
    """What the culprit does."""
    advice: str


_WORDINGS: dict[Reason, _Wording] = {
    "read later": _Wording(
        "{writer} would overwrite elements that are still needed",
        "needs the old elements here",
        "move that use before the write, or let it use the new tensor",
    ),
    "written twice": _Wording(
        "another write goes to the same buffer",
        "makes both writes",
        "give each write a destination of its own",
    ),
    "handed over": _Wording(
        "the buffer that {writer} would write may be read through another name",
        "gives it that name here",
        "write a tensor that is not passed on there",
    ),
    "constant": _Wording(
        "{writer} would write a constant",
        "defines that here",
        "if the old elements do not matter, start from tensor.empty or linalg.fill",
    ),
    "argument": _Wording(
        "{writer} would write an argument that is not writable",
        "gets that argument here",
        "mark the argument {bufferization.writable = true}, and convert the signature in this run",
    ),
    "unknown op": _Wording(
        "{writer} would write memory that another op may still hold",
        "gives no promise about its result here",
        "convert that op in the same run; if it is a call, let the callee return a new tensor",
    ),
    "outer": _Wording(
        "{writer} would write a tensor from outside a region that may run again",
        "begins that region here",
        "carry the tensor through iter_args or shared_outs, or make it inside the region",
    ),
    "memory": _Wording(
        "a tensor and a memref would see each other's changes",
        "shares, changes or outlives that memory here",
        "mark the to_tensor `restrict writable` or the to_buffer `read_only`, if that is true,"
        " or be done with one before the other is written",
    ),
    "overwritten": _Wording(
        "its buffer changes while the tensor is still needed",
        "may change the buffer here",
        "be done with the tensor before that, or make it afterwards",
    ),
    "repeated": _Wording(
        "{writer} would write a slice in which several positions may be one element",
        "has a stride that may be 0 here",
        "give the slice constant strides that are not 0",
    ),
    "layout": _Wording(
        "the elements must lie in another layout or buffer",
        "asks for that here",
        "pass a whole tensor in place of a slice, or allow a strided layout there",
    ),
    "inserted": _Wording(
        "its source was computed in another buffer",
        "computes it here",
        "compute the source into an extract_slice of the same window of the destination",
    ),
    "assembled": _Wording(
        "this piece of its result lies in another buffer",
        "computes it here",
        "compute the piece into a tensor.empty that nothing else uses, and run --bufferize",
    ),
    "returned": _Wording(
        "the caller needs a buffer of its own for a result",
        "returns it here",
        "return each new tensor once and no argument or constant, or make the function private",
    ),
    "donated": _Wording(
        "a result must be left in a donated argument, and lies elsewhere",
        "donates it here",
        "compute the result into that argument, after the last read of its old elements",
    ),
    "alternated": _Wording(
        "the loop takes turns between two buffers of its own",
        "begins here",
        "update the iter_arg in place, or start it from a new tensor",
    ),
    "state": _Wording(
        "a loaded tensor and its global differ while both are needed",
        "loads it here",
        "use the old value before the store, and store each update on every path",
    ),
    "asked for": _Wording(
        "the program asks for a copy",
        "asks for it here",
        "use the source itself, or compute it in the destination",
    ),
    "no analysis": _Wording(
        "the analysis is turned off for this write",
        "turns it off here",
        "drop copy-before-write, no-analysis-func-filter and analysis-fuzzer-seed",
    ),
}


@dataclass(frozen=True)
class Copy:
    """One copy. `remark` says all of this in words."""

    op: Op
    """The op that copies. Its origin is that of the op which the copy was made for."""
    made_for: str
    """That op's name, if it is known."""
    cause: Cause
    type: Type
    """Of what is copied, without a layout."""
    size: Size

    @property
    def origin(self) -> Origin:
        """Where the op that needed the copy stands in the input."""
        return self.op.origin

    @property
    def is_in_loop(self) -> bool:
        """Whether a structured loop around it may run it many times."""
        return self.op.enclosing(LoopLike) is not None

    @property
    def advice(self) -> str:
        """What would remove it."""
        return _WORDINGS[self.cause.reason].advice

    @property
    def remark(self) -> Diagnostic:
        """The copy as a compiler's remark, with a note at the culprit and a line of help."""
        wording, cause = _WORDINGS[self.cause.reason], self.cause
        amount = f"{self.size} ({self.type})" + " in a loop" * self.is_in_loop
        event = f"'{self.made_for}' copies {amount}" if self.made_for else f"a copy of {amount}"
        notes = [*_in_frontend(self.origin)]
        if cause.origin is not None:
            notes.append(Diagnostic("note", f"'{cause.culprit}' {wording.blame}", cause.origin))
            notes += _in_frontend(cause.origin)
        notes.append(Diagnostic("help", wording.advice))
        kind = REGISTRY.op(self.made_for) or Op
        writer = (
            "the code that gets the tensor" if issubclass(kind, Terminator | CallLike) else "it"
        )
        because = wording.because.format(writer=writer)
        return Diagnostic("remark", f"{event}, because {because}", self.origin, notes)


def _in_frontend(origin: Origin) -> list[Diagnostic]:
    place = origin.in_frontend
    return [Diagnostic("note", "that op was made from this", Origin.of(place))] if place else []


def _as_copy(op: Op) -> Copy | None:
    note = op.origin.note
    types = [value.type for value in op.operands if isinstance(value.type, BufferLike)]
    # Views and frees that were built beside a copy inherit its note.
    is_custom = isinstance(note, CopyNote) and len(types) == 2 and not op.results
    if not types or not (is_custom or isinstance(op, CopyLike)):
        return None
    if not isinstance(note, CopyNote):
        note = CopyNote(op.name, ASKED_FOR)
    type_ = max(types, key=lambda type_: Size.of(type_).is_exact)
    type_ = type_.with_layout(None) if isinstance(type_, MemRefType) else type_
    return Copy(op, note.op_name, note.cause, type_, Size.of(type_))


def explain_copies(root: Op) -> list[Copy]:
    """The copies between buffers in `root`, in order. Printing a module loses their causes."""
    return [copy for op in root.walk() if (copy := _as_copy(op))]


def summary_of(copies: Sequence[Copy]) -> str:
    """As in `3 copies: 96 bytes, and 1 of dynamic size`."""
    if not copies:
        return "no copies"
    exact = [copy.size.bytes for copy in copies if copy.size.is_exact]
    number, dynamic = (
        "1 copy" if len(copies) == 1 else f"{len(copies)} copies",
        len(copies) - len(exact),
    )
    if not exact:
        return f"{number} of dynamic size"
    return f"{number}: {in_units(sum(exact))}" + f", and {dynamic} of dynamic size" * (dynamic > 0)
