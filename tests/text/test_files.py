"""Reading a program from a path."""

from conversion import parse


def test_a_path_is_read_and_names_the_origins(tmp_path):
    path = tmp_path / "a.mlir"
    path.write_text("\nfunc.func private @f()")
    assert f'"{path}":2:1' in repr(parse(path).walk()[1].origin)
