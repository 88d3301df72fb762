"""Files as people really save them give the clean file's result."""

import re
from pathlib import Path

import pytest

from conversion import parse, to_text

HERE = Path(__file__).parent
SAMPLES = [HERE.parents[1] / "examples/network.mlir", HERE / "older.mlir", HERE / "exported.mlir"]
FLAGS = "--bufferize", "--allow-unregistered-dialect"

SAVED = {
    "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "CR": lambda text: text.replace(b"\n", b"\r"),
    "BOM": lambda text: b"\xef\xbb\xbf" + text,
    "BOM and CRLF": lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
    "tabs": lambda text: re.sub(rb"  | (?=[:=] )", b"\t", text),
    "no last newline": bytes.rstrip,
    "blank lines": lambda text: b"\n \n" + text.replace(b"{\n", b"{ \t\n\n") + b"\n\n",
    "accents in comments": lambda text: text.replace(b"{\n", "{ // été, 日本 }\n".encode()),
    "Latin-1 in comments": lambda text: "// été\n".encode("latin-1") + text,
}

each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)


@each_sample
@pytest.mark.parametrize("way", SAVED)
def test_the_command(opt, sample, way):
    clean = sample.read_bytes()
    assert SAVED[way](clean) != clean
    assert opt(*FLAGS, text=SAVED[way](clean)).output == opt(*FLAGS, text=clean).output


@each_sample
def test_the_library_given_text_with_a_bom_and_crlf(sample):
    clean = sample.read_bytes()
    texts = clean.decode(), SAVED["BOM and CRLF"](clean).decode()
    assert len({to_text(parse(text, allow_unregistered=True)) for text in texts}) == 1


@pytest.mark.parametrize("way", ["CRLF", "BOM"])
def test_chunks_and_messages(opt, way):
    text = b"foo\n// -----\nmodule {}\n// -----\nbar // expected-error {{unknown op}}\n"
    flags = "--split-input-file", "--verify-diagnostics"
    assert opt(*flags, text=SAVED[way](text)) == opt(*flags, text=text)


def test_odd_folder_names(opt, given):
    folder = Path("Mes modèles (1)", "50% \"done\" & 'more' \\ {x}")
    folder.mkdir(parents=True)
    expected = opt("in.mlir").output
    moved, written = given.rename(folder / "a b.mlir"), folder / "résultat.mlir"
    assert opt(str(moved), "-o", str(written)).output == ""
    assert written.read_text() == expected
    function = parse(opt(str(moved), "--mlir-print-debuginfo").output).walk()[1]
    assert function.location.file == str(moved)
