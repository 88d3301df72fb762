"""Modules to and from MLIR's Python bindings and xDSL."""

import shutil
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace

import pytest

from conversion import VerifyError, from_bindings, parse, run_passes, to_bindings, to_text

WEIGHTS = """\
func.func @f(%x: i32, %i: index) -> tensor<2xi32> {
  %w = arith.constant dense_resource<w> : tensor<2xi32>
  %0 = tensor.insert %x into %w[%i] : tensor<2xi32>
  return %0 : tensor<2xi32>
}
{-# dialect_resources: {builtin: {w: "0x040000000100000002000000"}} #-}
"""


class BaseContext:
    __module__ = "mock_bindings"
    allow_unregistered_dialects = False


class Context(BaseContext):
    """As in the real bindings, users get a subclass from another module."""


class Module:
    def __init__(self, text):
        self.operation = SimpleNamespace(get_asm=lambda **options: text)

    @staticmethod
    def parse(text, context):
        return Module(text)


def check_round_trip(there, back):
    module = parse(WEIGHTS, "given.mlir")
    run_passes(module, "bufferize")
    again = back(there(module))
    assert to_text(again, syntax=22) == to_text(module)
    store = next(op for op in again.walk() if op.name == "memref.store")
    assert str(store.error("is cited")).startswith("given.mlir:3:8: error: ")


def test_the_bindings_are_found_through_the_context(monkeypatch):
    monkeypatch.setitem(sys.modules, "mock_bindings", bindings := ModuleType("mock_bindings"))
    bindings.Module = Module
    check_round_trip(lambda module: to_bindings(module, Context()), from_bindings)


def test_an_error_cites_the_location():
    with pytest.raises(VerifyError, match=r"^model\.py:3:4: error: "):
        from_bindings(Module('"func.return"() : () -> () loc("relu"("model.py":3:4))'))


def test_a_location_may_use_an_attribute_that_is_defined_after_the_ops():
    text = 'module {\n} loc(#here)\n#scope = "s"\n#here = loc(fused<#scope>["model.py":3:4])\n'
    assert from_bindings(Module(text)).origin.position.line == 3


def test_other_objects_are_refused():
    with pytest.raises(TypeError, match="expected a Module"):
        from_bindings("module {}")
    with pytest.raises(TypeError, match="expected a Context"):
        to_bindings(parse(""), object())


@pytest.mark.slow
@pytest.mark.parametrize("package", ["mlir", "torch_mlir", "iree.compiler", "jaxlib.mlir"])
def test_real_bindings(package):
    context = pytest.importorskip(f"{package}.ir").Context()
    context.allow_unregistered_dialects = True  # JAX's has no dialects until it lowers something
    check_round_trip(lambda module: to_bindings(module, context), from_bindings)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("xdsl-opt"), reason="xDSL is not installed")
def test_xdsl(shell, given):
    """xDSL has an environment of its own, since its wheel has a package called `tests`."""
    given.write_text(WEIGHTS)
    Path("trip.py").write_text(
        "from pathlib import Path\n"
        "import conversion as c\n"
        "theirs = c.to_xdsl(c.parse(Path('in.mlir')))\n"
        "theirs.verify()\n"
        "c.run_passes(module := c.from_xdsl(theirs), 'bufferize')\n"
        "print(c.to_text(c.from_xdsl(c.to_xdsl(module)), locations=True))\n"
    )
    python = str(Path(shutil.which("xdsl-opt")).with_name("python"))
    output = shell('"$XDSL" trip.py', XDSL=python).output
    assert all(part in output for part in ("memref.store", "0100000002000000", '"in.mlir":3:8'))
