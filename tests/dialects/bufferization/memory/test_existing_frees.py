"""Programs that free some of their buffers themselves."""

import pytest

from tests.dialects.bufferization.memory.test_deallocation import function, new
from tests.dialects.bufferization.outcomes import FREE, Outcome

CASES = {
    "a result is an argument wherever a new buffer is freed": (
        f"""func.func private @pick(%m: !m, %x: i32, %p: i1) -> !m {{
          {new("%a")}
          %r = scf.if %p -> (!m) {{
            memref.dealloc %a : !m
            scf.yield %m : !m
          }} else {{
            scf.yield %a : !m
          }}
          return %r : !m
        }}""",
        f"""{new("%last")}
        %r = call @pick(%last, %x, %p) : (!m, i32, i1) -> !m""",
    ),
    "one of two results that are one buffer is freed": (
        f"""func.func private @twice(%x: i32) -> (!m, !m) {{
          {new("%a")}
          return %a, %a : !m, !m
        }}""",
        f"""%r:2 = call @twice(%x) : (i32) -> (!m, !m)
        memref.dealloc %r#1 : !m
        {new("%last")}""",
    ),
    "a result that may be the argument is freed": (
        f"""func.func private @maybe(%m: !m, %x: i32, %p: i1) -> !m {{
          {new("%a")}
          %r = arith.select %p, %a, %m : !m
          return %r : !m
        }}""",
        f"""{new("%a")}
        %r = call @maybe(%a, %x, %p) : (!m, i32, i1) -> !m
        memref.dealloc %r : !m
        {new("%last")}""",
    ),
    "a callee passes a flag of its own": (
        f"""func.func private @step(%m: !m, %x: i32, %n: index) -> (!m, i1) {{
          %one = arith.constant 1 : index
          %no = arith.constant false
          %yes = arith.constant true
          %r:2 = scf.for %i = %one to %n step %one iter_args(%b = %m, %own = %no) -> (!m, i1) {{
            {new("%a")}
            scf.if %own {{ memref.dealloc %b : !m }}
            scf.yield %a, %yes : !m, i1
          }}
          return %r#0, %r#1 : !m, i1
        }}""",
        f"""%n = arith.select %p, %c0, %c3 : index
        %r, %own = call @step(%given, %x, %n) : (!m, i32, index) -> (!m, i1)
        scf.if %own {{ memref.dealloc %r : !m }}
        {new("%last")}""",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_each_buffer_is_freed_once_and_none_is_copied(name):
    others, body = CASES[name]
    assert Outcome(function(body, others), FREE).copies == 0
