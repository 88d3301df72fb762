"""Installs the project in fresh environments, and uses it away from the checkout."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.builds import IS_COMPILED

pytestmark = pytest.mark.skipif(IS_COMPILED, reason="it builds from a checkout")

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "dsp-plugin"
SLOW_KINDS = "sdist", "git", "compiled"


class Environment:
    def __init__(self, folder):
        self.folder, self.bin = folder, folder / "venv" / "bin"
        venv.create(folder / "venv", symlinks=True)

    def run(self, *command, status=0):
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(
            command, cwd=self.folder, env=variables, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def build(self, kind):
        self.run(sys.executable, "-m", "build", f"--{kind}", "--outdir", kind, ROOT)
        (built,) = (self.folder / kind).iterdir()
        return built

    def install(self, *packages):
        pip = sys.executable, "-m", "pip", "--python", self.bin / "python"
        self.run(*pip, "install", "--no-compile", *packages)

    def opt(self, program, *passes):
        return self.run(self.bin / "conversion-opt", shutil.copy(program, self.folder), *passes)


@pytest.fixture(
    scope="module",
    params=["wheel", *(pytest.param(kind, marks=pytest.mark.slow) for kind in SLOW_KINDS)],
)
def fresh(request, tmp_path_factory):
    fresh, kind = Environment(tmp_path_factory.mktemp(request.param)), request.param
    if kind == "compiled":
        package = next(ROOT.glob("dist/*-cp*.whl"), None) or pytest.skip("needs `make wheel`")
    else:
        package = f"git+{ROOT.as_uri()}" if kind == "git" else fresh.build(kind)
    fresh.install(package, EXAMPLE)
    return fresh


def test_it_bufferizes(fresh):
    output = fresh.opt(
        ROOT / "examples" / "network.mlir", "--pass-pipeline=builtin.module(bufferize)"
    )
    assert "memref.alloc" in output and "tensor<" not in output


def test_the_example_plugin_is_found(fresh):
    assert "dsp.gain_in_place" in fresh.opt(EXAMPLE / "tests" / "fade.mlir", "--dsp-bufferize")


def test_mypy_sees_the_types(fresh):
    code = "from dialects.tensor import InsertOp\ndef f(op: InsertOp) -> int: return op.dest"
    mypy = sys.executable, "-m", "mypy", "--python-executable", fresh.bin / "python"
    report = fresh.run(*mypy, "-c", code, status=1)
    assert 'got "Value[TensorType]", expected "int"' in report and "Found 1 error" in report
