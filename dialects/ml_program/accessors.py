"""Inlines getters and setters where that puts the load and the store of an update in one function.

Only there can the update be done in the global itself.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from conversion import (
    FunctionLike,
    InlinableCall,
    MatchFailure,
    Op,
    Rewriter,
    Symbols,
    TensorType,
    Type,
    inline_call,
    transaction,
)
from conversion.analysis import CallGraph
from dialects.ml_program import ops

_MOST_OPS = 200
"""A larger function is not inlined."""


class _Globals(NamedTuple):
    loaded: set[ops.GlobalOp]
    stored: set[ops.GlobalOp]


def _accessed_in(function: Op, symbols: Symbols) -> _Globals:
    return _Globals(
        {op.definition(symbols) for op in function.find(ops.LoadOp)},
        {op.definition(symbols) for op in function.find(ops.StoreOp)},
    )


def _passed(function: FunctionLike, own: _Globals) -> _Globals:
    """The globals that a function only loads and may return, or only stores and may be given."""

    def among(candidates: set[ops.GlobalOp], types: Iterable[Type]) -> set[ops.GlobalOp]:
        return {op for op in candidates if isinstance(op.type, TensorType) and op.type in types}

    signature = function.signature_type
    return _Globals(
        among(own.loaded - own.stored, signature.results),
        among(own.stored - own.loaded, signature.inputs),
    )


def inline_accessors(root: Op, skips: Callable[[Op], bool]) -> None:
    """Inlines the calls that it does not skip. The accessors themselves stay."""
    calls, rewriter = CallGraph(root), Rewriter()
    own = {function: _accessed_in(function, calls.symbols) for function in calls.calls}
    passed = {function: _passed(function, found) for function, found in own.items()}
    accessors = {f for f in own if any(passed[f]) and len(f.walk()) <= _MOST_OPS} - calls.recursive
    for caller in [f for f in own if f not in accessors] if accessors else ():
        pairs = ((call, calls.callee(call)) for call in caller.find(InlinableCall))
        sites = {call: f for call, f in pairs if f in accessors and f and not skips(call)}
        loaded = own[caller].loaded.union(*(passed[f].loaded for f in sites.values()))
        stored = own[caller].stored.union(*(passed[f].stored for f in sites.values()))
        for call, callee in sites.items():
            is_part = any(op in loaded and op in stored for side in passed[callee] for op in side)
            if is_part and call.can_inline(callee):
                with suppress(MatchFailure), transaction():
                    inline_call(call, callee, rewriter)
