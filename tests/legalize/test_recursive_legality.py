"""An op shields its body from when it is legal, whoever made it so."""

import pytest

from conversion import Block, Builder, Region, apply_partial_conversion
from tests.toy import becomes, find, function, kind, names, on, patterns, target_of

BOX = '"t.box"() ({ "t.a"() : () -> () }) : () -> ()\n"t.a"() : () -> ()\nreturn'


def move_body(op, adaptor, rewriter):
    rewriter.replace_op(op, kind("sealed").create(regions=[rewriter.take_region(op.regions[0])]))


def build_body(op, adaptor, rewriter):
    Builder(body := Block()).insert(kind("a").create())
    rewriter.replace_op(op, kind("sealed").create(regions=[Region(body)]))


def fill_body(op, adaptor, rewriter):
    rewriter.replace_op(op, sealed := kind("sealed").create(regions=[Region()]))
    rewriter.create_block(sealed.regions[0])
    rewriter.insert(kind("a").create())


def convert(root, rewrite):
    target = target_of("b sealed", "a box")
    target.mark_op_recursively_legal("t.sealed")
    apply_partial_conversion(root, target, patterns(on("box", rewrite), on("a", becomes("b"))))


@pytest.mark.parametrize("rewrite", [move_body, build_body, fill_body])
def test_a_new_op_shields_what_a_pattern_puts_in_it(rewrite):
    convert(module := function(BOX), rewrite)
    assert names(module) == "sealed a b"


def test_an_op_around_the_root_shields_nothing():
    module = function(BOX.replace("t.box", "t.sealed"))
    convert(find(module, "a"), move_body)
    assert names(module) == "sealed b a"
