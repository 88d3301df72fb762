"""Each op's meaning against known values, and those values against real MLIR."""

import shutil
from functools import partial
from pathlib import Path

import pytest

import conversion as c
from conversion.interpret import interpreter, meaning_of
from tests.interpret import contractions
from tests.interpret.tables import ELEMENTS, Table, tokens

TABLES = [
    Table(path.name, text, element)
    for path in sorted(Path(__file__).with_name("meanings").glob("*.mlir"))
    for text in [path.read_text(encoding="utf-8")]
    for element in (ELEMENTS if "each element type" in text else ["i16"])
]
TABLES.append(Table("contractions.py", contractions.TEXT))
each_table = pytest.mark.parametrize("table", TABLES, ids=lambda t: f"{t.name}-{t.element}")


def agrees(wildcards, expected, given):
    if expected in wildcards or expected == given:
        return True
    if expected == "nan":
        return given == "-nan"
    is_inexact = "." in expected + given and given not in "?[]"
    return is_inexact and float(given) == pytest.approx(float(expected), rel=1e-5, abs=0)


def wrong_rows(rows, wildcards=("*",)):
    assert rows
    return [
        f"{place} gives {' '.join(given.split())}, not {expected}"
        for place, expected, given in rows
        if len(tokens(expected)) != len(tokens(given))
        or not all(map(partial(agrees, wildcards), tokens(expected), tokens(given)))
    ]


@each_table
def test_the_interpreter_gives_the_known_values(table):
    assert not wrong_rows(table.interpreted())


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("mlir-runner-22"), reason="needs MLIR 22's tools")
@each_table
def test_mlir_gives_them_too(table):
    assert not wrong_rows(table.native(), wildcards=("*", "?"))


def test_every_op_with_a_meaning_is_run(monkeypatch):
    ran = set()

    def recording(kind):
        def record(op, run):
            ran.add(op.name)
            return known.function(op, run)

        return (known := meaning_of(kind)) and known._replace(function=record)

    monkeypatch.setattr(interpreter, "meaning_of", recording)
    for table in TABLES:
        if table.element == "i16":
            table.interpreted()
    with pytest.raises(c.Fault, match="this block must never run"):
        c.call(c.parse("func.func @main() { ub.unreachable }"))

    names = filter(c.REGISTRY.is_built_in, c.REGISTRY.dialect_names())
    kinds = [kind for name in names for kind in c.REGISTRY.dialect(name).ops.values()]
    assert {kind.name for kind in kinds if meaning_of(kind)} - ran == set()
