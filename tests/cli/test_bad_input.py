"""Each gets one message, which names the cause and the way out."""

from pathlib import Path

import pytest

from conversion import IRError, parse

NETWORK = (Path(__file__).parents[2] / "examples/network.mlir").read_text()

SPARSE = """\
#csr = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
func.func @f(%t: tensor<4x4xf32, #csr>, %i: index) -> f32 {
  %0 = tensor.extract %t[%i, %i] : tensor<4x4xf32, #csr>
  return %0 : f32
}
"""


def test_an_error_shows_its_line_and_column(opt):
    assert opt(text="module {\n\t%0 = arith.constant 1 : i1x\n}").error.startswith(
        "in.mlir:2:26: error: unknown type 'i1x'\n"
        "\t%0 = arith.constant 1 : i1x\n"
        "\t                        ^\n"
    )


def test_a_mistyped_op_gets_the_nearest_names(opt):
    assert "did you mean 'tensor.empty'" in opt(text="%0 = tensor.emty() : tensor<f32>\n").error


def test_another_dialects_op_in_custom_form(opt):
    error = opt("--allow-unregistered-dialect", text="%0 = torch.constant.int 1\n").error
    assert error.startswith("in.mlir:1:6: error: unknown op 'torch.constant.int'")
    assert "--mlir-print-op-generic" in error


def test_another_dialects_op_in_generic_form(opt):
    text = '%0 = "torch.constant.int"() : () -> !torch.int\n'
    assert "pass --allow-unregistered-dialect" in opt(text=text).error
    assert text in opt("--allow-unregistered-dialect", text=text).output


def test_bytecode(opt):
    error = opt(text=b"ML\xefR\rMLIR22.1.8\x00\x01\x05").error
    assert error.startswith("in.mlir:1:1: error: this is MLIR bytecode") and "--with" in error


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_wide_encodings(opt, encoding):
    error = opt(text=NETWORK.encode(encoding)).error
    assert error.startswith("in.mlir:1:1: error: this file is UTF-16") and "as UTF-8" in error


def test_a_file_cut_off_anywhere_in_a_function():
    arguments, body = NETWORK.index("(%x") + 1, NETWORK.index("{\n") + 1
    for length in [*range(arguments, arguments + 19), *range(body, NETWORK.index("\n}\n"), 7)]:
        with pytest.raises(IRError, match="is the file cut off"):
            parse(NETWORK[:length])


@pytest.mark.parametrize("literal", ['"0x' + "00" * 5000, "[" + "1, " * 5000])
def test_a_file_cut_off_in_its_weights(opt, literal):
    error = opt(text=f"%0 = arith.constant dense<{literal}").error
    assert "is the file cut off" in error and len(error) < 500


@pytest.mark.parametrize(
    "flag", ["--bufferize", "--one-shot-bufferize", "--tensor-bufferize", "--func-bufferize"]
)
def test_sparse_tensors(opt, flag):
    assert "#sparse_tensor.encoding" in opt("--allow-unregistered-dialect", text=SPARSE).output
    error = opt("--allow-unregistered-dialect", flag, text=SPARSE).error
    assert error.startswith("in.mlir:2:1: ") and "sparse tensor" in error
    assert "--sparsification-and-bufferization" in error


def test_a_missing_file(opt):
    assert "cannot read 'gone.mlir': No such file or directory\nhelp: " in opt("gone.mlir").error


def test_a_folder(opt):
    assert "cannot read '.': Is a directory\nhelp: name a file in it" in opt(".").error


@pytest.mark.parametrize(
    ("stray", "name"),
    [
        ("\u00a0".encode(), "U+00A0 NO-BREAK SPACE"),
        ("\u201c".encode(), "U+201C LEFT DOUBLE QUOTATION MARK"),
        ("\ufeff".encode(), "U+FEFF"),
        (b"\xa0", "the byte 0xA0"),
        (b"\x1b[2J", "U+001B"),
    ],
)
def test_a_stray_character_is_named_and_never_echoed_raw(opt, stray, name):
    error = opt(text=b"module {\n" + stray + b"}\n").error
    assert error.startswith("in.mlir:2:1: ") and name in error and "\x1b" not in error


@pytest.mark.parametrize(
    ("attribute", "spelling"),
    [
        ("1e-3 : f32", "1.0e-3"),
        ("-2E5", "-2.0E5"),
        ("dense<[1.0, 1e+3]> : tensor<2xf32>", "1.0e+3"),
        ("array<f32: 1e-3>", "1.0e-3"),
        ("7 : f32", "7.0"),
    ],
)
def test_a_float_without_a_dot_gets_a_spelling_that_reads(opt, attribute, spelling):
    text = f"module attributes {{a.b = {attribute}}} {{}}"
    assert opt(text=text).error.endswith(f"help: write {spelling}\n")
    assert "a.b = " in opt(text=text.replace(spelling.replace(".0", ""), spelling)).output


def test_only_a_mistyped_dialect_gets_other_dialects_ops_suggested(opt):
    assert "did you mean 'tensor.empty'" in opt(text="%0 = tensr.empty() : tensor<f32>").error
    assert "did you mean" not in opt(text="%0 = tosa.add %a, %a : tensor<f32>").error


def test_a_memory_space_that_is_a_bare_word(opt):
    assert "help: give a number, or an" in opt("--bufferize=memory-space=shared", text="").error
