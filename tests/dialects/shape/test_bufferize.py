"""Each op on extent tensors computes the same on buffers, whatever its types know of the ranks."""

import pytest

import conversion as c
from conversion.testing import check_passes

COMPUTATIONS = {
    "broadcast": "%r = shape.broadcast %a, %b : !a, !b -> !e",
    "broadcast of three": "%r = shape.broadcast %b, %a, %b : !b, !a, !b -> !e",
    "broadcast that may fail": """%s = shape.broadcast %a, %b : !a, !b -> !shape.shape
        %r = shape.to_extent_tensor %s : !shape.shape -> !e""",
    "concat": "%r = shape.concat %a, %b : !a, !b -> !e",
    "concat with a shape": """%s = shape.from_extent_tensor %b : !b
        %r = shape.concat %s, %a : !shape.shape, !a -> !e""",
    "any": "%r = shape.any %a, %a : !a, !a -> !e",
    "meet": "%s = shape.meet %a, %a : !a, !a -> !a %r = tensor.cast %s : !a to !e",
    "split_at": """%minus = arith.constant -1 : index
        %p:2 = "shape.split_at"(%a, %minus) : (!a, index) -> (!e, !e)
        %q:2 = "shape.split_at"(%p#0, %n) : (!e, index) -> (!e, !e)
        %s = shape.concat %p#1, %q#1 : !e, !e -> !e
        %r = shape.concat %s, %q#0 : !e, !e -> !e""",
    "const_shape": """%s = shape.const_shape [9, 8, 7, 6, 5, 4, 3, 2, 1, 0] : tensor<10xindex>
        %r = tensor.cast %s : tensor<10xindex> to !e""",
    "value_as_shape": """%ints = arith.constant dense<[5, 7]> : tensor<2xi32>
        %r = shape.value_as_shape %ints : tensor<2xi32> -> !e""",
    "counts": """%x = shape.rank %a : !a -> index
        %y = shape.num_elements %a : !a -> index
        %z = shape.get_extent %a, %n : !a, index -> index
        %size = shape.num_elements %b : !b -> !shape.size
        %w = shape.size_to_index %size : !shape.size
        %d = shape.dim %a, %c0 : !a, index -> index
        %s = shape.from_extents %x, %y, %z, %w, %d : index, index, index, index, index
        %r = shape.to_extent_tensor %s : !shape.shape -> !e""",
    "predicates": """%other = shape.const_shape [3, 2] : tensor<2xindex>
        %p = shape.shape_eq %a, %a, %a : !a, !a, !a
        %q = shape.shape_eq %a, %b : !a, !b
        %s = shape.is_broadcastable %a, %b : !a, !b
        %t = shape.is_broadcastable %b, %other, %a : !b, tensor<2xindex>, !a
        %u = shape.shape_eq %other, %b : tensor<2xindex>, !b
        %all = tensor.from_elements %p, %q, %s, %t, %u : tensor<5xi1>
        %numbers = arith.index_castui %all : tensor<5xi1> to tensor<5xindex>
        %r = tensor.cast %numbers : tensor<5xindex> to !e""",
    "reduce": """%r = shape.reduce(%a, %first) : !a -> !e {
        ^bb0(%i: index, %extent: index, %so_far: !e):
          %twice = arith.addi %extent, %extent : index
          %next = tensor.insert %twice into %so_far[%i] : !e
          shape.yield %next : !e
        }""",
    "constraints": """%p = shape.cstr_broadcastable %a, %b : !a, !b
        %q = shape.cstr_eq %a, %a : !a, !a
        %w = shape.assuming_all %p, %q
        %r = shape.assuming %w -> (!e) { shape.assuming_yield %first : !e }""",
}
RANKS = {"static": ("3", "2"), "dynamic": ("?", "?"), "mixed": ("?", "2")}


def program(body, ranks):
    return f"""
    !e = tensor<?xindex>
    !a = tensor<{ranks[0]}xindex>
    !b = tensor<{ranks[1]}xindex>
    func.func @main(%flag: i1) -> !e {{
      %c0 = arith.constant 0 : index
      %n = arith.index_castui %flag : i1 to index
      %known_a = arith.constant dense<[2, 1, 4]> : tensor<3xindex>
      %known_b = arith.constant dense<[3, 1]> : tensor<2xindex>
      %a = tensor.cast %known_a : tensor<3xindex> to !a
      %b = tensor.cast %known_b : tensor<2xindex> to !b
      %first = tensor.cast %known_a : tensor<3xindex> to !e
      {body}
      return %r : !e
    }}"""


@pytest.mark.parametrize("ranks", RANKS)
@pytest.mark.parametrize("name", COMPUTATIONS)
def test_no_tensor_is_left(name, ranks):
    module = c.parse(program(COMPUTATIONS[name], RANKS[ranks]))
    check_passes(module, "bufferize", inputs=3)
    assert "tensor<" not in c.to_text(module, local_scope=True)


@pytest.mark.parametrize("ranks", RANKS)
def test_a_constraint_that_fails_on_tensors_fails_on_buffers(ranks):
    body = "%w = shape.cstr_eq %a, %b : !a, !b %r = tensor.cast %a : !a to !e"
    module = c.parse(program(body, RANKS[ranks]))
    c.run_passes(module, "bufferize")
    with pytest.raises(c.Fault, match="the shapes differ"):
        c.call(module, "main", True)
