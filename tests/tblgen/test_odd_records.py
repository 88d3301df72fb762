"""Whatever a dump holds, the command reports an error or writes a module that loads, in which
the dump's text is only text."""

import ast
import json
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from conversion.tblgen.python.source import comment, docstring, layout, literal
from tests.tblgen.conftest import INPUTS

DUMP = (INPUTS / "lab.json").read_text()
RECORDS = {name: fields for name, fields in json.loads(DUMP).items() if name[0] != "!"}
PLACES = [(name, field) for name in RECORDS for field in RECORDS[name] if field[0] != "!"]
TEXT_FIELDS = sorted({f for name, f in PLACES if isinstance(RECORDS[name][f], str)})
FREE_TEXT = "summary", "description", "opName", "symbol", "str", "className", "defaultValue"

HOSTILE = [
    '"""\nx.injected()\n"""',
    "'''+x.injected()+'''",
    '"+x.injected()+"',
    '\\"+x.injected()+"\\',
    "x\rx.injected()\n\x0c\x00\u2028",
    "A(x.injected()): pass #",
    '`x` custom<A>("\'+x.injected()+\'") `"+x.injected()+"` attr-dict',
    "class",
    "é\udc80",
]
tricky_text = st.text(st.sampled_from("\"'\\ \n\r\t\x00é\u2028{}#a"), max_size=150)


def check(outcome, load):
    status, out, err = outcome
    if status:
        assert out == "" and "error: " in err
        return
    names = (getattr(node, "attr", None) for node in ast.walk(ast.parse(out)))
    assert "injected" not in names
    load(out)


def run(tblgen, records):
    Path("odd.json").write_text(json.dumps(records))
    return tblgen("odd.json", "-q")


@pytest.mark.parametrize("text", HOSTILE)
def test_text_in_every_name_and_description(tblgen, load, text):
    records = json.loads(DUMP)
    for name, field in PLACES:
        if field in FREE_TEXT or (field == "predExpr" and "Sterile" in RECORDS[name][field]):
            records[name][field] = f"{records[name][field]}{text}"
        elif field in ("arguments", "parameters"):
            for argument in records[name][field]["args"]:
                argument[1] += text
    outcome = run(tblgen, records)
    assert outcome.status == 0
    check(outcome, load)


@settings(max_examples=40)
@given(field=st.sampled_from(TEXT_FIELDS), text=st.sampled_from(HOSTILE), is_added=st.booleans())
def test_text_in_any_field(tblgen, load, field, text, is_added):
    records = json.loads(DUMP)
    for name in (name for name, each in PLACES if each == field):
        records[name][field] = f"{records[name][field] or ''}" * is_added + text
    check(run(tblgen, records), load)


references = st.sampled_from(sorted(RECORDS)).map(lambda name: {"def": name})
values = st.sampled_from([None, 0, -1, 1 << 70, "", [], {}, [1], {"args": [1]}]) | references


@settings(max_examples=40)
@given(changes=st.lists(st.tuples(st.sampled_from(PLACES), values), min_size=1, max_size=3))
def test_any_value_in_any_field(tblgen, load, changes):
    records = json.loads(DUMP)
    for (name, field), value in changes:
        records[name][field] = value
    check(run(tblgen, records), load)


@given(tricky_text)
def test_literals_and_comments(text):
    assert ast.literal_eval(f"(\n{layout(literal(text), '    ')})") == text
    assert ast.parse(comment("C++:", text)).body == []


@given(tricky_text.filter(str.strip))
def test_docstrings(text):
    (statement,) = ast.parse(docstring(text, "")).body
    assert statement.value.value.split() == text.split()
