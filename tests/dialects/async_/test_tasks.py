"""Tasks see the tensors that they were started with, and their buffers are freed once, in time."""

import pytest

import conversion as c
from conversion.testing import check_passes
from dialects import async_
from tests.dialects.bufferization.outcomes import FREE, ONE_SHOT, Outcome, parsed

each_pipeline = pytest.mark.parametrize(
    "passes", [["bufferize"], [ONE_SHOT, FREE]], ids=["default", "one-shot"]
)


def checked(text, *passes):
    """A function that takes or gives a value cannot be run on its own, but `@main` must be."""
    module = parsed(text)
    report = check_passes(module, *passes, allow_unchecked=True)
    assert report.compared and "@main" not in str(list(map(str, report.unchecked)))
    return module


def program(body, helpers=""):
    """`@main` returns `%r`, and starts with a tensor `%a` in a buffer of its own."""
    return f"""
    !v = !async.value<!t>
    !dynamic = !async.value<tensor<?xi32>>
    {helpers}
    func.func @main(%c: i1, %x: i32, %y: i32) -> !t {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %a = tensor.from_elements %x, %y, %x, %y : !t
      {body}
      return %r : !t
    }}"""


DOUBLE = "async.execute -> !v { %d = arith.addi %a, %a : !t async.yield %d : !t }"

PROGRAMS = {
    "a captured tensor is written before the await": """
        %t, %v = async.execute -> !async.value<i32> {
          %e = tensor.extract %a[%c0] : !t async.yield %e : i32
        }
        %b = tensor.insert %y into %a[%c0] : !t
        %e = async.await %v : !async.value<i32>
        %r = tensor.insert %e into %b[%c1] : !t""",
    "a task yields what it captured": """
        %t, %v:2 = async.execute -> (!v, !v) { async.yield %a, %a : !t, !t }
        %b = tensor.insert %y into %a[%c0] : !t
        %p = async.await %v#0 : !v
        %q = async.await %v#1 : !v
        %u = tensor.insert %x into %p[%c1] : !t
        %s = arith.addi %u, %q : !t
        %r = arith.subi %s, %b : !t""",
    "a task yields one tensor twice": """
        %t, %v:2 = async.execute -> (!v, !v) {
          %d = arith.addi %a, %a : !t async.yield %d, %d : !t, !t
        }
        %p = async.await %v#0 : !v
        %u = tensor.insert %x into %p[%c1] : !t
        %q = async.await %v#1 : !v
        %r = arith.subi %u, %q : !t""",
    "a value is awaited twice": f"""
        %t, %v = {DOUBLE}
        %p = async.await %v : !v
        %u = tensor.insert %x into %p[%c1] : !t
        %q = async.await %v : !v
        %r = arith.subi %u, %q : !t""",
    "a value is awaited in a loop": f"""
        %t, %v = {DOUBLE}
        %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %a) -> !t {{
          %p = async.await %v : !v
          %u = tensor.insert %x into %p[%i] : !t
          %s = arith.addi %sum, %u : !t
          scf.yield %s : !t
        }}""",
    "a loop carries a value": f"""
        %t, %v = {DOUBLE}
        %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%w = %v) -> !v {{
          %t2, %next = async.execute (%w as %p: !v) -> !v {{
            %u = tensor.insert %x into %p[%i] : !t async.yield %u : !t
          }}
          scf.yield %next : !v
        }}
        %r = async.await %last : !v""",
    "a branch yields a value": f"""
        %w = scf.if %c -> !v {{ %t, %v = {DOUBLE} scf.yield %v : !v }} else {{
          %t, %v = async.execute -> !v {{ %k = arith.constant dense<3> : !t async.yield %k : !t }}
          scf.yield %v : !v
        }}
        %r = async.await %w : !v""",
    "only the task knows the size": """
        %t, %v = async.execute -> !dynamic {
          %n = arith.addi %c1, %c3 : index
          %d = tensor.splat %x[%n] : tensor<?xi32>
          async.yield %d : tensor<?xi32>
        }
        %p = async.await %v : !dynamic
        %r = tensor.cast %p : tensor<?xi32> to !t""",
    "a task yields a slice": """
        %t, %v = async.execute -> !async.value<tensor<2xi32>> {
          %d = arith.addi %a, %a : !t
          %s = tensor.extract_slice %d[1] [2] [2] : !t to tensor<2xi32>
          async.yield %s : tensor<2xi32>
        }
        %p = async.await %v : !async.value<tensor<2xi32>>
        %r = tensor.insert_slice %p into %a[0] [2] [1] : tensor<2xi32> into !t""",
    "a group waits for the tasks of a loop": """
        %out = memref.alloc() : !m
        %g = async.create_group %c3 : !async.group
        linalg.fill ins(%x : i32) outs(%out : !m)
        scf.for %i = %c0 to %c3 step %c1 {
          %own = tensor.insert %y into %a[%i] : !t
          %t = async.execute {
            %e = tensor.extract %own[%c0] : !t memref.store %e, %out[%i] : !m async.yield
          }
          %rank = async.add_to_group %t, %g : !async.token
        }
        async.await_all %g
        %r = bufferization.to_tensor %out : !m to !t""",
    "the runtime's ops pass a tensor": """
        %v = async.runtime.create : !v
        async.runtime.store %a, %v : !v
        async.runtime.set_available %v : !v
        %b = tensor.insert %y into %a[%c0] : !t
        async.runtime.await %v : !v
        %p = async.runtime.load %v : !v
        %r = arith.subi %p, %b : !t""",
}
CALLS = {
    "a function returns a value": (
        """%v = call @start(%a) : (!t) -> !v
        %b = tensor.insert %y into %a[%c0] : !t
        %p = async.await %v : !v
        %r = arith.subi %p, %b : !t""",
        f"func.func private @start(%a: !t) -> !v {{ %t, %v = {DOUBLE} return %v : !v }}",
    ),
    "a function awaits a value": (
        f"%t, %v = {DOUBLE} %r = call @finish(%v) : (!v) -> !t",
        "func.func private @finish(%v: !v) -> !t { %p = async.await %v : !v return %p : !t }",
    ),
    "a function adds to a group": (
        """%g = async.create_group %c1 : !async.group
        call @spawn(%a, %g) : (!t, !async.group) -> ()
        %r = tensor.insert %y into %a[%c0] : !t
        async.await_all %g""",
        """func.func private @spawn(%a: !t, %g: !async.group) {
          %c0 = arith.constant 0 : index
          %d = arith.addi %a, %a : !t
          %t = async.execute {
            %e = tensor.extract %a[%c0] : !t %f = tensor.extract %d[%c0] : !t
            vector.print %e : i32 vector.print %f : i32 async.yield
          }
          %rank = async.add_to_group %t, %g : !async.token
          return
        }""",
    ),
    "an async.func takes and gives tensors": (
        """%t, %v = async.call @pick(%c, %a) : (i1, !t) -> (!async.token, !v)
        %w = async.call @square(%v) : (!v) -> !v
        %r = async.await %w : !v""",
        """async.func private @pick(%c: i1, %a: !t) -> (!async.token, !v) {
          cf.cond_br %c, ^same, ^double
          ^same: return %a : !t
          ^double: %d = arith.addi %a, %a : !t return %d : !t
        }
        async.func private @square(%v: !v) -> !v {
          %p = await %v : !v %s = arith.muli %p, %p : !t return %s : !t
        }""",
    ),
}
EVERY = {name: program(body) for name, body in PROGRAMS.items()}
EVERY |= {name: program(*parts) for name, parts in CALLS.items()}


@each_pipeline
@pytest.mark.parametrize("name", EVERY)
def test_no_tensor_is_left_and_all_is_freed(name, passes):
    assert "tensor<" not in c.to_text(checked(EVERY[name], *passes), local_scope=True)


def test_a_chain_of_tasks_copies_nothing():
    body = f"""
        %t, %v = {DOUBLE}
        %t2, %w = async.execute (%v as %p: !v) -> !v {{
          %q = arith.muli %p, %a : !t async.yield %q : !t
        }}
        %q = async.await %w : !v
        %r = tensor.insert %x into %q[%c0] : !t"""
    outcome = Outcome(program(body), "bufferize")
    assert (outcome.allocations, outcome.copies, outcome.frees) == (3, 0, 2)


def test_a_signature_that_stays_on_tensors_still_fits():
    module = checked(EVERY["a function returns a value"], "one-shot-bufferize")
    assert "@start(%arg0: tensor<4xi32>) -> !async.value<tensor<4xi32>>" in str(module)


YIELDED = """
func.func private @start(%x: i32) -> !async.value<!m> {
  %t, %v = async.execute -> !async.value<!m> {
    %m = memref.alloc() : !m
    linalg.fill ins(%x : i32) outs(%m : !m)
    async.yield %m : !m
  }
  return %v : !async.value<!m>
}
func.func @main(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %v = call @start(%x) : (i32) -> !async.value<!m>
  %m = async.await %v : !async.value<!m>
  %e = memref.load %m[%c0] : !m
  FREE
  return %e : i32
}"""


@pytest.mark.parametrize("free", ["", "memref.dealloc %m : !m"])
def test_an_awaited_buffer_is_freed_once_whether_or_not_the_program_does(free):
    module = checked(YIELDED.replace("FREE", free), FREE)
    assert c.call(module, "main", 7, check_leaks=True) == [7]


UNAWAITED = """
func.func @main(%x: i32) {
  %m = memref.alloc() : !m
  %t = async.execute { linalg.fill ins(%x : i32) outs(%m : !m) async.yield }
  END
  return
}"""


def test_the_buffer_of_a_task_that_nothing_awaits_is_not_freed():
    module, remarks = parsed(UNAWAITED.replace("END", "")), []
    pipeline = c.PassManager(FREE)
    pipeline.on_remark = remarks.append
    pipeline.run(module)
    assert "dealloc" not in str(module)
    assert [remark.severity for remark in remarks] == ["warning"]


def test_freeing_before_the_await_is_a_data_race():
    early = "memref.dealloc %m : !m async.await %t : !async.token"
    with pytest.raises(c.Fault, match="data race"):
        c.call(parsed(UNAWAITED.replace("END", early)), "main", 1)


def test_a_conversion_gives_each_part_a_value_of_its_own():
    module = c.parse("""
    async.func @first(%v: !async.value<tuple<i1, f32>>) -> !async.value<tuple<i1, f32>> {
      %t, %w = execute (%v as %p: !async.value<tuple<i1, f32>>) -> !async.value<tuple<i1, f32>> {
        async.yield %p : tuple<i1, f32>
      }
      %q = await %w : !async.value<tuple<i1, f32>>
      return %q : tuple<i1, f32>
    }""")
    converter, patterns, target = c.TypeConverter(), c.RewritePatternSet(), c.ConversionTarget()
    converter.add_conversion(c.TupleType, lambda type_: type_.elements)
    async_.populate_async_structural_patterns(converter, patterns, target)
    c.apply_partial_conversion(module, target, patterns)
    c.verify(module)
    (function,) = module.find(async_.FuncOp)
    parts = async_.ValueType(c.I1), async_.ValueType(c.F32)
    assert function.function_type is c.FunctionType(parts, parts)
    assert [op.source.type for op in module.find(async_.AwaitOp)] == list(parts)
    assert "tuple" not in str(module)
