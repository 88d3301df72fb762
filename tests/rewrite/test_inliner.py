"""A plugin's functions and calls in `--inline`, and the limits of that pass."""

from conversion import (
    Attr,
    CallSiteLocation,
    Dialect,
    Effect,
    FileLocation,
    FunctionOp,
    InlinableCall,
    Op,
    Operands,
    Results,
    ReturnLike,
    SymbolRefCodec,
    Type,
    attr,
    parse,
    run_passes,
)
from dialects import arith, func, tensor
from tests.rewrite.plugins import registered
from tests.toy import names


class DefOp(FunctionOp, name="lang.def"):
    pass


class RetOp(ReturnLike, name="lang.ret", format="$values attr-dict `:` type($values)"):
    values: Operands[Type]


class ApplyOp(
    InlinableCall,
    name="lang.apply",
    format="$callee `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)",
):
    callee: Attr[str] = attr(codec=SymbolRefCodec())
    inputs: Operands[Type]
    outputs: Results[Type]

    @property
    def callee_name(self):
        return self.callee

    def make_cast(self, value, type_):
        return tensor.CastOp(value, type_)


class FrameOp(Op, name="lang.frame", effects=Effect.WRITE, format="attr-dict"):
    def can_be_inlined(self, call):
        return "lang.force" in call.attributes


class PrologueOp(Op, name="lang.prologue", effects=Effect.WRITE, format="attr-dict"):
    def verify(self):
        self.require(isinstance(self.parent_op, func.FuncOp), "must be directly in a function")


lang = registered(Dialect("lang", ops=[DefOp, RetOp, ApplyOp, FrameOp, PrologueOp]))


def inlined(text, options=""):
    run_passes(module := parse(text), f"inline{{{options}}}" if options else "inline")
    return module


def test_a_call_casts_its_arguments_and_results():
    module = inlined("""
        func.func @f(%x: tensor<2xf32>) {
          %0 = lang.apply @negate(%x) : (tensor<2xf32>) -> tensor<2xf32> loc("main":1:2)
          return
        }
        lang.def private @negate(%x: tensor<*xf32>) -> tensor<*xf32> {
          %0 = arith.negf %x : tensor<*xf32> loc("lib":3:4)
          lang.ret %0 : tensor<*xf32>
        }""")
    assert names(module) == "cast negf cast" and not module.find(DefOp)
    site = CallSiteLocation(FileLocation("lib", 3, 4), FileLocation("main", 1, 2))
    assert module.find(arith.NegFOp)[0].location is site


def test_an_op_is_not_put_where_its_verifier_refuses_it():
    module = inlined("""
        func.func @f(%c: i1) {
          call @g() : () -> ()
          scf.if %c { func.call @g() : () -> () }
          return
        }
        func.func private @g() { lang.prologue return }""")
    assert names(module) == "prologue if call yield"


def test_an_op_may_refuse():
    module = inlined("""
        func.func @f() {
          call @g() : () -> ()
          call @g() {lang.force} : () -> ()
          return
        }
        func.func private @g() { lang.frame return }""")
    assert names(module) == "call frame"


def tower(height, body):
    """Functions that each call the next, as `body` says."""
    call = "func.call @f{}(%c) : (i1) -> ()\n"
    bodies = [body.replace("CALL", call.format(i + 1)) for i in range(height)]
    bodies.append("vector.print %c : i1")
    return "\n".join(
        f"func.func {'private' * bool(i)} @f{i}(%c: i1) {{ {text}\nreturn }}"
        for i, text in enumerate(bodies)
    )


def test_code_does_not_grow_exponentially():
    module = inlined(tower(40, "CALL CALL"), "max-callee-ops=50")
    assert len(module.walk()) < 300 and len(module.find(func.FuncOp)) < 41


def test_a_function_with_one_use_is_inlined_whatever_its_size():
    assert names(inlined(tower(1500, "CALL"), "max-callee-ops=1")) == "print"


def test_regions_nest_no_deeper_than_can_be_read_back():
    module = inlined(tower(300, "scf.if %c { CALL }"))
    assert len(parse(str(module)).find(func.FuncOp)) == 2
