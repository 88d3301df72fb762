import pytest

from conversion import I32, Region, Rewriter, StringAttr, transaction, verify
from dialects import arith, cf
from tests.toy import find, flat, function, kind, names, snapshot


def program():
    return function(
        """%0 = arith.addi %x, %x : i32
           %1 = arith.muli %0, %0 : i32
           "t.box"() ({ ^entry(%p: i32): "t.use"(%p, %0) : (i32, i32) -> () }) : () -> ()
           return %1 : i32""",
        "%x: i32",
        "i32",
    )


def replace_by_op(add, multiply, box, rewriter):
    rewriter.at(add).replace_op(add, arith.SubIOp(*add.operands))
    return "arith.subi %arg0, %arg0 : i32 %1 = arith.muli %0, %0"


def replace_by_values(add, multiply, box, rewriter):
    rewriter.replace_op(add, add.lhs)
    return "{ %0 = arith.muli %arg0, %arg0"


def replace_some_uses(add, multiply, box, rewriter):
    rewriter.replace_uses_if(add.result, add.lhs, lambda user: user is not multiply)
    return '"t.use"(%arg1, %arg0)'


def erase(add, multiply, box, rewriter):
    rewriter.erase_op(box)
    assert list(add.result.users) == [multiply]
    return "muli %0, %0 : i32 return"


def modify_fields(add, multiply, box, rewriter):
    rewriter.modify(multiply, rhs=add.lhs, overflow="nsw")
    return "arith.muli %0, %arg0 overflow<nsw>"


def modify_parts(add, multiply, box, rewriter):
    rewriter.set_operand(multiply, 0, add.lhs)
    rewriter.set_attributes(multiply, {"note": StringAttr("hi")})
    return 'arith.muli %arg0, %0 {note = "hi"}'


def move(add, multiply, box, rewriter):
    rewriter.after(box).move(multiply)
    return "() -> () %1 = arith.muli"


def split(add, multiply, box, rewriter):
    rest = rewriter.split_block(multiply)
    rewriter.replace_all_uses(add.result, rewriter.add_argument(rest, I32))
    rewriter.at_end(add.block).insert(cf.BranchOp(rest, [add.result]))
    return "%2 = arith.muli %1, %1"


def redirect(add, multiply, box, rewriter):
    rest = rewriter.split_block(multiply)
    branch = rewriter.at_end(add.block).insert(cf.BranchOp(rest))
    detour = rewriter.create_block(rest.parent, before=rest)
    rewriter.insert(cf.BranchOp(rest))
    rewriter.set_successors(branch, [detour])
    return "cf.br ^bb2 ^bb2:"


def inline_block(add, multiply, box, rewriter):
    rewriter.at(box).inline_block(box.regions[0].entry, [multiply.result])
    rewriter.erase_op(box)
    return '"t.use"(%1, %0) : (i32, i32) -> () return'


def merge_blocks(add, multiply, box, rewriter):
    block = rewriter.create_block(box.regions[0], [I32])
    rewriter.insert(kind("more").create(block.arguments))
    rewriter.merge_blocks(block, box.regions[0].entry, [add.lhs])
    return '-> () "t.more"(%arg0)'


def inline_region(add, multiply, box, rewriter):
    new = rewriter.at(box).insert(kind("new").create(regions=[Region()]))
    rewriter.inline_region(box.regions[0], new.regions[0])
    rewriter.erase_op(box)
    return '"t.new"() ({ ^bb0(%arg1: i32): "t.use"(%arg1, %0)'


def clone_region(add, multiply, box, rewriter):
    new = rewriter.at(box).insert(kind("new").create(regions=[Region()]))
    rewriter.clone_region(box.regions[0], new.regions[0])
    assert len(add.result.users) == 3
    return '"t.new"() ({ ^bb0(%arg1: i32): "t.use"(%arg1, %0)'


def erase_block(add, multiply, box, rewriter):
    rewriter.erase_block(box.regions[0].entry)
    assert list(add.result.users) == [multiply]
    return '"t.box"() ({ })'


EDITS = [replace_by_op, replace_by_values, replace_some_uses, erase, modify_fields, modify_parts]
EDITS += [
    move,
    split,
    redirect,
    inline_block,
    merge_blocks,
    inline_region,
    clone_region,
    erase_block,
]


@pytest.mark.parametrize("edit", EDITS)
def test_each_edit_is_made_at_once_and_can_be_undone(edit):
    module = program()
    before = snapshot(module)
    with pytest.raises(InterruptedError), transaction():
        expected = edit(*(find(module, name) for name in ("addi", "muli", "box")), Rewriter())
        verify(module)
        assert expected in flat(module)
        raise InterruptedError
    assert snapshot(module) == before


def test_an_inner_transaction_cancels_only_its_own_edits():
    module = program()
    with transaction():
        rewriter = Rewriter()
        rewriter.erase_op(find(module, "box"))
        with pytest.raises(InterruptedError), transaction():
            rewriter.modify(find(module, "addi"), overflow="nsw")
            raise InterruptedError
    assert names(module) == "addi muli" and "nsw" not in flat(module)


def test_a_new_op_has_the_location_of_the_one_it_is_made_for():
    add = find(program(), "addi")
    assert Rewriter().at(add).insert(arith.ConstantOp.of(1)).location is add.location


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda op, r: r.erase_op(op), ValueError, "cannot be erased while its results are used"),
        (lambda op, r: r.replace_op(op, []), ValueError, "has 1 result, but got 0 replacements"),
        (
            lambda op, r: r.modify(op, left=op.lhs),
            TypeError,
            "no operand or attribute called 'left'",
        ),
        (lambda op, r: r.insert(op.clone()), ValueError, "no insertion point"),
        (lambda op, r: r.at(op).insert(op), ValueError, "already in a block"),
        (lambda op, r: setattr(op, "lhs", op.rhs), AttributeError, "with rewriter.modify"),
        (lambda op, r: kind("a").create(regions=[op.block.parent]), ValueError, "take_region"),
    ],
)
def test_a_mistake_is_refused(mistake, error, message):
    module = program()
    before = snapshot(module)
    with pytest.raises(error, match=message):
        mistake(find(module, "addi"), Rewriter())
    assert snapshot(module) == before
