"""Each buffer is freed once, right after its last use. The interpreter's heap is the referee."""

import pytest

import conversion as c
from tests.dialects.bufferization.memory import graphs
from tests.dialects.bufferization.outcomes import FREE, Outcome, parsed

ADDRESS = "memref.extract_aligned_pointer_as_index"


def new(name):
    return f"{name} = memref.alloc() : !m\nlinalg.fill ins(%x : i32) outs({name} : !m)"


def function(body, others=""):
    return f"""{others}
    func.func @f(%given: !m, %x: i32, %p: i1) -> i32 {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      {body}
      %y = memref.load %last[%c0] : !m
      return %y : i32
    }}"""


def test_straight_code_gets_plain_frees_after_the_last_use_of_any_view():
    body = f"""
      {new("%a")}
      %view = memref.subview %a[1] [2] [1] : !m to memref<2xi32, strided<[1], offset: 1>>
      %v = memref.load %view[%c0] : memref<2xi32, strided<[1], offset: 1>>
      {new("%last")}"""
    outcome = Outcome(function(body), FREE)
    order = outcome.order("memref.alloc", "memref.load", "memref.dealloc", "scf.if", ADDRESS)
    assert order == ["memref.alloc", "memref.load", "memref.dealloc"] * 2


STATIC = {
    "both arms allocate": f"""
      %last = scf.if %p -> (!m) {{
        {new("%a")}
        scf.yield %a : !m
      }} else {{
        {new("%b")}
        scf.yield %b : !m
      }}""",
    "a loop replaces its buffer": f"""
      {new("%a")}
      %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%b = %a) -> (!m) {{
        {new("%next")}
        memref.copy %b, %next : !m to !m
        scf.yield %next : !m
      }}""",
    "a select of two buffers": f"""
      {new("%a")}
      {new("%b")}
      %last = arith.select %p, %a, %b : !m""",
    "a cycle of blocks replaces its buffer": f"""
      {new("%a")}
      cf.br ^head(%c0, %a : index, !m)
    ^head(%i: index, %last: !m):
      %more = arith.cmpi ult, %i, %c3 : index
      cf.cond_br %more, ^body, ^done
    ^body:
      {new("%next")}
      %j = arith.addi %i, %c1 : index
      cf.br ^head(%j, %next : index, !m)
    ^done:""",
}


@pytest.mark.parametrize("name", STATIC)
def test_ownership_is_static_where_all_paths_agree(name):
    before = [op.name for op in parsed(function(STATIC[name])).walk()]
    after = Outcome(function(STATIC[name]), FREE).names
    assert [name for name in after if name != "memref.dealloc"] == before


def test_a_flag_travels_with_a_buffer_that_is_only_sometimes_owned():
    body = f"""
      %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%b = %given) -> (!m) {{
        %either = scf.if %p -> (!m) {{
          {new("%next")}
          scf.yield %next : !m
        }} else {{
          scf.yield %b : !m
        }}
        scf.yield %either : !m
      }}"""
    outcome = Outcome(function(body), FREE)
    assert "-> (memref<4xi32>, i1)" in outcome.text
    assert (outcome.copies, outcome.count[ADDRESS]) == (0, 0)


def test_a_free_on_every_path_is_kept():
    body = f"{new('%a')}\n{new('%last')}\nmemref.dealloc %a : !m"
    assert Outcome(function(body), FREE).frees == 2


def test_a_free_on_some_paths_is_completed():
    body = f"{new('%a')}\nscf.if %p {{ memref.dealloc %a : !m }}\n{new('%last')}"
    assert Outcome(function(body), FREE).frees == 2


def test_running_it_again_changes_nothing():
    once = Outcome(function(STATIC["a loop replaces its buffer"]), FREE).text
    assert Outcome(once, FREE).text == once


def test_a_call_keeps_its_aliasing_while_an_outside_caller_gets_a_copy():
    same = "func.func @same(%m: !m) -> !m { return %m : !m }"
    body = f"""
      {new("%last")}
      %alias = call @same(%last) : (!m) -> !m
      %one = arith.constant 1 : i32
      memref.store %one, %alias[%c0] : !m"""
    outcome = Outcome(function(body, same), FREE)
    assert outcome.copies == 1
    assert outcome.text.count("call @same_impl(") == 2


def test_an_indirect_call_may_return_a_variable():
    others = """
    memref.global "private" @state : !m = dense<5>
    func.func private @get() -> !m {
      %m = memref.get_global @state : !m
      return %m : !m
    }"""
    body = """
      %callee = constant @get : () -> !m
      %alias = call_indirect %callee() : () -> !m
      memref.store %x, %alias[%c0] : !m
      %last = call @get() : () -> !m"""
    assert Outcome(function(body, others), FREE).count[ADDRESS] > 0


def test_a_buffer_that_an_unknown_op_sees_lives_to_the_end_of_its_block():
    body = f'{new("%a")}\n"my.keep"(%a) : (!m) -> ()\n{new("%last")}'
    module = parsed(function(body))
    c.run_passes(module, "pack-buffers", FREE)
    names = [op.name for op in module.walk()]
    assert names.count("memref.alloc") == 2
    assert names[-4:] == ["memref.load", "memref.dealloc", "memref.dealloc", "func.return"]


def test_realloc_clone_and_conditional_dealloc_are_understood():
    body = f"""
      {new("%a")}
      %twin = bufferization.clone %a : !m to !m
      %true = arith.constant true
      %owned = bufferization.dealloc (%a, %a : !m, !m) if (%true, %p) retain (%twin : !m)
      %long = memref.realloc %twin : !m to memref<8xi32>
      %last = memref.realloc %long : memref<8xi32> to !m"""
    outcome = Outcome(function(body), "convert-bufferization-to-memref", FREE)
    assert outcome.allocations == 4
    assert not outcome.order("memref.realloc", "bufferization.clone", "bufferization.dealloc")


def test_a_buffer_in_a_region_of_an_unknown_op_lives_to_the_end_of_its_block():
    body = f"""
      {new("%a")}
      %token = "my.start"() ({{
        memref.store %x, %a[%c0] : !m
        "my.end"() : () -> ()
      }}) : () -> i32
      {new("%last")}
      "my.wait"(%token) : (i32) -> ()"""
    module = parsed(function(body))
    c.run_passes(module, "pack-buffers", FREE)
    names = [op.name for op in module.walk()]
    assert names.count("memref.alloc") == names.count("memref.dealloc") == 2
    assert names.index("my.wait") < names.index("memref.dealloc")


def test_a_view_of_reshaped_bytes_keeps_them_alive():
    part = """
    func.func private @part(%bytes: memref<64xi8>) -> !m {
      %shift = arith.constant 16 : index
      %view = memref.view %bytes[%shift][] : memref<64xi8> to !m
      return %view : !m
    }"""
    body = """
      %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%b = %given) -> (!m) {
        %square = memref.alloc() : memref<8x8xi8>
        %flat = memref.collapse_shape %square [[0, 1]] : memref<8x8xi8> into memref<64xi8>
        %next = func.call @part(%flat) : (memref<64xi8>) -> !m
        memref.copy %b, %next : !m to !m
        scf.yield %next : !m
      }"""
    assert Outcome(function(body, part), FREE).copies == 1


def test_the_copy_of_an_unranked_result_leaves_no_shape_behind():
    outcome = Outcome(
        "func.func @f(%m: memref<*xi32>) -> memref<*xi32> { return %m : memref<*xi32> }", FREE
    )
    assert (outcome.allocations, outcome.frees) == (2, 1)


@pytest.mark.parametrize("seed", range(12))
def test_blocks_that_branch_anywhere(seed):
    once = Outcome(graphs.program(seed), FREE)
    assert Outcome(once.text, FREE).allocations >= once.allocations > 0


def test_a_free_at_the_start_of_a_block_hides_no_alias_of_its_argument():
    text = f"""
    func.func @f(%x: i32, %p: i1) -> !m {{
      {new("%a")}
      {new("%b")}
      {new("%c")}
      %either = arith.select %p, %a, %b : !m
      cf.br ^end(%either, %c : !m, !m)
    ^end(%result: !m, %unused: !m):
      %c0 = arith.constant 0 : index
      %y = memref.load %a[%c0] : !m
      %z = memref.load %b[%c0] : !m
      return %result : !m
    }}"""
    assert Outcome(text, FREE).frees == 3


def test_a_private_function_that_is_seen_alone_keeps_its_aliasing():
    same = "func.func private @same(%m: !m) -> !m { return %m : !m }"
    body = f"""
      {new("%last")}
      %alias = call @same(%last) : (!m) -> !m
      %one = arith.constant 1 : i32
      memref.store %one, %alias[%c0] : !m"""
    assert Outcome(function(body, same), f"func.func({FREE})").count[ADDRESS] > 0


@pytest.mark.parametrize(
    ("offset", "stride", "layout"),
    [(0, 0, "[0]"), (3, -1, "[-1], offset: 3"), ("%c3", -1, "[-1], offset: ?")],
)
def test_a_result_is_copied_whatever_its_strides(offset, stride, layout):
    view = f"memref<4xi32, strided<{layout}>>"
    text = f"""
    func.func @f(%m: !m) -> {view} {{
      %c3 = arith.constant 3 : index
      %r = memref.reinterpret_cast %m to offset: [{offset}], sizes: [4], strides: [{stride}]
        : !m to {view}
      return %r : {view}
    }}"""
    assert Outcome(text, FREE).copies == 1


def test_a_view_whose_allocation_is_out_of_sight_is_freed_last(capsys):
    halves = """
    func.func private @halves(%x: i32) -> (!m, !m) {
      %c0 = arith.constant 0 : index
      %c16 = arith.constant 16 : index
      %bytes = memref.alloc() : memref<32xi8>
      %low = memref.view %bytes[%c0][] : memref<32xi8> to !m
      %high = memref.view %bytes[%c16][] : memref<32xi8> to !m
      linalg.fill ins(%x : i32) outs(%low : !m)
      linalg.fill ins(%x : i32) outs(%high : !m)
      return %low, %high : !m, !m
    }"""
    both = "%low, %last = func.call @halves(%x) : (i32) -> (!m, !m)"
    assert Outcome(function(both, halves), FREE).frees > 0
    only_one = f"%last = scf.execute_region -> !m {{\n{both}\nscf.yield %last : !m\n}}"
    assert Outcome(function(only_one, halves), FREE).frees > 0
    assert "never freed" not in capsys.readouterr().err
