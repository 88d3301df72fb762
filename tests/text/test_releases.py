"""Which release a text is taken for, and what is written for another."""

import os
import subprocess
import sys

import pytest

from conversion import IRError, Rewriter, VerifyError, parse, to_text
from dialects import math

TAPE = """
from conversion import Dialect, Op, Plugin
from conversion.releases import Spellings

class RewindOp(Op, name="tape.rewind", format="attr-dict"): pass

SPELLINGS = Spellings()
SPELLINGS.rename("tape.rewind", "tape.spool", until=16)
PLUGIN = Plugin(dialects=[Dialect("tape", ops=[RewindOp])], spellings="tape:SPELLINGS")
"""
ARGUMENTS = "%x: f32, %i: index, %t: tensor<2xi8>, %v: vector<f32>, %s: vector<[4]xf32>"


def function(body, arguments=""):
    return f"func.func @f({arguments}) {{\n{body}\nreturn\n}}"


def test_each_sample_is_taken_for_its_release(samples):
    for release, texts in samples.items():
        for text in texts:
            assert parse(text, allow_unregistered=True).file.release == release


@pytest.mark.parametrize("release", [12, 13, 14, 15, 19])
def test_the_generic_form_of_a_release_holds_the_same_program(samples, release):
    module = parse(samples[release][0])
    again = parse(to_text(module, generic=True))
    assert to_text(again, syntax=22) == to_text(module, syntax=22)


def test_text_that_every_release_could_hold_is_written_for_the_newest():
    assert parse("module {}").file.release == 22


def test_text_that_no_release_could_hold_is_written_for_the_newest():
    mixed = function("%0 = tensor_load %m : memref<f32>", "%m: memref<f32>")
    assert "bufferization.to_tensor %arg0 : memref<f32> to tensor<f32>" in to_text(parse(mixed))


def test_writing_for_a_release_leaves_the_module_as_it_was(samples):
    module = parse(samples[13][0])
    before = to_text(module, syntax=22, generic=True)
    to_text(module, syntax=14)
    assert to_text(module, syntax=22, generic=True) == before


def test_a_strided_layout_is_a_map_before_16():
    module = parse(function("", "%m: memref<?xf32, strided<[2], offset: ?>>"))
    assert "affine_map<(d0)[s0] -> (d0 * 2 + s0)>" in to_text(module, syntax=15)
    assert "strided<[2], offset: ?>" in to_text(module, syntax=16)


def test_a_promise_is_left_out_where_a_release_lacks_it():
    module = parse(function("%0 = arith.addi %k, %k overflow<nsw> : i8", "%k: i8"))
    assert "overflow<nsw>" in to_text(module, syntax=18)
    assert "arith.addi %arg0, %arg0 : i8" in to_text(module, syntax=17)


def test_a_named_op_that_a_release_lacks_is_a_generic_there():
    body = "linalg.exp ins(%m : memref<2xf32>) outs(%m : memref<2xf32>)"
    text = to_text(parse(function(body, "%m: memref<2xf32>")), syntax=15)
    assert "linalg.generic" in text and "math.exp" in text


def test_a_retired_op_is_not_written_back_once_its_body_has_changed(samples):
    module = parse(samples[15][0])
    (log,) = module.find(math.LogOp)
    rewriter = Rewriter()
    rewriter.replace_op(log, rewriter.before(log).insert(math.SqrtOp(log.operand)))
    text = to_text(module)
    assert "math.sqrt" in text and "elemwise_unary" not in text


@pytest.mark.parametrize(
    ("body", "release", "message"),
    [
        ("%0 = ub.poison : i8", 16, "'ub.poison' cannot be written for LLVM 16"),
        ("%0 = arith.constant 1.0 : f8E5M2", 15, "'arith.constant' .* it had no f8E5M2"),
        ("%0 = vector.shuffle %v, %v [0] : vector<f32>, vector<f32>", 15, "no vector of rank 0"),
        ("%0 = arith.sitofp %t : tensor<2xi8> to tensor<2xf32>", 13, "no casts of tensors"),
        ("%0 = vector.reduction <maximumf>, %s : vector<[4]xf32> into f32", 17, "scalable"),
        ("%0 = arith.truncf %x upward : f32 to f16", 18, "it had no 'roundingmode' then"),
    ],
)
def test_what_a_release_cannot_say_is_an_error_at_the_op(body, release, message):
    with pytest.raises(IRError, match=f"<input>:2:6: error: .*{message}"):
        to_text(parse(function(body, ARGUMENTS)), syntax=release)


def test_a_mask_that_the_input_could_mean_either_way_is_an_error():
    body = (
        "%0 = vector.transfer_read %m[%i, %i], %x, %mask"
        " {permutation_map = affine_map<(a, b) -> (b, a)>} : memref<?x?xf32>, vector<2x2xf32>"
    )
    module = parse(function(body, "%x: f32, %i: index, %m: memref<?x?xf32>, %mask: vector<2x2xi1>"))
    with pytest.raises(IRError, match="could be of 15 or 22, which differ in the order"):
        to_text(module, syntax=15)
    assert "vector.transpose" in to_text(module, syntax=14)


def test_a_misnamed_convolution_is_read_by_the_release_of_the_whole_text():
    body = (
        "linalg.conv_2d_ngchw_fgchw ins(%m, %m : !T, !T) outs(%m : !T)\n"
        "%0 = linalg.init_tensor [] : tensor<f32>"
    )
    module = parse("!T = memref<?x?x?x?x?xf32>\n" + function(body, "%m: !T"))
    assert "linalg.conv_2d_ngchw_gfchw" in to_text(module, syntax=22)


@pytest.mark.parametrize(
    ("literal", "release", "wanted"),
    [
        ("dense_resource<bits>", 15, "dense<[true, false, true]>"),
        ('dense<"0x05">', 13, "dense<[true, false, true]>"),
        ('dense<"0x05">', 14, 'dense<"0x05">'),
    ],
)
def test_booleans_are_listed_where_their_bytes_would_be_misread(literal, release, wanted):
    blob = '{-# dialect_resources: {builtin: {bits: "0x01000000010001"}} #-}'
    text = function(f"%0 = arith.constant {literal} : tensor<3xi1>") + blob
    assert wanted in to_text(parse(text), syntax=release)


def test_one_byte_of_booleans_was_a_splat_in_13():
    text = function('%0 = constant dense<"0x05"> : tensor<3xi1>').removeprefix("func.")
    assert "dense<true>" in to_text(parse(text), syntax=22)


def test_a_plugins_spellings_join_the_built_in_ones(tmp_path):
    (tmp_path / "tape.py").write_text(TAPE)
    text = '"tape.spool"() : () -> ()\n%0 = linalg.init_tensor [] : tensor<f32>'
    for release, names in (
        (22, ["tape.rewind", "tensor.empty"]),
        (15, ["tape.spool", "init_tensor"]),
    ):
        command = ["conversion-opt", "--load-plugin=tape", f"--syntax={release}"]
        paths = os.pathsep.join([os.environ["PYTHONPATH"], str(tmp_path)])
        done = subprocess.run(
            command,
            input=text,
            capture_output=True,
            text=True,
            env=os.environ | {"PYTHONPATH": paths},
        )
        assert all(name in done.stdout for name in names), done.stderr


def test_older_text_keeps_its_laxer_rules_but_is_not_upgraded_in_breach_of_newer_ones():
    body = "%0 = tensor.extract_slice %t[1] [2] [1] : tensor<2xf32> to tensor<2xf32>"
    newest = function(body, "%t: tensor<2xf32>")
    with pytest.raises(VerifyError, match="reaches index 2"):
        parse(newest)
    module = parse(newest.removeprefix("func."))
    assert "tensor.extract_slice" in to_text(module)
    with pytest.raises(IRError, match="cannot be written for LLVM 22: it reaches index 2"):
        to_text(module, syntax=22)


def test_the_newest_text_never_loads_the_table(samples):
    script = (
        "import sys, conversion\n"
        "conversion.to_text(conversion.parse(sys.stdin.read(), allow_unregistered=True))\n"
        "print([name for name in sys.modules if '.releases' in name])"
    )
    text = "".join(samples[22][:-1])
    done = subprocess.run(
        [sys.executable, "-c", script], input=text, capture_output=True, text=True
    )
    assert done.stdout == "[]\n", done.stderr
