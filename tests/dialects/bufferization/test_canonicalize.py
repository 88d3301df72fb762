"""A round trip between a tensor and a buffer is two copies, and goes only where none can tell."""

import re

import pytest
from hypothesis import given, settings, strategies as st

from conversion import parse, run_passes
from conversion.testing import check_passes

M, T = "memref<2xi32>", "tensor<2xi32>"
SHORTHAND = {
    r"(%\w+) = tensor (%\w+)(.*)": rf"\1 = bufferization.to_tensor \2\3 : {M} to {T}",
    r"(%\w+) = buffer (%\w+)(.*)": rf"\1 = bufferization.to_buffer \2\3 : {T} to {M}",
    r"(%\w+) = (alloca?)": rf"\1 = memref.\2() : {M}\nmemref.copy %m, \1 : {M} to {M}",
    r"(%\w+) = either (%\w+) (%\w+)": rf"\1 = arith.select %c, \2, \3 : {M}",
    r"write (%\w+)": rf"memref.store %x, \1[%c0] : {M}",
    r"read (%\w+)": rf"memref.copy \1, %log : {M} to {M}",
    r"free (%\w+)": rf"memref.dealloc \1 : {M}",
    r"wait (%\w+)": rf"bufferization.wait_for_bufferization \1 : {T}",
    r"loop": "scf.for %i = %c0 to %c2 step %c1 {",
    r"end": "}",
}


def expand(line):
    for short, full in SHORTHAND.items():
        if match := re.fullmatch(short, line):
            return match.expand(full)
    return line


def program(body, returns="", rest=""):
    lines = "\n".join(expand(line.strip()) for line in body.split(";"))
    type_ = returns.partition(":")[2]
    return f"""
        func.func @f(%m: {M}, %other: {M}, %given: {T}, %c: i1, %x: i32) -> ({type_}) {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %c2 = arith.constant 2 : index
          %log = memref.alloc() : {M}
          {lines}
          %seen = memref.load %log[%c0] : {M}
          vector.print %seen : i32
          return {returns}
        }}
        {rest}"""


def canonical(*parts):
    module = parse(program(*parts))
    run_passes(module, "canonicalize")
    return str(module)


TRIP = "%t = tensor %m; %b = buffer %t"
LOCAL = "%a = alloc; %t = tensor %a"


@pytest.mark.parametrize(
    "body",
    [
        f"{TRIP}; read %b",
        f"write %m; {TRIP}; read %b; write %m",
        f"{TRIP}; read %b; free %m",
        f"loop; {TRIP}; read %b; write %m; end",
        f"{LOCAL}; %b = buffer %t; write %b; read %b; free %a",
        f"{LOCAL}; %b = buffer %t; write %m; read %b",
        "%t = tensor %m restrict writable; %b = buffer %t; write %b; read %b",
    ],
)
def test_a_buffer_is_shared(body):
    assert "to_buffer" not in canonical(body)


@pytest.mark.parametrize(
    "body",
    [
        f"{TRIP}; write %b; read %b",
        f"{TRIP}; write %m; read %b",
        f"{TRIP}; write %other; read %b",
        f"{TRIP}; free %m; read %b",
        f"{TRIP}; loop; read %b; write %m; end",
        f"{TRIP}; %e = either %b %other; write %e",
        "%t = tensor %m; write %m; %b = buffer %t; read %b",
        f"{LOCAL}; %b = buffer %t; write %b; read %a",
        f"{LOCAL}; loop; %b = buffer %t; read %b; write %b; end",
        f"{LOCAL}; %b = buffer %t; %d = buffer %t; write %b; read %d; read %b",
        f"{LOCAL}; %b = buffer %t; %e = either %b %other; free %a; read %e",
    ],
)
def test_a_buffer_is_copied(body):
    assert "to_buffer" in canonical(body)


def test_returning_is_no_write():
    assert "to_buffer" not in canonical(TRIP, f"%b : {M}")


def test_a_caller_in_the_module_may_write_the_result():
    caller = f"""func.func @g(%m: {M}, %t: {T}, %c: i1, %x: i32) -> {M} {{
        %r = call @f(%m, %m, %t, %c, %x) : ({M}, {M}, {T}, i1, i32) -> {M}
        return %r : {M}
    }}"""
    assert "to_buffer" in canonical(TRIP, f"%b : {M}", caller)


def test_the_stack_is_not_returned():
    assert "to_buffer" in canonical("%a = alloca; %t = tensor %a; %b = buffer %t", f"%b : {M}")


@pytest.mark.parametrize(
    ("between", "after", "folds"),
    [
        ("read %b", "", True),
        ("write %other", "write %b; read %b", True),
        ("write %b", "", False),
        ("%e = either %b %other; write %e", "", False),
    ],
)
def test_a_tensor_comes_back(between, after, folds):
    body = f"%b = buffer %given; {between}; %t = tensor %b; {after}"
    assert ("return %arg2" in canonical(body, f"%t : {T}")) == folds


def test_waiting_ends_once_the_tensor_is_bufferized():
    assert "wait_for" not in canonical("%t = tensor %m; wait %t")
    assert "wait_for" in canonical("wait %given")


def test_a_size_is_read_before_the_buffer_is_freed():
    module = parse("""func.func @f(%m: memref<?xf32>) -> index {
        %t = bufferization.to_tensor %m : memref<?xf32> to tensor<?xf32>
        memref.dealloc %m : memref<?xf32>
        %c0 = arith.constant 0 : index
        %n = tensor.dim %t, %c0 : tensor<?xf32>
        return %n : index
    }""")
    run_passes(module, "canonicalize")
    names = [op.name for op in module.walk()[2:]]
    assert names == ["arith.constant", "memref.dim", "memref.dealloc", "func.return"]


DEFINITIONS = {
    "trip": "{name}_ = tensor {buffer}; {name} = buffer {name}_",
    "alloc": "{name} = alloc",
    "tensor": "{name} = tensor {buffer}",
    "buffer": "{name} = buffer {tensor}",
    "either": "{name} = either {buffer} {second}",
}


@st.composite
def traffic(draw):
    """Copies, writes and reads, in which every write is new and every read is printed."""
    scopes, lines = [{"buffer": ["%m", "%other"], "tensor": ["%given"]}], []

    def recent(kind):
        return draw(st.sampled_from([v for scope in scopes for v in scope[kind]][::-1][:3]))

    kinds = st.sampled_from([*DEFINITIONS, "write", "read", "loop", "end"])
    for number, kind in enumerate(draw(st.lists(kinds, min_size=5, max_size=14))):
        name, buffer = f"%v{number}", recent("buffer")
        if kind == "loop":
            lines.append(f"scf.for {name} = %c0 to %c2 step %c1 {{")
            scopes.append({"buffer": [], "tensor": []})
        elif kind == "end":
            lines += ["end" for _ in scopes[1:2]]
            scopes = scopes[:-1] or scopes
        elif kind == "write":
            lines.append(f"{name} = arith.constant {number + 100} : i32")
            lines.append(f"memref.store {name}, {buffer}[%c0] : {M}")
        elif kind == "read":
            lines += [f"{name} = memref.load {buffer}[%c0] : {M}", f"vector.print {name} : i32"]
        else:
            picks = {"buffer": buffer, "second": recent("buffer"), "tensor": recent("tensor")}
            lines.append(DEFINITIONS[kind].format(name=name, **picks))
            scopes[-1]["tensor" if kind == "tensor" else "buffer"].append(name)
    lines += ["end"] * (len(scopes) - 1)
    del scopes[1:]
    return ";".join([*lines, f"read {recent('buffer')}"])


@settings(max_examples=150)
@given(traffic())
def test_no_fold_changes_what_a_program_does(body):
    check_passes(program(body), "canonicalize", inputs=2)
