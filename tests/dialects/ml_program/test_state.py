"""Programs with state compute the same on buffers, and copy the state only where they must."""

import itertools
import re

import pytest
from hypothesis import given, settings, strategies as st

import conversion as c
from conversion.testing import check_passes
from dialects import bufferization as b, func, linalg, memref
from tests.dialects.bufferization.outcomes import FREE, ONE_SHOT, Outcome, parsed

PIPELINES = [["bufferize"], [ONE_SHOT, FREE]]
each_pipeline = pytest.mark.parametrize("passes", PIPELINES, ids=["default", "one-shot"])

HELPERS = """
func.func private @put(%t: !square, %x: i32) -> !square {
  %c1 = arith.constant 1 : index
  %new = tensor.insert %x into %t[%c1, %c1] : !square
  return %new : !square
}
func.func private @look(%t: !square) -> !t {
  %c1 = arith.constant 1 : index
  %x = tensor.extract %t[%c1, %c1] : !square
  %copies = tensor.splat %x : !t
  return %copies : !t
}
func.func private @reset() {
  %nines = arith.constant dense<9> : !square
  ml_program.global_store @g = %nines : !square
  return
}
func.func private @get() -> !square {
  %now = LOAD(g)
  return %now : !square
}
func.func private @put_and_store(%t: !square, %x: i32) {
  %new = call @put(%t, %x) : (!square, i32) -> !square
  STORE(g, %new)
  return
}
func.func private @peek() {
  %now = ml_program.global_load @g : !square
  SHOW(%now)
  return
}
"""


def program(body):
    """`@main` runs the body twice, and prints `@g` after each time."""
    text = f"""
    ml_program.global private mutable @g(dense<1> : !square) : !square
    ml_program.global private mutable @h(dense<2> : !square) : !square
    {HELPERS}
    func.func private @step(%c: i1, %x: i32) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %pad = arith.constant 0 : i32
      %row = tensor.splat %x : tensor<1x4xi32>
      {body}
      return
    }}
    func.func @main(%c: i1, %d: i1, %x: i32, %y: i32) {{
      call @step(%c, %x) : (i1, i32) -> ()
      call @peek() : () -> ()
      call @step(%d, %y) : (i1, i32) -> ()
      call @peek() : () -> ()
      return
    }}
    func.func private @show(%t: !square) {{
      %c0 = arith.constant 0 : index
      %pad = arith.constant 0 : i32
      %all = vector.transfer_read %t[%c0, %c0], %pad : !square, vector<4x4xi32>
      vector.print %all : vector<4x4xi32>
      return
    }}"""
    for macro, expansion in MACROS.items():
        text = re.sub(macro, expansion, text)
    return text


MACROS = {
    r"LOAD\((\w)\)": r"ml_program.global_load @\1 : !square",
    r"STORE\((\w), (%\w+)\)": r"ml_program.global_store @\1 = \2 : !square",
    r"ROW\((%\w+), (%\w+)\)": r"tensor.insert_slice %row into \1[\2, 0] [1, 4] [1, 1]"
    " : tensor<1x4xi32> into !square",
    r"SHOW\((%\w+)\)": r"func.call @show(\1) : (!square) -> ()",
}


def step_of(outcome):
    return next(f for f in outcome.module.find(c.FunctionLike) if f.symbol == "step")


def copies_of_state(outcome):
    """How often `@step` copies as many elements as a global has."""
    return sum(op.source.type.count == 16 for op in step_of(outcome).find(memref.CopyOp))


IN_PLACE = {
    "a row": "%a = LOAD(g) %b = ROW(%a, %c1) STORE(g, %b) SHOW(%b)",
    "two globals": """
        %a = LOAD(g) %b = LOAD(h) %a1 = ROW(%a, %c1) %b1 = ROW(%b, %c2)
        STORE(g, %a1) STORE(h, %b1) SHOW(%b1)""",
    "two steps": """
        %a = LOAD(g) %b = ROW(%a, %c1) STORE(g, %b) %d = LOAD(g) %e = ROW(%d, %c2) STORE(g, %e)""",
    "two stores": "%a = LOAD(g) %b = ROW(%a, %c1) STORE(g, %b) %d = ROW(%b, %c2) STORE(g, %d)",
    "in a callee": """
        %a = LOAD(g) %b = call @put(%a, %x) : (!square, i32) -> !square STORE(g, %b)""",
    "stored by a callee": "%a = LOAD(g) call @put_and_store(%a, %x) : (!square, i32) -> ()",
    "loaded by a callee": "%a = call @get() : () -> !square %b = ROW(%a, %c1) STORE(g, %b)",
    "read by a callee": """
        %a = LOAD(g) %b = ROW(%a, %c1) STORE(g, %b)
        %r = call @look(%b) : (!square) -> !t call @peek() : () -> () SHOW(%b)
        %y = tensor.extract %r[%c0] : !t vector.print %y : i32""",
    "read by an elementwise op": """
        %a = LOAD(g) %b = ROW(%a, %c1) STORE(g, %b) %d = arith.addi %b, %b : !square SHOW(%d)""",
    "only read": "%a = LOAD(g) %d = arith.addi %a, %a : !square call @peek() : () -> () SHOW(%d)",
    "around a loop": """
        %a = LOAD(g)
        %b = scf.for %i = %c0 to %c2 step %c1 iter_args(%t = %a) -> !square {
          %u = ROW(%t, %i) scf.yield %u : !square
        }
        STORE(g, %b)""",
    "inside a loop": """
        scf.for %i = %c0 to %c2 step %c1 { %a = LOAD(g) %b = ROW(%a, %i) STORE(g, %b) }""",
    "stored by each iteration": """
        %a = LOAD(g)
        %b = scf.for %i = %c0 to %c2 step %c1 iter_args(%t = %a) -> !square {
          %u = ROW(%t, %i) STORE(g, %u) func.call @peek() : () -> () scf.yield %u : !square
        }""",
    "around a branch": """
        %a = LOAD(g)
        %b = scf.if %c -> !square { %u = ROW(%a, %c1) scf.yield %u : !square }
        else { scf.yield %a : !square }
        STORE(g, %b)""",
    "stored by one arm": """
        %a = LOAD(g)
        scf.if %c { func.call @reset() : () -> () } else { %u = ROW(%a, %c1) STORE(g, %u) }""",
    "through blocks": """
        %a = LOAD(g)
        cf.cond_br %c, ^update, ^end(%a : !square)
        ^update: %u = ROW(%a, %c1) cf.br ^end(%u : !square)
        ^end(%b: !square): STORE(g, %b)""",
}


@each_pipeline
@pytest.mark.parametrize("name", IN_PLACE)
def test_an_update_copies_nothing_else(name, passes):
    outcome = Outcome(program(IN_PLACE[name]), *passes)
    assert copies_of_state(outcome) == 0
    assert {op.callee for op in outcome.module.find(func.CallOp)}.isdisjoint(
        ["get", "put_and_store"]
    )


KEPT = {
    "a later store": "%a = LOAD(g) %z = arith.constant dense<0> : !square STORE(g, %z) SHOW(%a)",
    "a store in a callee": "%a = LOAD(g) call @reset() : () -> () SHOW(%a)",
    "an update": "%a = LOAD(g) %b = ROW(%a, %c1) STORE(g, %b) SHOW(%a)",
    "a second load's update": "%a = LOAD(g) %b = LOAD(g) %d = ROW(%b, %c1) STORE(g, %d) SHOW(%a)",
    "an update that is not stored": "%a = LOAD(g) %b = ROW(%a, %c1) SHOW(%b)",
    "an update that one path stores": "%a = LOAD(g) %b = ROW(%a, %c1) scf.if %c { STORE(g, %b) }",
    "a load in between": "%a = LOAD(g) %b = ROW(%a, %c1) call @peek() : () -> () STORE(g, %b)",
    "a swap": "%a = LOAD(g) %b = LOAD(h) STORE(g, %b) STORE(h, %a)",
    "the next iteration": """
        %a = LOAD(g) scf.for %i = %c0 to %c2 step %c1 { SHOW(%a) func.call @reset() : () -> () }""",
    "the next iteration's load": """
        %z = LOAD(h)
        %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%last = %z) -> !square {
          %a = LOAD(g) %b = ROW(%a, %i) STORE(g, %b) SHOW(%last) scf.yield %b : !square
        }""",
    "a transposed store": """
        %a = LOAD(g) %b = ROW(%a, %c1) %e = tensor.empty() : !square
        %t = linalg.transpose ins(%b : !square) outs(%e : !square) permutation = [1, 0]
        STORE(g, %t)""",
    "a task": """
        %a = LOAD(g) %t = async.execute { func.call @reset() : () -> () async.yield }
        async.await %t : !async.token SHOW(%a)""",
    "an indirect call": """
        %f = func.constant @reset : () -> () %a = LOAD(g) call_indirect %f() : () -> () SHOW(%a)""",
}


@each_pipeline
@pytest.mark.parametrize("name", KEPT)
def test_a_load_keeps_its_value_through(name, passes):
    assert copies_of_state(Outcome(program(KEPT[name]), *passes)) > 0


@pytest.mark.parametrize("step", [1, -1])
def test_the_passes_compose_one_by_one_and_warn_of_nothing(step, capsys):
    module, remarks = parsed(program(KEPT["an update"])), []
    c.call(module, "main", True, False, 5, 6)
    printed = capsys.readouterr().out
    for name in [*["ml-program", "func", "arith", "tensor", "vector"][::step], "finalizing"]:
        pipeline = c.PassManager(f"{name}-bufferize")
        pipeline.on_remark = remarks.append
        pipeline.run(module)
    c.call(module, "main", True, False, 5, 6)
    assert printed and capsys.readouterr().out == printed
    assert not remarks


def test_a_copy_callback_does_not_hide_an_update():
    def copy(builder, source, target):
        builder.insert(linalg.CopyOp([source], [target]))

    with b.use_options(b.BufferizationOptions(copy=copy)):
        outcome = Outcome(program(IN_PLACE["a row"]), "bufferize")
    assert [op.operands[0].type.count for op in step_of(outcome).find(linalg.CopyOp)] == [4]


class RandomBody:
    """Loads, updates, stores and calls, nested in loops and branches."""

    def __init__(self, draw):
        self.draw, self.numbers = draw, itertools.count()

    def pick(self, options):
        return self.draw(st.sampled_from(options))

    def block(self, tensors, depth):
        tensors = list(tensors)
        steps = [self.step(tensors, depth) for _ in range(self.draw(st.integers(1, 5)))]
        return "\n".join(steps), self.pick(tensors[::-1])

    def step(self, tensors, depth):
        new, old, variable = f"%v{next(self.numbers)}", self.pick(tensors[::-1]), self.pick("ggh")
        update = f"{new} = ROW({old}, {self.pick(['%c0', '%c1', '%c2'])})"
        text = self.pick(
            [
                f"{update} STORE({variable}, {new})",
                f"{new} = LOAD({variable})",
                update,
                f"STORE({variable}, {old})",
                f"SHOW({old})",
                f"{new} = func.call @put({old}, %x) : (!square, i32) -> !square",
                f"{new} = arith.select %c, {old}, {tensors[0]} : !square",
                f"{new} = arith.addi {old}, {old} : !square",
                f"{new} = func.call @get() : () -> !square",
                f"func.call @put_and_store({old}, %x) : (!square, i32) -> ()",
                f"func.call @{self.pick(['peek', 'reset'])}() : () -> ()",
                *["if", "for"] * bool(depth),
            ]
        )
        if text == "if":
            arms = (self.arm(tensors, depth) for _ in range(2))
            text = f"{new} = scf.if %c -> !square {' else '.join(arms)}"
        elif text == "for":
            head = f"scf.for {new}i = %c0 to %c2 step %c1 iter_args({new}t = {old}) -> !square"
            text = f"{new} = {head} {self.arm([*tensors, f'{new}t'], depth)}"
        tensors += [new] * text.startswith(new)
        return text

    def arm(self, tensors, depth):
        body, result = self.block(tensors, depth - 1)
        return f"{{\n{body}\nscf.yield {result} : !square\n}}"


@st.composite
def bodies(draw):
    return "%first = LOAD(g)\n" + RandomBody(draw).block(["%first"], 2)[0]


@settings(max_examples=25)
@given(bodies(), st.sampled_from(PIPELINES))
def test_random_programs_compute_the_same(body, passes):
    check_passes(parsed(program(body)), *passes, inputs=3)
