"""The parser's clones and the printer's templates change nothing but the speed."""

import re
from itertools import count
from pathlib import Path

import pytest

import conversion as c
from conversion.text import printer, repeats
from tests.builds import IS_COMPILED


def with_a_twin(text):
    """Repeats each function, so that both caches are hit, under names of other lengths."""
    numbers = count()

    def twins(function):
        twin = re.sub(r"%(?=\w)", "%twin_", function[0])
        return function[0] + re.sub(r'@"?', rf"\g<0>twin{next(numbers)}_", twin, count=1)

    return re.sub(r"(?ms)^( *)(?:func|func\.func) [^\n]*\{\n.*?^\1\}\n", twins, text)


def transcript(texts):
    """All that can be seen of the texts once they are read."""
    modules = [c.parse(text, allow_unregistered=True) for text in texts]
    places = [op.origin.position for module in modules for op in module.walk()]
    forms = [c.to_text(m, generic=g, locations=True) for m in modules for g in (False, True)]
    return places, forms


def counting(monkeypatch, owner, name):
    results, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a: results.append(function(*a)) or results[-1])
    return results


@pytest.mark.skipif(IS_COMPILED, reason="a compiled function cannot be patched")
@pytest.mark.usefixtures("demo")
def test_every_sample_with_the_caches_on_and_off(samples, monkeypatch):
    texts = [text for each in samples.values() for text in each]
    texts.append(Path(__file__).with_name("formats.mlir").read_text())
    texts = [with_a_twin(re.sub(r"(?m)^ *//.*\n", "", text)) for text in texts]
    texts += [with_a_twin(form) for form in transcript(texts)[1]]
    clones = counting(monkeypatch, repeats.Repeats, "_clone")
    templates = counting(monkeypatch, printer, "Template")
    cached = transcript(texts)
    clones_made, templates_made = [op for op in clones if op], len(templates)

    monkeypatch.setattr(repeats.Repeats, "_remember", lambda *_: None)
    monkeypatch.setattr(printer, "share", lambda *_: None)
    assert transcript(texts) == cached
    assert sum(bool(op.regions) for op in clones_made) > 15
    assert len(templates) - templates_made > 1.3 * templates_made


def test_an_op_inside_a_clone_has_its_own_place():
    loop = "scf.for {0} = %n to %n step %n {{ {0}2 = arith.muli {0}, %n : index }}\n"
    lines = ["func.func @f(%n: index) {\n", *map(loop.format, ["%i", "%long", "%jj"]), "return }"]
    ops = [op for op in c.parse("".join(lines)).walk() if op.name == "arith.muli"]
    wanted = [(n, lines[n - 1].index("arith") + 1) for n in (2, 3, 4)]
    assert [(op.location.line, op.location.column) for op in ops] == wanted


def test_a_clone_accepts_no_name_that_the_parser_would_refuse():
    region = '"a.op"() ({{ ^bb0({}: i8): }}) : () -> ()\n'
    with pytest.raises(c.ParseError, match=r"3:\d+: error: expected ':'"):
        c.parse("".join(map(region.format, ["%a", "%b", "%c#1", "%d"])), allow_unregistered=True)


@pytest.mark.parametrize("is_cacheable", [False, True])
def test_a_directive_is_asked_for_each_op_unless_it_is_cacheable(declare, is_cacheable):
    def print_users(printer, op, field):
        return str(len(getattr(op, field).users))

    class CountOp(c.Op, name="own.count", format="$x custom<Users>(ref($x)) attr-dict"):
        Users = c.Directive(
            lambda *_: None, c.cacheable(print_users) if is_cacheable else print_users
        )

        x: c.Operand[c.IndexType]

    declare(ops=[CountOp])
    body = "own.count %a\nown.count %b\nown.count %b\nreturn"
    text = str(c.parse(f"func.func @f(%a: index, %b: index) {{\n{body}\n}}"))
    assert re.findall(r"own.count %\w+ (\d)", text) == list("111" if is_cacheable else "122")
