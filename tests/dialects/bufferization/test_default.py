"""What `--bufferize` saves, and how its functions are called."""

import conversion as c
from benchmarks.networks import MODELS
from tests.dialects.bufferization.outcomes import ONE_SHOT, Outcome, parsed

SMALLEST = "bufferize{prefer=memory}"
WRITABLE = "{bufferization.writable = true}"
SET = """
func.func @f(%t: !t ATTRIBUTES, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %a = tensor.insert %x into %t[%c0] : !t
  %y = tensor.extract %a[%c0] : !t
  return %y : i32
}"""
TRANSPOSED = """
func.func @f(%a: !square, %b: !square) -> !square {
  %e = tensor.empty() : !square
  %turned = linalg.transpose ins(%a : !square) outs(%e : !square) permutation = [1, 0]
  %r = linalg.matmul ins(%turned, %b : !square, !square) outs(%b : !square) -> !square
  return %r : !square
}"""
REPEATED = """
func.func @f(%row: !t, %b: !square) -> !square {
  %e = tensor.empty() : !square
  %rows = linalg.broadcast ins(%row : !t) outs(%e : !square) dimensions = [0]
  %r = linalg.matmul ins(%rows, %b : !square, !square) outs(%b : !square) -> !square
  return %r : !square
}"""


def test_an_argument_is_written_only_if_it_is_marked():
    assert Outcome(SET.replace("ATTRIBUTES", ""), "bufferize").copies == 1
    assert Outcome(SET.replace("ATTRIBUTES", WRITABLE), "bufferize").allocations == 0


def test_the_caller_owns_each_result():
    text = """
    func.func @f(%t: !t, %x: i32) -> (!t, !t, !t, !t) {
      %new = tensor.splat %x : !t
      %k = arith.constant dense<3> : !t
      return %t, %new, %new, %k : !t, !t, !t, !t
    }"""
    outcome = Outcome(text, "bufferize")
    assert (outcome.allocations, outcome.copies, outcome.frees) == (4, 3, 0)


def test_an_elementwise_op_reuses_an_input_that_dies():
    text = """
    func.func @f(%t: !t) -> !t {
      %a = arith.addi %t, %t : !t
      %b = arith.muli %a, %t : !t
      %c = arith.subi %t, %b : !t
      return %c : !t
    }"""
    assert Outcome(text, "bufferize").allocations == 1


def test_producers_write_into_their_place_in_a_concat():
    text = """
    func.func @f(%t: !t) -> !wide {
      %a = arith.addi %t, %t : !t
      %b = arith.muli %t, %a : !t
      %both = tensor.concat dim(0) %a, %b : (!t, !t) -> !wide
      return %both : !wide
    }"""
    outcome = Outcome(text, "bufferize")
    assert (outcome.allocations, outcome.copies) == (1, 0)


def test_a_pad_fills_only_its_border():
    text = """
    func.func @f(%t: !t, %x: i32) -> !wide {
      %a = arith.addi %t, %t : !t
      %padded = tensor.pad %a low[1] high[3] {
      ^bb0(%i: index):
        tensor.yield %x : i32
      } : !t to !wide
      return %padded : !wide
    }"""
    outcome = Outcome(text, "bufferize")
    fills = [op for op in outcome.module.walk() if op.name == "linalg.fill"]
    assert [op.operands[1].type.shape for op in fills] == [(1,), (3,)]
    assert (outcome.allocations, outcome.copies) == (1, 0)


def test_a_producer_that_reads_the_window_is_not_forwarded_into_it():
    text = """
    func.func @f(%w: !wide) -> !wide {
      %own = arith.addi %w, %w : !wide
      %s = tensor.extract_slice %own[0] [4] [1] : !wide to !t
      %a = arith.addi %s, %s : !t
      %r = tensor.insert_slice %a into %own[1] [4] [1] : !t into !wide
      return %r : !wide
    }"""
    assert Outcome(text, "bufferize").copies == 1


def test_a_transpose_that_is_returned_is_computed():
    outcome = Outcome(TRANSPOSED.replace("return %r", "return %turned"), SMALLEST)
    assert outcome.order("linalg.transpose", "memref.transpose") == ["linalg.transpose"]


def test_a_broadcast_is_a_view_where_the_release_has_strides_of_zero():
    assert "strided<[0, 1]>" in Outcome(REPEATED, "bufferize").text
    module = parsed(REPEATED)
    module.file.release = 19
    c.run_passes(module, "bufferize")
    assert "linalg.broadcast" in c.to_text(module)


def test_a_network_needs_little_but_an_arena_and_its_result():
    for model in MODELS.values():
        module = c.parse(model.program(is_dynamic=False))
        c.run_passes(module, SMALLEST)
        forward = next(op for op in module.find(c.FunctionLike) if op.symbol == "forward")
        assert [op.name for op in forward.walk()].count("memref.alloc") <= 3


def test_a_pad_that_an_earlier_pass_filled_whole_keeps_its_copy():
    text = """
    func.func @f(%t: !t, %x: i32) -> !wide {
      %a = arith.addi %t, %t : !t
      %b = arith.muli %a, %t : !t
      %r = tensor.pad %b low[1] high[3] {
      ^bb0(%i: index):
        tensor.yield %x : i32
      } : !t to !wide
      return %r : !wide
    }"""
    assert Outcome(text, "bufferize").copies == 0
    assert Outcome(text, ONE_SHOT, "bufferize").copies == 1


def test_a_window_that_the_next_iteration_reads_by_another_name_keeps_its_copy():
    text = """
    func.func @f(%given: memref<8xi32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %whole = memref.alloc() : memref<8xi32>
      scf.for %i = %c0 to %c3 step %c1 iter_args(%last = %given) -> (memref<8xi32>) {
        %part = memref.alloc() : !m
        %x = arith.index_cast %i : index to i32
        linalg.fill ins(%x : i32) outs(%part : !m)
        %y = memref.load %last[%c0] : memref<8xi32>
        vector.print %y : i32
        %window = memref.subview %whole[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1]>>
        memref.copy %part, %window : !m to memref<4xi32, strided<[1]>>
        scf.yield %whole : memref<8xi32>
      }
      return
    }"""
    assert Outcome(text, "bufferize").copies == 1


def test_pieces_and_borders_that_must_be_empty_take_no_window():
    text = """
    func.func @f(%t: !t, %x: i32) -> !t {
      %c0 = arith.constant 0 : index
      %none = tensor.empty(%c0) : tensor<?xi32>
      %same = tensor.pad %t low[0] high[%c0] {
      ^bb0(%i: index):
        tensor.yield %x : i32
      } : !t to !t
      %r = tensor.concat dim(0) %same, %none : (!t, tensor<?xi32>) -> !t
      return %r : !t
    }"""
    assert Outcome(text, "bufferize").count["linalg.fill"] == 0


def test_release_15_gets_no_transposed_view():
    module = parsed(TRANSPOSED)
    module.file.release = 15
    c.run_passes(module, SMALLEST)
    assert "memref.transpose" not in [op.name for op in module.walk()]


def test_release_15_gets_no_known_offset_beside_an_unknown_stride():
    module = parsed("""
    func.func @f(%t: tensor<?x?xi32>, %i: index) -> i32 {
      %corner = tensor.extract_slice %t[0, 0] [2, 2] [1, 1] : tensor<?x?xi32> to tensor<2x2xi32>
      %x = tensor.extract %corner[%i, %i] : tensor<2x2xi32>
      return %x : i32
    }""")
    module.file.release = 15
    c.run_passes(module, "bufferize")
    assert "(d0, d1)[s0, s1] -> (d0 * s1 + s0 + d1)" in c.to_text(module)


def test_a_buffer_leaves_a_loop_that_may_not_run_for_a_negative_size():
    text = """
    func.func @f(%p: i1, %x: i32) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %trips = arith.index_castui %p : i1 to index
      %size = arith.subi %trips, %c1 : index
      scf.for %i = %c0 to %trips step %c1 {
        %m = memref.alloc(%size) : memref<?xi32>
        linalg.fill ins(%x : i32) outs(%m : memref<?xi32>)
      }
      return
    }"""
    order = Outcome(text, "bufferize").order("memref.alloc", "scf.for")
    assert order == ["memref.alloc", "scf.for"]


def test_a_packed_buffer_lent_to_a_call_keeps_no_other_from_being_freed():
    text = """
    func.func private @square(%t: !t {bufferization.writable = false}) -> !t {
      %r = arith.muli %t, %t : !t
      return %r : !t
    }
    func.func @f(%t: !t, %x: i32, %n: index) -> !t {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %sum = arith.addi %t, %t : !t
      %r:3 = scf.for %i = %c0 to %n step %c1
          iter_args(%a = %sum, %b = %sum, %c = %sum) -> (!t, !t, !t) {
        %lent = tensor.splat %x : !t
        %unused = func.call @square(%lent) : (!t) -> !t
        %again = tensor.splat %x : !t
        %neither = func.call @square(%again) : (!t) -> !t
        scf.yield %b, %b, %c : !t, !t, !t
      }
      return %t : !t
    }"""
    assert "memref.view" in Outcome(text.replace("!t", "tensor<32xi32>"), SMALLEST).text
