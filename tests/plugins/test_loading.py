"""Plugins stay registered for good, so each test runs the command."""

import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
EXAMPLE = HERE.parents[1] / "examples" / "dsp-plugin"
FADE = EXAMPLE / "tests" / "fade.mlir"


def opt(*arguments, path=(), text=""):
    folders = os.pathsep.join([os.environ["PYTHONPATH"], *map(str, path)])
    return subprocess.run(
        ["conversion-opt", *arguments],
        input=text,
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": folders},
    )


def installed(folder, **entry_points):
    """Makes `folder` look like a place where a package with these entry points is installed."""
    metadata = folder / "plugins-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: plugins\nVersion: 1.0\n")
    lines = (f"{name} = {value}" for name, value in entry_points.items())
    (metadata / "entry_points.txt").write_text("\n".join(["[conversion.plugins]", *lines]))
    return folder


@pytest.mark.parametrize("name", ["dsp_plugin", "dsp_plugin:PLUGIN"])
def test_a_module_is_loaded(name):
    done = opt(
        FADE, f"--load-plugin={name}", "--bufferize", "--dsp-to-loops", "--run", path=[EXAMPLE]
    )
    assert (done.stdout, done.stderr) == ("( 8, 4, 2, 1 )\n", "")


@pytest.mark.parametrize("order", [1, -1])
def test_the_example_composes_in_any_order(order):
    passes = ["--dsp-bufferize", "--arith-bufferize", "--vector-bufferize"][::order]
    done = opt(FADE, "--load-plugin=dsp_plugin", *passes, "--finalizing-bufferize", path=[EXAMPLE])
    assert done.stdout.count("memref.copy") == 1 and "tensor" not in done.stdout


def test_the_example_passes_its_own_tests(tmp_path):
    folders = [os.environ["PYTHONPATH"], EXAMPLE, installed(tmp_path, dsp="dsp_plugin:PLUGIN")]
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    done = subprocess.run(["pytest", EXAMPLE], capture_output=True, text=True, env=variables)
    assert "2 passed" in done.stdout


def test_an_installed_plugin_is_found_and_listed(tmp_path):
    path = [EXAMPLE, installed(tmp_path, dsp="dsp_plugin:PLUGIN")]
    assert "dsp.gain_in_place" in opt(FADE, "--bufferize", path=path).stdout
    assert "Bufferize the dsp dialect." in opt("--help", path=path).stdout


def test_installed_plugins_are_not_looked_for_until_a_name_is_unknown(tmp_path):
    path = [installed(tmp_path, broken="no_such_module:PLUGIN")]
    assert opt("--cse", text="func.func private @f()", path=path).returncode == 0
    assert "cannot load the plugin 'no_such_module:PLUGIN'" in opt("--new", path=path).stderr


PASS = """
import conversion as c
class Greet(c.Pass, name="greet"):
    def run(self, root): c.emit(c.Diagnostic("remark", {!r}))
PLUGIN = c.Plugin(passes=[Greet])
"""


def test_a_plugin_that_is_asked_for_beats_an_installed_one(tmp_path):
    (tmp_path / "old.py").write_text(PASS.format("installed"))
    (tmp_path / "new.py").write_text(PASS.format("asked for"))
    path = [EXAMPLE, installed(tmp_path, old="old:PLUGIN", dsp="dsp_plugin:PLUGIN")]
    done = opt("--load-plugin", tmp_path / "new.py", "--dsp-bufferize", "--greet", path=path)
    assert "remark: asked for" in done.stderr


def test_a_lazy_bufferize_pass_joins_the_default_pipeline(tmp_path):
    (tmp_path / "lazy.py").write_text(
        "from conversion import Lazy, Plugin\n"
        "PLUGIN = Plugin(dialects=[Lazy('dsp', 'dsp_plugin.ops:DSP')],"
        " passes=[Lazy('dsp-bufferize', 'dsp_plugin.bufferize:DspBufferize')])"
    )
    done = opt(FADE, "--load-plugin", tmp_path / "lazy.py", "--bufferize", path=[EXAMPLE])
    assert "dsp.gain_in_place" in done.stdout


@pytest.mark.parametrize(
    ("source", "message"),
    [("x = 1", "has no PLUGIN"), ("\n1 / 0", "plugin.py:2"), (None, "FileNotFoundError")],
)
def test_a_plugin_that_cannot_be_loaded(tmp_path, source, message):
    if source:
        (tmp_path / "plugin.py").write_text(source)
    done = opt("--load-plugin", tmp_path / "plugin.py")
    assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr


def test_an_exception_in_a_pattern_shows_the_op_and_the_traceback(tmp_path):
    (tmp_path / "plugin.py").write_text("""
import conversion as c
from dialects import func
@c.conversion_pattern
def careless(op: func.FuncOp, adaptor, rewriter): op.body.entry
class Crash(c.Pass, name="crash"):
    def run(self, root):
        patterns = c.RewritePatternSet(careless(c.TypeConverter()))
        c.apply_partial_conversion(root, c.ConversionTarget(), patterns)
PLUGIN = c.Plugin(passes=[Crash])
""")
    done = opt("--load-plugin", tmp_path / "plugin.py", "--crash", text="func.func private @f()")
    assert "1:1: error: pattern 'careless' failed on 'func.func': IndexError" in done.stderr
    assert 'plugin.py", line 5, in careless' in done.stderr
