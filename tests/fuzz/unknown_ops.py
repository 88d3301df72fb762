"""A plugin that only says how the generator's unknown ops run."""

import numpy as np

from conversion import Plugin
from conversion.interpret import meaning

PLUGIN = Plugin()


@meaning("fuzz.same")
def _same(op, run):
    return run.data(op.operands[0])


@meaning("fuzz.flip")
def _flip(op, run):
    return np.flip(run.array(op.operands[0]))


@meaning("fuzz.twice")
def _twice(op, run):
    run.region(op.regions[0])
    run.region(op.regions[0])
