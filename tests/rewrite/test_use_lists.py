"""Whatever the order of edits, a value's users are exactly the ops in the IR that use it."""

from contextlib import suppress

import pytest
from hypothesis import given, settings, strategies as st

from conversion import (
    I32,
    Block,
    Builder,
    Region,
    Rewriter,
    VerifyError,
    apply_partial_conversion,
    parse,
    transaction,
    verify,
)
from tests.toy import find, function, kind, names, on, patterns, snapshot, target_of

NESTED = """
%a = "t.a"(%x) : (i32) -> i32
"t.outer"(%a) ({
^entry(%p: i32):
  %b = "t.b"(%a, %p) : (i32, i32) -> i32
  "t.inner"() ({ "t.c"(%b, %x, %x) : (i32, i32, i32) -> () }) : () -> ()
  "t.end"(%p) : (i32) -> ()
^other:
  "t.end"(%x) : (i32) -> ()
}) : (i32) -> ()
"t.last"(%x) ({}) : (i32) -> ()
return"""


def program():
    return function(NESTED, "%x: i32")


class World:
    """A program, and all that was ever in it. Each edit picks its subjects with `pick`."""

    def __init__(self, module, pick):
        self.body, self.pick = find(module, "func").body, pick
        self.ops, self.blocks, self.regions, self.values = {}, {}, {}, {}
        self.rewriter = Rewriter()
        self.look()

    def reachable(self):
        return self.body.parent.walk()

    def look(self):
        for op in self.reachable():
            blocks = [block for region in op.regions for block in region.blocks]
            self.ops |= dict.fromkeys(inner for block in blocks for inner in block)
            self.regions |= dict.fromkeys(op.regions)
            self.blocks |= dict.fromkeys(blocks)
            self.values |= dict.fromkeys([*op.results, *(a for b in blocks for a in b.arguments)])

    def check(self):
        self.look()
        reachable = set(self.reachable())
        for value in self.values:
            assert set(value.users) == {op for op in reachable if value in op.operands}
        assert all(op.is_live == (op in reachable) for op in self.ops)

    def op(self):
        return self.pick(self.ops)

    def block(self):
        return self.pick(list(self.blocks)[1:])

    def somewhere(self):
        """The rewriter, at a place that may have been erased, but not at one that is detached."""
        block = self.pick([b for b in self.blocks if b.parent is not None])
        return (
            self.rewriter.before(self.pick(block)) if block.first else self.rewriter.at_end(block)
        )

    def erase(self):
        op = self.op()
        self.rewriter.replace_op(op, [self.body.entry.arguments[0]] * len(op.results))

    def reinsert(self):
        self.somewhere().insert(self.op())

    def move(self):
        self.somewhere().move(self.op())

    def clone(self):
        op, rewriter = self.op(), self.somewhere()
        if len(self.ops) < 100 and not any(inner.successors for inner in op.walk()):
            rewriter.insert(op.clone())

    def rebuild(self):
        rewriter, region = self.rewriter, self.pick(list(self.regions)[1:])
        rewriter.at_start(self.body.entry)
        rewriter.insert(kind("new").create(regions=[rewriter.take_region(region)]))

    def inline_region(self):
        self.rewriter.inline_region(self.pick(list(self.regions)[1:]), self.pick(self.regions))

    def inline_block(self):
        block = self.block()
        self.somewhere().inline_block(block, [self.pick(self.values) for _ in block.arguments])

    def merge(self):
        block, into = self.block(), self.somewhere().block
        self.rewriter.merge_blocks(block, into, [self.pick(self.values) for _ in block.arguments])

    def move_block(self):
        self.rewriter.move_block(self.block(), self.pick(self.regions))

    def split(self):
        self.rewriter.split_block(self.op())

    def erase_block(self):
        self.rewriter.erase_block(self.block())

    def replace_uses(self):
        self.rewriter.replace_all_uses(self.pick(self.values), self.pick(self.values))

    def set_operands(self):
        self.rewriter.set_operands(self.op(), [self.pick(self.values), self.pick(self.values)])

    def try_and_cancel(self):
        known = [dict(table) for table in (self.ops, self.blocks, self.regions, self.values)]
        with suppress(InterruptedError), transaction():
            self.edit()
            self.edit()
            raise InterruptedError
        self.ops, self.blocks, self.regions, self.values = known

    def edit(self):
        """An edit that makes no sense, such as moving an op into itself, is refused."""
        with suppress(ValueError), transaction():
            self.pick(EDITS)(self)
        self.check()


EDITS = [World.erase, World.erase, World.reinsert, World.move, World.clone, World.rebuild]
EDITS += [World.inline_region, World.inline_block, World.merge, World.move_block, World.split]
EDITS += [World.erase_block, World.replace_uses, World.set_operands, World.try_and_cancel]


@settings(max_examples=150)
@given(st.randoms(use_true_random=True))
def test_any_edits_keep_the_use_lists_and_can_be_undone(random):
    module = program()
    before = snapshot(module)
    with pytest.raises(InterruptedError), transaction():
        world = World(module, lambda choices: random.choice(list(choices)))
        for _ in range(20):
            world.edit()
        raise InterruptedError
    assert snapshot(module) == before


def test_a_region_can_be_moved_after_its_op_was_replaced():
    def replace_first(op, adaptor, rewriter):
        new = kind("new").create(regions=[Region()])
        rewriter.replace_op(op, new)
        rewriter.inline_region(op.regions[0], new.regions[0])

    def erase(op, adaptor, rewriter):
        rewriter.erase_op(op)

    module, rules = program(), patterns(on("outer", replace_first), on("inner", erase))
    apply_partial_conversion(module, target_of("new b end", "outer inner"), rules)
    verify(module)
    assert names(module) == "a new b end end last"
    assert list(find(module, "a").results[0].users) == [find(module, "b")]


def test_a_block_inlined_after_its_op_was_erased_gets_the_arguments():
    module = function(
        '"t.box"() ({ ^entry(%p: i32): "t.use"(%p) : (i32) -> () }) : () -> ()\nreturn', "%x: i32"
    )
    box, (argument,) = find(module, "box"), find(module, "func").body.entry.arguments
    rewriter = Rewriter().at(box)
    rewriter.erase_op(box)
    rewriter.inline_block(box.regions[0].entry, [argument])
    verify(module)
    assert list(argument.users) == [find(module, "use")]


def test_what_was_built_in_a_cancelled_transaction_can_still_be_used():
    module = program()
    source = find(module, "a")
    with suppress(InterruptedError), transaction():
        Builder(block := Block()).insert(user := kind("use").create(source.results))
        box, alone = kind("box").create(regions=[Region(block)]), parse(str(function("return")))
        raise InterruptedError
    assert user not in source.results[0].users and alone.walk()[-1].is_live
    Rewriter().after(source).insert(box)
    assert user in source.results[0].users
    verify(module)


def test_a_block_cannot_be_shared_by_two_regions():
    with pytest.raises(ValueError, match="take_region"):
        Region(find(program(), "outer").regions[0].entry)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda op: op.unlink_uses(), "'t.b' op is missing from the users"),
        (lambda op: setattr(op, "operands", op.operands[:1]), "'t.b' op is among the users"),
        (lambda op: op.block.remove(op.next), None),
    ],
)
def test_the_verifier_sees_a_broken_use_list(damage, message):
    module = program()
    damage(find(module, "b"))
    if message is None:  # the op inside the removed one may yet be inserted
        verify(module)
        find(module, "b").results[0].users[0].is_live = False
    with pytest.raises(VerifyError, match=message or "'t.c' op is among the users"):
        verify(module)


def test_an_erased_function_verifies():
    module = function('"t.a"(%x) : (i32) -> ()\nreturn', "%x: i32")
    Rewriter().erase_op(erased := find(module, "func"))
    verify(erased)
    assert erased.function_type.inputs == (I32,)
