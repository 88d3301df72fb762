"""Ops whose meaning depends on the op around them are neither merged with others nor moved."""

from conversion import (
    INDEX,
    Attr,
    ConstantLike,
    Dialect,
    Effect,
    IndexType,
    Op,
    Result,
    always,
    parse,
    run_passes,
)
from dialects import linalg
from tests.rewrite.plugins import registered


class LaneOp(Op, name="context.lane", effects=Effect.NONE, format="attr-dict"):
    result: Result[IndexType] = always(INDEX)


class LocalOp(ConstantLike, name="context.local", effects=Effect.NONE, format="$value attr-dict"):
    depends_on_parent = True

    value: Attr[int]
    result: Result[IndexType] = always(INDEX)


context = registered(Dialect("context", ops=[LaneOp, LocalOp]))


def generic(name, body):
    return f"""linalg.generic {{indexing_maps = [affine_map<(d) -> (d)>],
      iterator_types = ["parallel"]}} outs(%m : memref<3xindex>) {{
      ^bb0({name}: index):
        {body}
      }}"""


def nested(definition):
    """The definition twice in an outer body, and once in an inner one."""
    inner = generic("%y", f"%c = {definition}\nlinalg.yield %c : index")
    body = f"%a = {definition}\n%b = {definition}\nvector.print %a : index\n{inner}"
    outer = generic("%x", f"{body}\nlinalg.yield %b : index")
    return parse(f"func.func @f(%m: memref<3xindex>) {{\n{outer}\nreturn }}")


def parents(module, kind):
    return [op.parent_op for op in module.find(kind)]


def test_cse_merges_them_only_within_one_region():
    for definition, kind in ("linalg.index 0 : index", linalg.IndexOp), ("context.lane", LaneOp):
        run_passes(module := nested(definition), "cse")
        assert parents(module, kind) == module.find(linalg.GenericOp)


def test_such_a_constant_is_not_hoisted():
    run_passes(module := nested("context.local 1"), "canonicalize", "cse")
    assert parents(module, LocalOp) == module.find(linalg.GenericOp)
