"""--split-input-file and --verify-diagnostics."""

from pathlib import Path

import pytest

CHUNKS = """\
func.func private @first()
// -----
func.func private @second(f33)
  // ----- with a title
func.func private @first()
"""
BAD = "func.func private @f(f33)"


def test_a_failing_chunk_does_not_stop_the_rest(opt):
    status, out, err = opt("--split-input-file", text=CHUNKS)
    assert status == 1
    assert err.startswith("in.mlir:3:27: error: unknown type 'f33'\nfunc.func private @second(")
    assert ["@first" in chunk for chunk in out.split("// -----\n")] == [True, False, True]


def test_a_failing_chunk_keeps_the_output_file_from_being_written(opt):
    assert opt("--split-input-file", "-o", "out.mlir", text=CHUNKS).error
    assert not Path("out.mlir").exists()


def test_the_markers_can_be_chosen(opt):
    flags = "--split-input-file=// next", "--output-split-marker=// then"
    assert opt(*flags, text="// next\n// -----").output == "module {\n}\n// then\nmodule {\n}\n"
    assert opt("--split-input-file=false", text="// -----").output == "module {\n}\n"


def test_only_the_expected_messages_may_be_checked(opt):
    assert opt("--verify-diagnostics=only-expected", text=BAD) == (0, "", "")
    text = "// expected-error {{gone}}"
    assert "was not produced" in opt("--verify-diagnostics=only-expected", text=text).err


def test_each_chunk_has_its_own_release(opt):
    out = opt("--split-input-file", text="func private @old()\n// -----\nfunc.func private @new()")
    assert "  func private @old" in out.output and "func.func private @new" in out.output


@pytest.mark.parametrize(
    "text",
    [
        f"{BAD} // expected-error {{{{unknown type}}}}",
        f"// expected-error @+1 {{{{unknown type}}}}\n{BAD}",
        f"{BAD}\n// expected-error@-1 {{{{'f33'}}}}",
        f"// expected-error @below {{{{unknown}}}}\n// expected-error @below {{{{f33}}}}\n{BAD}",
        f"{BAD}\n// expected-error @above {{{{unknown type}}}}",
        BAD + " // expected-error-re {{type 'f{{[0-9]+}}'}}",
        f"// -----\n// -----\n{BAD} // expected-error {{{{unknown type}}}}",
    ],
)
def test_an_expected_error_is_a_success(opt, text):
    status, _, err = opt("--verify-diagnostics", "--split-input-file", text=text)
    assert (status, err) == (0, "")


@pytest.mark.parametrize(
    ("text", "complaints"),
    [
        (BAD, ["1:22: error: unexpected error: unknown type"]),
        ("// expected-error {{gone}}", ['1:4: error: expected error "gone" was not produced']),
        (BAD + " // expected-error {{other}}", ["unexpected error", "was not produced"]),
        (BAD + " // expected-warning {{unknown}}", ["unexpected error", "was not produced"]),
        (BAD + " // expected-error @+1 {{unknown}}", ["unexpected error", "was not produced"]),
        (BAD + " // expected-error-re {{ {{(}} }}", ["unexpected error", "was not produced"]),
    ],
)
def test_a_surprise_is_a_failure(opt, text, complaints):
    status, _, err = opt("--verify-diagnostics", text=text)
    assert (status, err.count(": error: ")) == (1, len(complaints))
    assert all(complaint in err for complaint in complaints)
