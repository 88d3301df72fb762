"""Adding iter_args to a loop, and dropping the loop-invariant ones."""

from collections.abc import Callable, Sequence

from conversion import LoopLike, Rewriter, Terminator, Value, types_of


def argument_chains(loop: LoopLike) -> list[list[Value]]:
    """For each initial value, the block argument that it is forwarded to in each region.

    A chain ends early where a region does not forward its argument exactly once.
    """
    chains = [[argument] for argument in loop.carried(loop.regions[0])]
    for count, (region, following) in enumerate(zip(loop.regions, loop.regions[1:], strict=False)):
        receivers: dict[Value, list[Value]] = {}
        for passed, receiver in zip(loop.passed_on(region), loop.carried(following), strict=True):
            receivers.setdefault(passed, []).append(receiver)
        for chain in chains:
            if len(chain) > count and len(found := receivers.get(chain[-1], ())) == 1:
                chain += found
    return chains


def drop_unchanged(loop: LoopLike, may_drop: Callable[[Value], bool], rewriter: Rewriter) -> None:
    """Replaces each iter_arg that always is its initial value by that value."""
    known: dict[Value, Value] = {}
    columns = argument_chains(loop), loop.initial_values, loop.passed_on(loop.regions[-1])
    for chain, initial, yielded in zip(*columns, strict=True):
        is_whole = len(chain) == len(loop.regions) and may_drop(initial)
        if is_whole and (yielded is chain[-1] or yielded is initial):
            known |= dict.fromkeys(chain, initial)
    if not known:
        return
    carried = [loop.carried(region) for region in loop.regions]
    for argument, initial in known.items():
        rewriter.replace_all_uses(argument, initial)

    def kept(values: Sequence[Value], receivers: Sequence[Value]) -> list[Value]:
        return [v for v, receiver in zip(values, receivers, strict=True) if receiver not in known]

    controls = loop.operands[: -len(carried[0])]
    initial_values = kept(loop.initial_values, carried[0])
    for region, receivers in zip(loop.regions, [*carried[1:], carried[0]], strict=True):
        end, block = region.entry.terminator, region.entry
        assert isinstance(end, Terminator)
        passed = kept(end.forwarded, receivers)
        rewriter.set_operands(end, [*end.operands[: end.control_operands], *passed])
        rewriter.set_arguments(block, kept(block.arguments, block.arguments))
    results = iter(_rebuild(loop, controls, initial_values, rewriter).results)
    rewriter.replace_op(loop, [known.get(argument) or next(results) for argument in carried[-1]])


def add_iter_args(
    loop: LoopLike, initial_values: Sequence[Value], yielded: Sequence[Value], rewriter: Rewriter
) -> tuple[LoopLike, list[Value]]:
    """Adds iter_args. Returns the new loop, and the new arguments of its last region."""
    controls = loop.operands[: len(loop.operands) - len(loop.initial_values)]
    all_initial = [*loop.initial_values, *initial_values]
    added: list[Value] = []
    for region in loop.regions:
        added = rewriter.add_arguments(region.entry, types_of(initial_values))
        end, passed = region.entry.terminator, yielded if region is loop.regions[-1] else added
        rewriter.set_operands(end, [*end.operands, *passed])
    new = _rebuild(loop, controls, all_initial, rewriter)
    rewriter.replace_op(loop, new.results[: len(loop.results)])
    return new, added


def _rebuild(
    loop: LoopLike, controls: Sequence[Value], initial_values: Sequence[Value], rewriter: Rewriter
) -> LoopLike:
    types = types_of(loop.carried(loop.regions[-1]))
    regions = [rewriter.take_region(region) for region in loop.regions]
    return rewriter.at(loop).insert(loop.carrying(controls, initial_values, types, regions))
