"""For how long the ops of a device hold their buffers, and what kernels do with tensors."""

import numpy as np
import pytest

import conversion as c
from conversion.testing import check_passes
from dialects import bufferization as b, gpu
from tests.dialects.bufferization.outcomes import FREE, ONE_SHOT, Outcome, parsed

GRID = (
    "blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)"
    " threads(%i, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1)"
)
SIZES = "blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1)"


def program(body):
    return f"""
    module attributes {{gpu.container_module}} {{
      gpu.module @device {{
        gpu.func @copy(%from: !m, %to: !m) kernel {{
          %i = gpu.thread_id x
          %e = memref.load %from[%i] : !m
          memref.store %e, %to[%i] : !m
          gpu.return
        }}
        gpu.func @lookup(%from: !t, %to: !m) workgroup(%unused: memref<4xi32, 3>) kernel {{
          %i = gpu.thread_id x
          %table = arith.constant dense<[1, 2, 3, 4]> : !t
          %sum = arith.addi %from, %table : !t
          %e = tensor.extract %sum[%i] : !t
          memref.store %e, %to[%i] : !m
          gpu.return
        }}
      }}
      func.func @main(%out: !m, %x: i32, %y: i32) {{
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c4 = arith.constant 4 : index
        {body}
        return
      }}
    }}"""


USES = {
    "gpu.memcpy": "gpu.memcpy ORDER %out, %m : !m, !m",
    "gpu.memset": "gpu.memset ORDER %m, %y : !m, i32",
    "gpu.launch_func": f"gpu.launch_func ORDER @device::@copy {SIZES} args(%m : !m, %out : !m)",
    "gpu.launch": f"""gpu.launch ORDER {GRID} {{
        %e = memref.load %m[%i] : !m memref.store %e, %out[%i] : !m gpu.terminator }}""",
}
FILLED = "%m = memref.alloc() : !m linalg.fill ins(%x : i32) outs(%m : !m)"
LATER = "vector.print %x : i32"


@pytest.mark.parametrize("name", USES)
def test_a_synchronous_op_holds_nothing_afterwards(name):
    outcome = Outcome(program(f"{FILLED} {USES[name].replace('ORDER', '')} {LATER}"), FREE)
    wanted = [name, "memref.dealloc", "vector.print"]
    assert outcome.order(*wanted) == wanted


@pytest.mark.parametrize("name", USES)
def test_an_asynchronous_op_holds_its_buffers_until_the_wait_and_no_longer(name):
    start = USES[name].replace("ORDER", "async [%t0]")
    body = f"""{FILLED} %t0 = gpu.wait async %t1 = {start} %t2 = gpu.wait async [%t1]
        {LATER} gpu.wait [%t2] {LATER}"""
    order = Outcome(program(body), FREE).order("gpu.wait", "memref.dealloc", "vector.print")
    assert order[2:] == ["vector.print", "gpu.wait", "memref.dealloc", "vector.print"]


def test_a_wait_after_a_loop_keeps_the_buffer_of_each_iteration():
    body = f"""%t0 = gpu.wait async
        %last = scf.for %k = %c0 to %c4 step %c1 iter_args(%t = %t0) -> !gpu.async.token {{
          {FILLED} %next = gpu.memcpy async [%t] %out, %m : !m, !m
          scf.yield %next : !gpu.async.token
        }}
        gpu.wait [%last]"""
    assert Outcome(program(body), FREE).order("gpu.wait", "memref.dealloc")[1] == "gpu.wait"


def test_a_buffer_that_a_pending_copy_reads_is_not_reused():
    body = f"""{FILLED} %t = gpu.memcpy async %out, %m : !m, !m
        %n = memref.alloc() : !m linalg.fill ins(%y : i32) outs(%n : !m)
        %e = memref.load %n[%c0] : !m vector.print %e : i32 gpu.wait [%t]"""
    assert "memref.view" not in Outcome(program(body), "bufferize").names


READERS = {
    "gpu.launch": f"""gpu.launch ORDER {GRID} {{
        %e = tensor.extract %a[%i] : !t memref.store %e, %out[%i] : !m gpu.terminator }}""",
    "gpu.launch_func": f"gpu.launch_func ORDER @device::@lookup {SIZES} args(%a : !t, %out : !m)",
}


@pytest.mark.parametrize("passes", [["bufferize"], [ONE_SHOT, FREE]], ids=["default", "one-shot"])
@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("is_async", [False, True])
def test_a_tensor_is_copied_for_a_write_only_while_a_kernel_may_read_it(is_async, name, passes):
    launch = READERS[name].replace("ORDER", "async" * is_async)
    body = f"""%a = tensor.from_elements %x, %y, %x, %y : !t
        {"%t = " * is_async}{launch}
        %b = tensor.insert %y into %a[%c0] : !t
        {"gpu.wait [%t]" * is_async}
        %first = tensor.extract %b[%c0] : !t vector.print %first : i32"""
    outcome = Outcome(program(body), *passes)
    assert outcome.copies == is_async
    assert not any(name.startswith(("tensor.", "bufferization.")) for name in outcome.names)


ON_DEVICE = b.BufferizationOptions(
    allocate=lambda builder, type_, sizes: builder.insert(gpu.AllocOp(type_, sizes)).memref,
    deallocate=lambda builder, buffer: builder.insert(gpu.DeallocOp(buffer)),
    copy=lambda builder, source, target: builder.insert(gpu.MemcpyOp(target, source)),
)


@pytest.mark.parametrize("passes", [["bufferize"], [ONE_SHOT, FREE]], ids=["default", "one-shot"])
def test_what_the_options_allocate_on_the_device_is_freed_there(passes):
    body = """%a = tensor.from_elements %x, %y, %x, %y : !t
        %b = tensor.insert %y into %a[%c0] : !t
        %d = arith.subi %a, %b : !t
        bufferization.materialize_in_destination %d in writable %out : (!t, !m) -> ()"""
    with b.use_options(ON_DEVICE):
        outcome = Outcome(program(body), *passes)
    assert outcome.count["gpu.alloc"] == outcome.count["gpu.dealloc"] >= 2
    assert outcome.allocations == outcome.frees == outcome.copies == 0


def test_a_buffer_of_the_device_is_the_programs_to_free():
    module = parsed(program("%m = gpu.alloc () : !m gpu.memset %m, %x : !m, i32"))
    c.run_passes(module, FREE)
    assert "dealloc" not in str(module)


EXCHANGE = f"""gpu.launch {GRID} workgroup(%shared: memref<4xi32, 3>) {{
    %c3 = arith.constant 3 : index
    %other = arith.subi %c3, %i : index
    %own = arith.index_cast %i : index to i32
    memref.store %own, %shared[%other] : memref<4xi32, 3>
    BARRIER
    %e = memref.load %shared[%i] : memref<4xi32, 3>
    memref.store %e, %out[%i] : !m
    gpu.terminator
}}"""


@pytest.mark.parametrize(
    ("barrier", "fault"),
    [
        ("", "data race"),
        ("%is_first = arith.cmpi eq, %i, %c0 : index scf.if %is_first { gpu.barrier }", "race"),
        (
            "gpu.barrier %is_first = arith.cmpi eq, %i, %c0 : index"
            " scf.if %is_first { gpu.barrier }",
            "only 1 of 4 threads",
        ),
    ],
)
def test_the_interpreter_finds_a_missing_barrier(barrier, fault):
    with pytest.raises(c.Fault, match=fault):
        c.call(parsed(program(EXCHANGE.replace("BARRIER", barrier))), "main", [0] * 4, 0, 0)


def test_passes_keep_an_exchange_through_a_barrier():
    module = parsed(program(EXCHANGE.replace("BARRIER", "gpu.barrier")))
    check_passes(module, "bufferize", "canonicalize", "cse")
    out = np.zeros(4, np.int32)
    c.call(module, "main", out, 0, 0)
    assert out.tolist() == [3, 2, 1, 0]
