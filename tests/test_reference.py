"""The references that the manual makes from the code."""

import re

import conversion
from docs.reference import api, ops, passes


def section(module, title):
    text = "\n\n".join(filter(None, module.page()))
    return re.search(rf"^#+ `{title}`\n(.*?)^#", text, re.M | re.S)[1]


def test_a_pass_has_its_options():
    assert "`alignment` | an integer | 64 | " in section(passes, "--pack-buffers")


def test_an_op_has_its_class_format_and_fields():
    text = section(ops, "tensor.pad")
    assert "`dialects.tensor.PadOp`" in text and "$source (`nofold` $nofold^)? `low`" in text
    assert "`low` | variadic operand | `index`" in text


def test_a_class_has_its_members():
    text = section(api, "PassManager")
    assert "- `run(root: Op) -> None`: Runs the pipeline" in text and "- `after: list" in text
    assert "_run" not in text


def test_no_public_name_is_missing():
    words = set(re.findall(r"\w+", " ".join(filter(None, [*api.page(), *ops.page()]))))
    assert set(conversion.__all__) <= words
