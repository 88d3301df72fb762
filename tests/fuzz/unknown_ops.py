"""A plugin that only says how the generator's unknown ops run."""

from copy import copy
from functools import partial
from types import SimpleNamespace

import numpy as np

from conversion import Plugin
from conversion.interpret import Buffer, Data, meaning
from conversion.interpret.heap import Storage

PLUGIN = Plugin()


@meaning("fuzz.same")
def _same(op, run):
    return run[op.operands[0]]


@meaning("fuzz.flip")
def _flip(op, run):
    return np.flip(run.array(op.operands[0]))


@meaning("fuzz.alloc")
def _allocate(op, run):
    """Like a global, the memory needs no free and allows none."""
    type_ = op.results[0].type
    return Buffer.new(
        run.heap, type_, run.sizes(type_.shape, op.operands), Storage.GLOBAL, op.origin
    )


# Regions


@meaning("fuzz.once")
def _once(op, run):
    return run.region(op.regions[0])


@meaning("fuzz.twice")
def _twice(op, run):
    run.region(op.regions[0])
    run.region(op.regions[0])


# A token is a function, which each `fuzz.use` of it calls.


@meaning("fuzz.hold", "fuzz.lend")
def _hold(op, run):
    """A use prints the operands as they are by then. After `lend`, it also adds 1 to them."""
    held = run.each(op.operands)

    def use():
        for each in held:
            values = each.read().defined("is printed")
            run.write(f"{values.tolist()}\n")
            if op.name == "fuzz.lend":
                each.assign(Data(np.asarray(values + 1)))

    return use


@meaning("fuzz.defer")
def _defer(op, run):
    """A use runs the region, on the values as they are bound now."""
    closure = copy(run)
    closure._values = dict(run._values)
    return partial(closure.region, op.regions[0])


@meaning("fuzz.use")
def _use(op, run):
    run[op.operands[0]]()


# Branches


def _go_to(block, arguments, run):
    """The interpreter follows only known branches, so an unknown one runs the rest itself."""
    return run.region(SimpleNamespace(blocks=[block]), run.each(arguments))


@meaning("fuzz.br")
def _branch(op, run):
    return _go_to(op.successors[0], op.operands, run)


@meaning("fuzz.cond_br")
def _conditional_branch(op, run):
    """The operands after the condition go to the second successor."""
    condition, *passed = op.operands
    if run.integer(condition):
        return _go_to(op.successors[0], [], run)
    return _go_to(op.successors[1], passed, run)
