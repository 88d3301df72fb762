"""A place in a program that is being written, and the values that can be used there."""

import re
from collections import Counter
from copy import copy
from dataclasses import replace
from itertools import count
from math import prod

from tests.fuzz.values import Shaped, commas, static


class Dice:
    """All choices come from `below(n)`, for which 0 is the simplest answer."""

    def __init__(self, below):
        self.below = below

    def between(self, low, high):
        return low + self.below(high - low + 1)

    def one_in(self, n):
        return self.below(n) == n - 1

    def pick(self, choices):
        return choices[self.below(len(choices))]

    def recent(self, choices):
        """Favours the last, so that chains form."""
        return choices[-1 - self.below(min(len(choices), self.pick([1, 3, 100])))]

    def shuffled(self, items):
        left = list(items)
        return [left.pop(self.below(len(left))) for _ in range(len(left))]


class Scope:
    """The body of a function, or from `nested`, a region in it."""

    def __init__(self, dice, shapes, steps, callees):
        self.dice, self.shapes, self.steps, self.callees = dice, shapes, steps, callees
        self.lines, self.constants, self._numbers = [], {}, count()
        self.values, self.scalars, self.indices, self.conditions = [], [], [], []
        self.depth = self._inherited = 0
        self.may_branch = True

    def nested(self, *values, may_branch=False, is_parallel=False):
        inner = copy(self)
        inner.values, inner.scalars = [*self.values, *values], list(self.scalars)
        inner.indices, inner.conditions = list(self.indices), list(self.conditions)
        inner._inherited = len(inner.values)
        inner.depth, inner.may_branch = self.depth + 1, may_branch
        if is_parallel:
            inner.values = [replace(value, is_writable=False) for value in inner.values]
        return inner

    def populate(self, least=0, most=3):
        """Takes some random steps."""
        for _ in range(self.dice.between(least, most)):
            self.dice.pick(self.steps[min(self.depth, len(self.steps) - 1)])(self)

    # Writing

    def fresh(self, prefix="%v"):
        return f"{prefix}{next(self._numbers)}"

    def write(self, line):
        self.lines.append(line)

    def let(self, op):
        """Writes an op with one result, and returns the name of that."""
        name = self.fresh()
        self.write(f"{name} = {op}")
        return name

    def named(self, like):
        return replace(like, name=self.fresh(), is_defined=True, is_writable=True, may_escape=True)

    def define(self, like, op, **facts):
        """Writes an op whose result is like `like`, and offers that to later steps."""
        self.values.append(value := replace(self.named(like), **facts))
        self.write(f"{value} = {op}")
        return value

    def open(self, results, op):
        """Writes the first line of an op with any number of results."""
        self.write(f"{commas(results)} = {op}" if results else op)

    # Numbers

    def constant(self, number, type_="index"):
        """A constant at the start of the function."""
        name = f"%c{number}" + ("" if type_ == "index" else f"_{type_}")
        self.constants[name] = f"{name} = arith.constant {number} : {type_}"
        return name

    def hidden(self, number):
        """An index with that value, perhaps one that no folding finds."""
        if self.dice.one_in(2):
            return self.constant(number)
        zero = self.let(
            f"arith.divui {self.dice.pick(self.indices)}, {self.constant(1000)} : index"
        )
        return self.let(f"arith.addi {zero}, {self.constant(number)} : index")

    def index(self, limit):
        """An index below `limit`."""
        if not isinstance(limit, int) or limit == 1:
            return self.constant(0)
        if not self.dice.one_in(3):
            return self.constant(self.dice.below(limit))
        chosen = self.dice.recent(self.indices)
        return self.let(f"arith.remui {chosen}, {self.constant(limit)} : index")

    def element(self, value):
        """As in `%t[%i, %j]`."""
        return f"{value}[{commas(map(self.index, value.sizes))}]"

    def scalar(self):
        if self.scalars and self.dice.one_in(2):
            return self.dice.recent(self.scalars)
        return self.constant(self.dice.between(1, 99), "i32")

    def condition(self):
        if not self.dice.one_in(2):
            return self.dice.recent(self.conditions)
        return self.let(f"arith.index_cast {self.dice.recent(self.indices)} : index to i1")

    def size(self, value, dimension):
        """A size as an index; asked of the value itself, if it is unknown."""
        size = value.sizes[dimension]
        if isinstance(size, int):
            return self.hidden(size)
        owner = next(each for each in self.values if size in each.sizes)
        position = self.constant(owner.sizes.index(size))
        return self.let(f"{owner.kind}.dim {owner}, {position} : {owner.type}")

    def dynamic_sizes(self, like):
        return commas(self.size(like, d) for d in range(like.rank) if like.dynamic[d])

    # Tensors

    def shape(self, sizes=None):
        """A tensor type for these sizes, or for any."""
        sizes = self.dice.pick(self.shapes) if sizes is None else tuple(sizes)
        return Shaped(sizes, tuple(not isinstance(n, int) or self.dice.one_in(5) for n in sizes))

    def find(self, wanted=lambda value: True, kind="tensor", is_defined=True):
        found = [
            value
            for value in self.values
            if value.kind == kind and value.is_defined >= is_defined and wanted(value)
        ]
        return self.dice.recent(found) if found else None

    def tensor(self, wanted=lambda value: True, otherwise=(2, 4)):
        return self.find(wanted) or self.made(self.shape(otherwise))

    def made(self, like):
        """A new tensor with the sizes and type of `like`.

        Most are writable and have distinct elements: in others, a wrong write seldom shows.
        """
        if not like.is_known or self.dice.one_in(5):
            return self.filled(self.empty(like))
        plain, first = static(*like.sizes), self.dice.below(50) * 10
        literal = _nested_list(like.sizes, first)
        made = self.define(plain, f"arith.constant dense<{literal}> : {plain.type}")
        if not self.dice.one_in(4):
            self.values.remove(made)
            made = self.define(plain, f"arith.addi {made}, {made} : {plain.type}")
        return self.cast(made, like)

    def empty(self, like):
        op = self.dice.pick(["tensor.empty"] * 3 + ["bufferization.alloc_tensor"])
        return self.define(
            like, f"{op}({self.dynamic_sizes(like)}) : {like.type}", is_defined=False
        )

    def filled(self, target):
        fill = f"linalg.fill ins({self.scalar()} : i32) outs({target.typed}) -> {target.type}"
        return self.define(target, fill)

    def sized(self, sizes):
        """A tensor with those sizes, of any type."""
        return self.tensor(lambda value: value.sizes == tuple(sizes), sizes)

    def destination(self, sizes):
        """As `sized`, for an op that overwrites it."""
        found = self.find(lambda value: value.sizes == tuple(sizes), is_defined=False)
        return found if found and not self.dice.one_in(3) else self.empty(self.shape(sizes))

    def cast(self, value, like):
        """The value with the type of `like`."""
        if value.type == like.type:
            return value
        result = replace(value, name=self.fresh(), dynamic=like.dynamic, is_strided=like.is_strided)
        self.write(f"{result} = {value.kind}.cast {value.typed} to {result.type}")
        self.values.append(result)
        return result

    def passed_for(self, like):
        """Something to yield or pass where `like` is expected."""

        def suits(value):
            is_laid_out = like.is_strided >= value.is_strided
            is_usable = value.kind == "tensor" or (value.may_escape and value.is_writable)
            return like.admits(value) and is_laid_out and is_usable

        if found := self.find(suits, like.kind):
            return self.cast(found, like)
        plain = Shaped(tuple(n if isinstance(n, int) else 2 for n in like.sizes), like.dynamic)
        return self.made(plain) if like.kind == "tensor" else self.cast(self.allocated(plain), like)

    def allocated(self, like, op="memref.alloc", **facts):
        """A new memref that holds a number throughout."""
        like = like.as_kind("memref")
        buffer = self.define(like, f"{op}({self.dynamic_sizes(like)}) : {like.type}", **facts)
        self.write(f"linalg.fill ins({self.scalar()} : i32) outs({buffer.typed})")
        return buffer

    def show_unused(self, kept):
        """Prints most values of this scope that nothing uses, so that how they were made counts."""
        mentions = Counter(re.findall(r"%v\d+", " ".join([*self.lines, commas(kept)])))
        for value in self.values[self._inherited :]:
            if value.is_defined and mentions[value.name] == 1 and not self.dice.one_in(6):
                self.show(value)

    def show(self, value):
        """Prints the elements; of an unknown size, that size and the first few."""
        padding = self.constant(0, "i32")
        if not value.rank:
            read = "tensor.extract" if value.kind == "tensor" else "memref.load"
            self.write(f"vector.print {self.let(f'{read} {value}[] : {value.type}')} : i32")
            return
        for dimension, size in enumerate(value.sizes):
            if not isinstance(size, int):
                self.write(f"vector.print {self.size(value, dimension)} : index")
        vector = f"vector<{''.join(f'{n if isinstance(n, int) else 6}x' for n in value.sizes)}i32>"
        corner = f"{value}[{commas([self.constant(0)] * value.rank)}]"
        read = self.let(f"vector.transfer_read {corner}, {padding} : {value.type}, {vector}")
        self.write(f"vector.print {read} : {vector}")


def _nested_list(sizes, first):
    if not sizes:
        return first
    return [_nested_list(sizes[1:], first + row * prod(sizes[1:])) for row in range(sizes[0])]
