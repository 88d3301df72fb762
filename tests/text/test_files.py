"""Reading a program from a path."""

import pytest

from conversion import ParseError, parse


def test_a_path_is_read_and_names_the_origins(tmp_path):
    path = tmp_path / "a.mlir"
    path.write_text("\nfunc.func private @f()")
    assert f'"{path}":2:1' in repr(parse(path).walk()[1].origin)


def test_a_path_with_bytes_that_are_not_utf8(tmp_path):
    path = tmp_path / "in.mlir"
    path.write_bytes(b"func.func private @f() // caf\xe9\n")
    assert "@f()" in str(parse(path))
    path.write_bytes(b"ML\xefR\x0dMLIR22")
    with pytest.raises(ParseError, match=r"in.mlir:1:"):
        parse(path)
