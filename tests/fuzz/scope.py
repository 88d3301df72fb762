"""A place in a program that is being written, and the values that can be used there."""

import re
from collections import Counter
from copy import copy
from dataclasses import replace
from itertools import count
from math import prod
from typing import NamedTuple

from tests.fuzz.dice import Dice
from tests.fuzz.values import TOKEN, Shaped, commas, static, types

ALIGNMENT = 64


class Program(NamedTuple):
    """What the scopes of one program share."""

    dice: Dice
    shapes: list
    dynamic_one_in: int
    """How seldom a type hides a size that is known."""
    steps: list
    """For each depth, the steps to pick from."""
    functions: list
    """The text of those that are complete."""


class Scope:
    """The body of a function, or from `nested`, a region in it."""

    def __init__(self, program, callees=(), depth=0):
        self.program, self.dice, self.callees, self.depth = program, program.dice, callees, depth
        self.lines, self.constants, self._numbers = [], {}, count()
        self.values, self.scalars, self.indices, self.conditions = [], [], ["%n"], ["%flag"]
        self._inherited = 0
        self.may_branch = True

    def nested(self, *values, may_branch=False, is_parallel=False, keep=None):
        """A scope that sees the `values`, and those of this one that it should `keep`."""
        inner = copy(self)
        inner.values, inner.scalars = [*filter(keep, self.values), *values], list(self.scalars)
        inner.indices, inner.conditions = list(self.indices), list(self.conditions)
        inner._inherited = len(inner.values)
        inner.depth, inner.may_branch = self.depth + 1, may_branch
        if is_parallel:
            inner.values = [replace(value, is_writable=False) for value in inner.values]
        return inner

    def populate(self, least=0, most=3):
        """Takes some random steps."""
        steps = self.program.steps
        for _ in range(self.dice.between(least, most)):
            self.dice.pick(steps[min(self.depth, len(steps) - 1)])(self)

    def interlude(self, most=1):
        """Takes random steps in the middle of another. They count as nested, so that it ends."""
        self.depth += 1
        self.populate(0, most)
        self.depth -= 1

    @property
    def own_values(self):
        return self.values[self._inherited :]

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

    def define_private(self, like, op, **facts):
        """As `define`, for a value that no other step may use."""
        self.define(like, op, **facts)
        return self.values.pop()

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
        return self.let(f"{owner.dialect}.dim {owner}, {position} : {owner.type}")

    def dynamic_sizes(self, like):
        return commas(self.size(like, d) for d in range(like.rank) if like.dynamic[d])

    # Tensors

    def shape(self, sizes=None):
        """A tensor type for these sizes, or for any."""
        sizes = self.dice.pick(self.program.shapes) if sizes is None else tuple(sizes)
        odds = self.program.dynamic_one_in
        return Shaped(sizes, tuple(not isinstance(n, int) or self.dice.one_in(odds) for n in sizes))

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
        made = self.literal(like.sizes)
        if not self.dice.one_in(4):
            self.values.remove(made)
            made = self.define(made, f"arith.addi {made}, {made} : {made.type}")
        return self.cast(made, like)

    def literal(self, sizes):
        """A constant with distinct elements."""
        like, elements = static(*sizes), _nested_list(sizes, self.dice.below(50) * 10)
        return self.define(like, f"arith.constant dense<{elements}> : {like.type}")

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
        result = replace(
            value, name=self.fresh(), kind=like.kind, dynamic=like.dynamic, layout=like.layout
        )
        self.write(f"{result} = {value.dialect}.cast {value.typed} to {result.type}")
        self.values.append(result)
        return result

    def passed_for(self, like):
        """Something to yield or pass where `like` is expected."""
        found = self.find(lambda value: like.admits(value) and value.may_travel, like.kind)
        if like.kind == "token":
            return found if found and self.dice.one_in(2) else self.token()
        sizes = tuple(n if isinstance(n, int) else 2 for n in like.sizes)
        plain = Shaped(sizes, like.dynamic, is_aligned=like.is_aligned)
        make = self.allocated if like.kind == "memref" else self.made
        return self.cast(found or make(plain), like)

    # Buffers and tokens

    def buffer(self, wanted=lambda value: True):
        return self.find(wanted, "memref") or self.allocated(self.shape([2, 4]))

    def unwritten(self, like, op="memref.alloc", attributes=(), **facts):
        """A new memref, which other steps may not use yet."""
        like = like.as_kind("memref", is_aligned=like.is_aligned)
        attributes = [*attributes, *[f"alignment = {ALIGNMENT}"] * like.is_aligned]
        listed = f" {{{commas(attributes)}}}" if attributes else ""
        op = f"{op}({self.dynamic_sizes(like)}){listed} : {like.type}"
        return self.define_private(like, op, **facts)

    def initialize(self, buffer):
        """Gives a buffer one number throughout, or distinct ones."""
        if buffer.is_known and self.dice.one_in(3):
            source = self.cast(self.literal(buffer.sizes), buffer.as_kind("tensor"))
            self.materialize(source, buffer)
        else:
            self.write(f"linalg.fill ins({self.scalar()} : i32) outs({buffer.typed})")
        return buffer

    def allocated(self, like, op="memref.alloc", **facts):
        self.values.append(buffer := self.initialize(self.unwritten(like, op, **facts)))
        return buffer

    def materialize(self, source, buffer):
        op = f"bufferization.materialize_in_destination {source} in writable {buffer}"
        self.write(f"{op} : ({source.type}, {buffer.type}) -> ()")

    def token(self, *held):
        """An opaque value, whose every use reads what it holds, and may write the buffers."""
        if not held:
            held = [self.tensor() if self.dice.one_in(2) else self.allocated(self.shape())]
        is_lent = all(v.kind == "memref" and v.is_writable for v in held) and self.dice.one_in(2)
        op = f'"fuzz.{"lend" if is_lent else "hold"}"({commas(held)})'
        may_escape = all(value.may_escape for value in held)
        return self.define(TOKEN, f"{op} : ({types(held)}) -> {TOKEN.type}", may_escape=may_escape)

    # Printing

    def show_unused(self, kept):
        """Prints most values of this scope that nothing uses, so that how they were made counts."""
        mentions = Counter(re.findall(r"%v\d+", " ".join([*self.lines, commas(kept)])))
        for value in self.own_values:
            if value.is_defined and mentions[value.name] == 1 and not self.dice.one_in(6):
                self.show(value)

    def show(self, value):
        """Prints the elements; of an unknown size, that size and the first few."""
        if value.kind == "token":
            self.write(f'"fuzz.use"({value}) : ({value.type}) -> ()')
            return
        if value.kind == "unranked":
            value = self.cast(value, value.as_kind("tensor"))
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
