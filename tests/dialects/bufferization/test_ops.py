"""Each op on tensors computes the same on buffers, in one conversion and in several."""

import pytest

from tests.dialects.bufferization.outcomes import ONE_SHOT, Outcome

ARGUMENTS = "%t: !t, %w: !wide, %q: !square, %d: tensor<?xi32>, %x: i32, %p: i1"
GAPS = "%gaps = tensor.extract_slice %q[0, 0] [2, 2] [2, 2] : !square to tensor<2x2xi32>"
WHERE = "%where = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>"
LANES = """
    %lanes = arith.constant dense<[3, 1]> : vector<2xi32>
    %mask = vector.constant_mask [1] : vector<2xi1>
    %v = vector.broadcast %x : i32 to vector<2xi32>"""
UNRANKED = "%u = tensor.cast %q : !square to tensor<*xi32>"

OPS = {
    "collapse with gaps": ("!t", f"""{GAPS}
        %r = tensor.collapse_shape %gaps [[0, 1]] : tensor<2x2xi32> into !t"""),
    "collapse a unit stride": ("tensor<i32>", """
        %s = tensor.extract_slice %t[0] [1] [1] : !t to tensor<1xi32>
        %r = tensor.collapse_shape %s [] : tensor<1xi32> into tensor<i32>"""),
    "expand": ("tensor<2x4xi32>", """
        %r = tensor.expand_shape %w [[0, 1]] output_shape [2, 4] : !wide into tensor<2x4xi32>"""),
    "reshape": ("!t", f"""{GAPS}
        %shape = arith.constant dense<4> : tensor<1xindex>
        %r = tensor.reshape %gaps(%shape) : (tensor<2x2xi32>, tensor<1xindex>) -> !t"""),
    "a row": ("!t", "%r = tensor.extract_slice %q[2, 0] [1, 4] [1, 1] : !square to !t"),
    "no elements": ("tensor<0xi32>", """
        %r = tensor.extract_slice %t[1] [0] [1] : !t to tensor<0xi32>"""),
    "concat": ("tensor<?xi32>", """
        %r = tensor.concat dim(0) %d, %t, %d
            : (tensor<?xi32>, !t, tensor<?xi32>) -> tensor<?xi32>"""),
    "computed pad": ("tensor<?xi32>", """
        %r = tensor.pad %d low[2] high[1] {
        ^bb0(%i: index):
          %y = arith.index_cast %i : index to i32
          tensor.yield %y : i32
        } : tensor<?xi32> to tensor<?xi32>"""),
    "generate": ("!t", """
        %r = tensor.generate {
        ^bb0(%i: index):
          %y = tensor.extract %q[%i, %i] : !square
          tensor.yield %y : i32
        } : !t"""),
    "gather": ("tensor<2x4xi32>", f"""{WHERE}
        %r = tensor.gather %q[%where] gather_dims([0])
            : (!square, tensor<2x1xindex>) -> tensor<2x4xi32>"""),
    "scatter": ("!t", f"""{WHERE}
        %s = tensor.splat %x : tensor<2x1xi32>
        %r = tensor.scatter %s into %t[%where] scatter_dims([0]) unique
            : (tensor<2x1xi32>, !t, tensor<2x1xindex>) -> !t"""),
    "elementwise without a rank": ("!square", f"""{UNRANKED}
        %sum = arith.addi %u, %u : tensor<*xi32>
        %r = tensor.cast %sum : tensor<*xi32> to !square"""),
    "select by element": ("!t", """
        %k = arith.constant dense<2> : !t
        %less = arith.cmpi slt, %t, %k : !t
        %r = arith.select %less, %t, %k : tensor<4xi1>, !t"""),
    "pack": ("tensor<2x3xi32>", """
        %e = tensor.empty() : tensor<2x3xi32>
        %r = linalg.pack %t padding_value(%x
            : i32) inner_dims_pos = [0] inner_tiles = [3] into %e : !t -> tensor<2x3xi32>"""),
    "unpack": ("!t", f"""{GAPS}
        %r = linalg.unpack %gaps inner_dims_pos = [0] inner_tiles = [2] into %t
            : tensor<2x2xi32> -> !t"""),
    "reduce": ("!t", """
        %r = linalg.reduce { arith.addi } ins(%q : !square) outs(%t : !t) dimensions = [1]"""),
    "masked write": ("!t", f"""{LANES}
        %r = vector.mask %mask {{ vector.transfer_write %v, %t[%c1] : vector<2xi32>, !t }}
            : vector<2xi1> -> !t"""),
    "vector gather": ("!t", f"""{LANES}
        %g = vector.gather %w[%c1] [%lanes], %mask, %v
            : !wide, vector<2xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
        %r = vector.transfer_write %g, %t[%c1] : vector<2xi32>, !t"""),
    "switch": ("!t", """
        %case = arith.index_castui %p : i1 to index
        %r = scf.index_switch %case -> !t
        case 1 {
          %a = tensor.insert %x into %t[%c1] : !t
          scf.yield %a : !t
        }
        default {
          scf.yield %t : !t
        }"""),
    "affine": ("!t", """
        %r = affine.for %i = 0 to 4 iter_args(%u = %t) -> (!t) {
          %next = affine.if affine_set<(i) : (i - 2 >= 0)>(%i) -> !t {
            %a = tensor.insert %x into %u[%i] : !t
            affine.yield %a : !t
          } else {
            affine.yield %u : !t
          }
          affine.yield %next : !t
        }"""),
    "assuming": ("!t", """
        %witness = shape.const_witness true
        %r = shape.assuming %witness -> (!t) {
          %a = tensor.insert %x into %t[%c1] : !t
          shape.assuming_yield %a : !t
        }"""),
    "materialize": ("!t", """
        %own = bufferization.alloc_tensor() copy(%t) : !t
        %s = tensor.splat %x : !t
        %r = bufferization.materialize_in_destination %s in %own : (!t, !t) -> !t"""),
    "a tensor is a snapshot": ("!t", """
        %m = bufferization.to_buffer %t : !t to !m
        %r = bufferization.to_tensor %m : !m to !t
        memref.store %x, %m[%c1] : !m"""),
}  # fmt: skip
DIALECTS = [
    "func",
    "affine",
    "arith",
    "bufferization",
    "linalg",
    "scf",
    "shape",
    "tensor",
    "vector",
]


def program(name):
    type_, body = OPS[name]
    return f"""
    func.func @f({ARGUMENTS}) -> ({type_}, !t) {{
      %c1 = arith.constant 1 : index
      {body}
      return %r, %t : {type_}, !t
    }}"""


@pytest.mark.parametrize("name", OPS)
def test_no_tensor_is_left(name):
    for pipeline in "bufferize", ONE_SHOT:
        assert "tensor<" not in Outcome(program(name), pipeline).text


@pytest.mark.parametrize("name", OPS)
def test_one_dialect_at_a_time(name):
    text = program(name)
    for dialect in reversed(DIALECTS):
        if f"{dialect}." in text:
            text = Outcome(text, f"{dialect}-bufferize").text
    assert "tensor<" not in Outcome(text, "finalizing-bufferize").text


def test_a_tensor_of_rank_0_expands_to_dynamic_sizes():
    text = """
    func.func @f(%t: tensor<i32>) -> tensor<?x1xi32> {
      %c1 = arith.constant 1 : index
      %r = tensor.expand_shape %t [] output_shape [%c1, 1] : tensor<i32> into tensor<?x1xi32>
      return %r : tensor<?x1xi32>
    }"""
    assert Outcome(text, ONE_SHOT).copies == 0


@pytest.mark.parametrize(
    ("window", "copies"), [("[1, 1] [2, 2] [1, 1]", 3), ("[1, 0] [2, 4] [1, 1]", 0)]
)
def test_gathers_and_scatters_get_buffers_without_gaps(window, copies):
    part = f"tensor<2x{window[11]}xi32>"
    types = f"{part}, vector<2xindex>, vector<2xi1>, vector<2xi32>"
    text = f"""
    func.func @f(%t: !square, %v: vector<2xi32>) -> (!square, vector<2xi32>) {{
      %c0 = arith.constant 0 : index
      %offsets = arith.constant dense<[3, 1]> : vector<2xindex>
      %all = arith.constant dense<true> : vector<2xi1>
      %own = arith.addi %t, %t : !square
      %part = tensor.extract_slice %own{window} : !square to {part}
      %old = vector.gather %part[%c0, %c0] [%offsets], %all, %v : {types} into vector<2xi32>
      %new = vector.scatter %part[%c0, %c0] [%offsets], %all, %v : {types} -> {part}
      %r = tensor.insert_slice %new into %own{window} : {part} into !square
      return %r, %old : !square, vector<2xi32>
    }}"""
    assert Outcome(text, "bufferize").copies == copies


def test_a_reshape_reads_its_sizes_where_they_lie():
    text = """
    func.func @f(%x: i32) -> tensor<?x?xi32> {
      %t = tensor.splat %x : !wide
      %table = arith.constant dense<[2, 0, 4]> : tensor<3xi32>
      %sizes = tensor.extract_slice %table[0] [2] [2] : tensor<3xi32> to tensor<2xi32>
      %r = tensor.reshape %t(%sizes) : (!wide, tensor<2xi32>) -> tensor<?x?xi32>
      return %r : tensor<?x?xi32>
    }"""
    assert Outcome(text, ONE_SHOT).copies == 0


def test_a_gather_from_one_dimension_of_unknown_stride_copies_nothing():
    text = """
    func.func @f(%t: !t, %v: vector<2xi32>, %mask: vector<2xi1>) -> vector<2xi32> {
      %c0 = arith.constant 0 : index
      %offsets = arith.constant dense<[3, 1]> : vector<2xindex>
      %r = vector.gather %t[%c0] [%offsets], %mask, %v
        : !t, vector<2xindex>, vector<2xi1>, vector<2xi32> into vector<2xi32>
      return %r : vector<2xi32>
    }"""
    assert Outcome(text, ONE_SHOT).copies == 0


def test_an_unranked_reshape_is_known_to_have_no_gaps():
    text = """
    func.func @f(%x: i32, %i: index) -> !wide {
      %t = tensor.splat %x : !wide
      %two = arith.constant dense<[2, 4]> : tensor<2xi32>
      %one = arith.constant dense<8> : tensor<1xi32>
      %u = tensor.reshape %t(%two) : (!wide, tensor<2xi32>) -> tensor<*xi32>
      %r = tensor.reshape %u(%one) : (tensor<*xi32>, tensor<1xi32>) -> !wide
      return %r : !wide
    }"""
    outcome = Outcome(text, ONE_SHOT)
    assert outcome.copies == 0
    assert "(memref<*xi32>," not in outcome.text
