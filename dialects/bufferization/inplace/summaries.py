"""What a caller must know of a function, and the conventions at function boundaries."""

from typing import NamedTuple

from conversion import TRUE, CallLike, FunctionLike, StringAttr, Value
from dialects.bufferization.inplace.state import argument_bit
from dialects.bufferization.interface.effects import Alias, Cure, TensorEffects, Write, is_tensor
from dialects.bufferization.interface.options import BufferizationOptions

ALL = -1


class Returned(NamedTuple):
    """Where one result of a function lies."""

    arguments: int = 0
    """A mask of the arguments whose memory it may share."""
    is_argument: bool = False
    """Whether it is exactly the one argument in that mask."""
    is_writable: bool = True
    is_contiguous: bool = True
    is_shared: bool = False
    """Whether it may share memory with another result."""

    def widened(self, other: "Returned") -> "Returned":
        """What holds of both."""
        return Returned(
            self.arguments | other.arguments,
            False,
            self.is_writable and other.is_writable,
            self.is_contiguous and other.is_contiguous,
            self.is_shared or other.is_shared,
        )


class Summary(NamedTuple):
    """Masks of the arguments that a function reads and writes, and where its results lie."""

    read: int
    written: int
    results: tuple[Returned, ...]

    def widened(self, other: "Summary") -> "Summary":
        """What holds of both."""
        results = tuple(map(Returned.widened, self.results, other.results))
        return Summary(self.read | other.read, self.written | other.written, results)


def worst_case(results: int, options: BufferizationOptions, callee: FunctionLike | None) -> Summary:
    """The summary of a function whose body is unknown. `bufferization.access` narrows it."""
    read = written = ALL
    for index in range(len(callee.signature_type.inputs)) if callee else ():
        assert callee is not None
        access = callee.argument_attribute(index, "bufferization.access")
        if isinstance(access, StringAttr):
            read &= ALL if "read" in access.value else ~argument_bit(index)
            written &= ALL if "write" in access.value else ~argument_bit(index)
        if marked_writable(callee, index) is False:
            written &= ~argument_bit(index)
    result = Returned(ALL, False, False, options.result_layout == "identity", True)
    return Summary(read, written, (result,) * results)


def marked_writable(function: FunctionLike, index: int) -> bool | None:
    """What the argument's attributes say about writing it, if anything."""
    marks = function.writable_marks(index)
    return next((mark is TRUE for mark in marks if mark is not None), None)


def is_writable(function: FunctionLike, index: int, options: BufferizationOptions) -> bool:
    """Whether the function may write the buffer of that argument."""
    policy = options.writable_arguments
    by_default = policy == "all" or (policy == "private" and not function.is_public)
    marked = marked_writable(function, index)
    return by_default if marked is None else marked


def declare_call(call: CallLike, summary: Summary, effects: TensorEffects) -> None:
    """The effects of a call, as its callee's summary gives them."""
    passed: list[tuple[int, Write | Value]] = []
    arguments: list[Write] = []
    effects.arguments = arguments
    for index, argument in enumerate(call.call_arguments):
        if is_tensor(argument):
            bit = argument_bit(index)
            if summary.written & bit:
                arguments.append(effects.writes(argument, overwrites=not summary.read & bit))
                passed.append((bit, arguments[-1]))
                continue
            (effects.reads if summary.read & bit else effects.measures)(argument)
            arguments.append(Write(argument, None, True, None))
            arguments[-1].cure = Cure.IN_PLACE
            passed.append((bit, argument))
    shared: list[Write | Value] = []
    for result, returned in zip(call.results, summary.results, strict=True):
        if is_tensor(result):
            sources = [source for bit, source in passed if returned.arguments & bit]
            if returned.is_shared and not returned.is_argument:
                sources, shared = sources + shared, [result]
            relation = "same" if returned.is_argument else "part"
            effects.outputs.append(
                Alias(result, sources, relation, None, returned.is_writable, returned.is_contiguous)
            )
