"""Runs deallocation on each function, callees first, and keeps signatures that others rely on."""

from collections.abc import Sequence

from conversion import Block, CallLike, FunctionLike, Op, Rewriter, Value, get_analysis, transaction
from conversion.analysis import CalleeEffects, CallGraph, Origins
from dialects.bufferization.deallocation.callee_frees import (
    cannot_leak,
    free_after,
    report_frees,
)
from dialects.bufferization.deallocation.captured import CapturedBuffers
from dialects.bufferization.deallocation.cleanups import share_cleanups
from dialects.bufferization.deallocation.conventions import Body, Convention, Conventions, Flags
from dialects.bufferization.deallocation.functions import FunctionDeallocator
from dialects.bufferization.deallocation.normalize import normalize
from dialects.bufferization.interface.options import BufferizationOptions, current_options
from dialects.bufferization.interface.signatures import wrap_function


def deallocate(
    root: Op,
    options: BufferizationOptions | None = None,
    owns_results: bool = True,
    flags: Flags = "where needed",
) -> None:
    """Inserts the frees. With `owns_results`, callers outside get buffers of their own.

    `flags` says when a private function returns an `i1` for the ownership of a result.
    """
    options = options or current_options()
    with transaction():
        normalize(root, options)
        callees = CalleeEffects(get_analysis(CallGraph, root))
        _Driver(Conventions(callees, flags), options, owns_results).run()


def deallocate_only(root: Op, buffers: Sequence[Value], options: BufferizationOptions) -> None:
    """Frees these buffers where their functions own them, and changes no signature."""
    conventions = Conventions(CalleeEffects(get_analysis(CallGraph, root)), "never")
    for group in conventions.calls.groups:
        conventions.solve(group)
    wanted: dict[Op, list[Value]] = {function: [] for function in conventions.calls.bodies()}
    for buffer in buffers:
        around = (op for op in buffer.block.terminator.ancestors() if op in wanted)
        if function := next(around, None):
            wanted[function].append(buffer)
    for function, named in wanted.items():
        if named:
            body = conventions.analyze(function)
            if cleanups := share_cleanups(body):
                body = conventions.analyze(function)
            FunctionDeallocator.free_only(body, conventions, named, options, cleanups)


class _Driver:
    def __init__(
        self, conventions: Conventions, options: BufferizationOptions, owns_results: bool
    ) -> None:
        self.conventions, self.options, self.owns_results = conventions, options, owns_results
        self.calls = conventions.calls
        self.call_sites: dict[Op, list[CallLike]] = {
            f: list(c) for f, c in self.calls.calls.items()
        }
        self.pending = self.calls.groups[::-1]
        self.cleanups: dict[Op, dict[Block, list[Value]]] = {}
        """For each function, the bases that each of its shared cleanup blocks frees."""

    def run(self) -> None:
        conventions = self.conventions
        while self.pending:
            group = self.pending.pop()
            bodies = conventions.solve(group)
            if self._move_frees_to_callers(bodies):
                bodies = conventions.solve(group)
            if self._share_cleanups(bodies):
                bodies = conventions.solve(group)
            for body in bodies:
                if self._needs_wrapper(body):
                    self._wrap(body.function, with_references=True)
            self._deallocate(bodies)
        for unknown in self.calls.bodies():
            if not isinstance(unknown, FunctionLike):
                body = conventions.analyze(unknown)
                if self._share_cleanups([body]):
                    body = conventions.analyze(unknown)
                conventions[unknown] = Convention.of(body.origins)
                self._deallocate([body])

    def _deallocate(self, bodies: Sequence[Body]) -> None:
        """Rewrites functions that call each other. They all take the same free lists."""
        conventions, functions = self.conventions, [body.function for body in bodies]
        # A function that is both wrapped and a value has no second wrapper to keep its signature.
        may_take_lists = conventions.wrapped.isdisjoint(self.calls.referenced.keys() & functions)
        deallocators = [
            FunctionDeallocator(
                body,
                conventions,
                self._captured_buffers(body, may_take_lists),
                self.options,
                cleanups=self.cleanups.get(body.function),
            )
            for body in bodies
        ]
        needed = (entry for each in deallocators for entry in each.lists_from_caller())
        if lists := list(dict.fromkeys(needed)):
            for function in functions:
                if self._must_keep_signature(function):
                    self._wrap(function, with_references=False)
                conventions[function] = conventions[function]._replace(lists=lists)
        self._flag_recursive_results(functions)
        for deallocator in deallocators:
            conventions[deallocator.function] = deallocator.rewrite(self.owns_results)

    def _captured_buffers(self, body: Body, may_take_lists: bool) -> CapturedBuffers:
        is_called = may_take_lists and bool(self.call_sites.get(body.function))
        has_callers = is_called and body.function not in self.calls.referenced
        copies = self.conventions.has_external_callers(body.function)
        return CapturedBuffers(body.aliases, body.existing, self._captures, has_callers, copies)

    def _share_cleanups(self, bodies: Sequence[Body]) -> bool:
        """Returns whether it changed any of the functions."""
        for body in bodies:
            if cleanups := share_cleanups(body):
                self.cleanups[body.function] = cleanups
        return any(body.function in self.cleanups for body in bodies)

    def _flag_recursive_results(self, functions: Sequence[Op]) -> None:
        """Their calls are rewritten before their returns are, so the flags are chosen first."""
        conventions = self.conventions
        for function in filter(self.calls.recursive.__contains__, functions):
            is_external = conventions.has_external_callers(function)
            if not is_external and not conventions.compares_addresses(function):
                conventions[function] = conventions.with_flags(function, conventions[function])

    def _captures(self, call: CallLike) -> bool:
        name = call.callee_name
        callee = None if name is None else self.conventions.symbols.lookup(call, name)
        return self.conventions.callees.may_capture(call, callee)

    def _move_frees_to_callers(self, bodies: Sequence[Body]) -> bool:
        """Returns whether it changed any of the functions."""
        consuming = {
            body.function: sorted(body.existing.consumed.freed)
            for body in bodies
            if body.existing.consumed.freed and self._may_leak_in_callers(body)
        }
        for function, indices in consuming.items():
            if self._must_keep_signature(function):
                self._wrap(function, with_references=False)
            for call in self.call_sites[function]:
                free_after(call, indices, self.options)
            origins = [*self.conventions[function].origins, *[Origins()] * len(indices)]
            self.conventions[function] = Convention.of(origins)
        for function, indices in consuming.items():
            report_frees(self.conventions.analyze(function).existing, indices, self.options)
            self.conventions.borrowing.add(function)
        return bool(consuming)

    def _may_leak_in_callers(self, body: Body) -> bool:
        """Whether the function's frees of its arguments should move to its callers, and can.

        Only a `memref.dealloc` or a recursive call can be moved.
        """
        calls, existing = self.call_sites.get(body.function), body.existing
        is_recursive = body.function in self.calls.recursive
        others = (
            op for op in existing.other_frees if not (is_recursive and isinstance(op, CallLike))
        )
        fixed = existing.sources_of(base for op in others for base in existing.other_frees[op])
        if not calls or self.calls.is_alone or any(map(body.aliases.uses.is_argument, fixed)):
            return False
        return not cannot_leak(existing, calls)

    def _must_keep_signature(self, function: Op) -> bool:
        conventions = self.conventions
        is_fixed = conventions.has_external_callers(function) or function in self.calls.referenced
        return function not in conventions.wrapped and (
            is_fixed or conventions.flags != "where needed"
        )

    def _needs_wrapper(self, body: Body) -> bool:
        """Whether the function must become a private one, behind a wrapper with its signature.

        External callers get copies of results that alias, which callers in the module must not see.
        Behind a wrapper, a function can also return flags where addresses would not tell ownership.
        """
        function, conventions = body.function, self.conventions
        assert isinstance(function, FunctionLike)
        has_calls = self.calls.is_used(function) and not self.calls.is_alone
        if not has_calls or function in conventions.wrapped:
            return False
        if function.is_public:
            copied = (each for each in body.origins if self.owns_results or each.may_be_new)
            is_mixed = any(each.may_be_foreign and each.may_be_new for each in body.origins)
            return is_mixed or any(o.arguments or o.may_be_global or o.is_shared for o in copied)
        pairs = zip(body.origins, conventions[function].ownership, strict=True)
        mixed = (origins for origins, owns in pairs if owns is None)
        has_no_flags = conventions.flags_of(function) == "never"
        is_fixed = has_no_flags and not conventions.has_unknown_callers(function)
        return is_fixed and any(o.may_be_global or o.may_be_foreign or o.is_shifted for o in mixed)

    def _wrap(self, function: Op, with_references: bool) -> None:
        assert isinstance(function, FunctionLike)
        users: list[Op] = list(self.call_sites[function])
        users += self.calls.referenced.get(function, ()) if with_references else ()
        call = wrap_function(function, users, self.conventions.symbols, Rewriter())
        wrapper = call.enclosing(FunctionLike)
        assert wrapper is not None
        self.call_sites[function].append(call)
        self.conventions.wrapped.add(function)
        if function in self.calls.referenced and not with_references:
            self.conventions.named_wrappers.add(wrapper)
        self.pending.append([wrapper])
