"""Transform scripts: what the IR knows of them, and mistakes. scripts.mlir has the text."""

import pytest

from conversion import ParseError, VerbatimOp, parse, to_text

SCRIPT = 'transform.named_sequence @main() {\n  transform.call @helper, @"odd name"\n} loc("a":1:2)'


def test_a_script_is_one_op_that_lists_its_symbols():
    _, script = parse(SCRIPT).walk()
    assert isinstance(script, VerbatimOp) and script.name == "transform.named_sequence"
    assert str(script.attributes["symbols"]) == '[@main, @helper, @"odd name"]'
    assert str(script.location) == 'loc("a":1:2)'


@pytest.mark.parametrize("options", [{"generic": True}, {"syntax": 15}, {"local_scope": True}])
def test_no_option_changes_it(options):
    assert '{\n    transform.call @helper, @"odd name"\n  }\n' in to_text(parse(SCRIPT), **options)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (
            "transform.sequence {\n  transform.yield\n",
            "2:18: error: expected '}', but the input ends",
        ),
        ("transform.sequence {\n  transform.a (]\n}", r"2:16: error: expected '\)'"),
        ('transform.sequence {\n  transform.a "open\n}', "2:15: error: expected '}'"),
        ("transform.sequence {\n  transform.a \0\n}", "2:15: error: .* U\\+0000"),
        (
            "func.func @f(%x: i8) {\n  transform.print %x\n  return\n}",
            "2:19: error: 'transform.print' is kept as text, so it cannot use '%x'",
        ),
    ],
)
def test_mistakes(text, error):
    with pytest.raises(ParseError, match=error):
        parse(text)
