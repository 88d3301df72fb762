import io
from itertools import pairwise

import pytest
from hypothesis import Phase, given, settings, strategies

import dialects
from conversion import CSE, Rewriter, make_pass, parse, run_passes
from conversion.interpret import call
from dialects.memref import CopyOp
from tests.fuzz import pipelines
from tests.fuzz.__main__ import main
from tests.fuzz.families import FAMILIES
from tests.fuzz.oracle import Oracle, read
from tests.fuzz.programs import programs, seeded_program
from tests.fuzz.shrinking import shrunk


@settings(max_examples=30, phases=[Phase.generate])  # removing ops shrinks faster than hypothesis
@given(programs(), strategies.integers(0, 999))
def test_every_pipeline_keeps_what_a_program_does(text, seed):
    oracle = Oracle(text, seed)
    for name in pipelines.PIPELINES:
        if failure := oracle.judge(pipelines.invocations(name, text, seed)):
            pytest.fail(shrunk(failure, seed).as_test(), pytrace=False)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_default_pipeline_keeps_what_each_family_does(family):
    for seed in range(4):
        text = seeded_program(seed, families=[family])
        if failure := Oracle(text, seed).judge(pipelines.invocations("default", text, seed)):
            pytest.fail(shrunk(failure, seed).as_test(), pytrace=False)


def test_every_pass_is_run_on_its_own_output():
    text, repeats = " ".join(f"{name}." for name in pipelines.DIALECTS), set()
    for seed in range(500):
        invocations = pipelines.invocations("repeated", text, seed)
        repeats |= {a[0].partition("=")[0] for a, b in pairwise(invocations) if a == b}
    # The interpreter runs no llvm op, so test_compiled.py checks the passes that make them.
    names = [each.name for each in dialects.PLUGIN.passes if "llvm" not in each.name]
    assert repeats == {f"--{name}" for name in names if not make_pass(name).is_report}


def forget_copies(root):
    for op in root.find(CopyOp):
        Rewriter().erase_op(op)


def test_a_long_run_goes_on_past_failures_and_writes_them_shrunk(tmp_path, monkeypatch, capsys):
    wrong = [["--bufferize", "--cse"]]
    monkeypatch.setitem(pipelines.PIPELINES, "wrong", lambda text, random: wrong)
    monkeypatch.setattr(CSE, "run", lambda self, root: forget_copies(root))
    monkeypatch.setattr("tests.fuzz.__main__.SHRUNK_OF_EACH_KIND", 1)

    assert main(["8", "--pipelines", "wrong", "--failures", str(tmp_path)]) == 1

    files = {int(path.stem.partition("-")[0]): path.read_text() for path in tmp_path.iterdir()}
    assert len(files) > 1
    assert f"8 programs, 8 checks, {len(files)} failed" in capsys.readouterr().out
    first = min(files)
    assert "--bufferize --cse %s" in files[first]
    assert len(read(files[first]).walk()) < len(read(seeded_program(first)).walk()) / 2
    assert Oracle(files[first], first).judge(wrong)


def test_programs_for_a_native_run_come_with_their_output(tmp_path):
    assert main(["5", "--seed", "7", "--native", str(tmp_path)]) == 0
    for seed in range(7, 12):
        module, printed = parse((tmp_path / f"{seed}.mlir").read_text()), io.StringIO()
        run_passes(module, "bufferize")
        call(module, output=printed, check_leaks=True)
        assert printed.getvalue() == (tmp_path / f"{seed}.expected").read_text() != ""
