"""The families of steps, and which of them a program draws from."""

from typing import NamedTuple

from tests.fuzz.steps import (
    control,
    layouts,
    lifetimes,
    linalg,
    memrefs,
    networks,
    pieces,
    slices,
    snapshots,
    tensors,
    unknown,
    unranked,
    views,
)

MOST_DEPTH = 3


class Family(NamedTuple):
    """Each table gives the weights of some steps."""

    one_in: int
    """How seldom a program has the family."""
    flat: dict
    nesting: dict
    """Steps that take others, or are long. They are not taken at the greatest depth."""
    is_native: bool = True
    """Whether MLIR can compile the steps."""


BASIC = Family(
    1, tensors.TENSORS | slices.SLICES | pieces.PIECES | linalg.LINALG, control.STRUCTURED
)

FAMILIES = {
    "blocks": Family(3, {}, control.BLOCKS),
    "calls": Family(3, {}, control.CALLS),
    "memrefs": Family(4, memrefs.MEMREFS, {}),
    "views": Family(7, views.VIEWS, {}),
    "zero_steps": Family(14, views.ZERO_STEPS, {}),
    "pieces": Family(9, {}, pieces.CHAINS_OF_PIECES),
    "unranked": Family(10, unranked.UNRANKED, unranked.UNRANKED_LOOPS),
    "layouts": Family(8, layouts.LAYOUTS, layouts.COPIES_INTO_WINDOWS),
    "snapshots": Family(10, {}, snapshots.SNAPSHOTS),
    "late_writes": Family(12, {}, snapshots.LATE_WRITES),
    "materializations": Family(20, snapshots.MATERIALIZATIONS, {}),
    "frees": Family(9, {}, lifetimes.FREES),
    "reallocs": Family(14, {}, lifetimes.REALLOCS),
    "reductions": Family(14, {}, control.REDUCTIONS),
    "long_chains": Family(14, {}, networks.LONG_CHAINS),
    "model_loops": Family(10, {}, networks.MODEL_LOOPS),
    "donations": Family(8, {}, {}),
    "splits": Family(10, {}, pieces.SPLITS),
    "unknown_ops": Family(8, unknown.UNKNOWN_OPS, unknown.POINTERS, is_native=False),
    "unknown_regions": Family(14, {}, unknown.UNKNOWN_REGIONS, is_native=False),
    "unknown_branches": Family(16, {}, unknown.UNKNOWN_BRANCHES, is_native=False),
    "tokens": Family(10, unknown.TOKENS, unknown.TASKS, is_native=False),
}


def drawn(dice, without=(), for_native=False):
    """The names of some families. Leaving one out changes only the programs that had it."""
    names = [name for name, family in FAMILIES.items() if dice.one_in(family.one_in)]
    names = [name for name in names if name not in without]
    return [name for name in names if FAMILIES[name].is_native or not for_native]


def _repeated(tables):
    return [step for table in tables for step, weight in table.items() for _ in range(weight)]


def steps_of(dice, names):
    """For each depth, the steps to pick from. A program favours a few, so that they meet."""
    families = [BASIC, *(FAMILIES[name] for name in names)]
    flat = _repeated(family.flat for family in families)
    nesting = _repeated(family.nesting for family in families)
    choices = list(dict.fromkeys(flat))
    flat += [dice.pick(choices) for _ in range(3)] * 8
    return [flat * (depth + 1) + nesting for depth in range(MOST_DEPTH)] + [flat]
