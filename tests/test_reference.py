"""The references that the manual makes from the code."""

import re

import conversion
import dialects
from conversion import analysis, support
from docs.reference import api, ops, passes


def section(module, title):
    text = "\n\n".join(filter(None, module.page()))
    return re.search(rf"^#+ `{title}`\n(.*?)^#", text, re.M | re.S)[1]


def test_a_pass_has_its_options():
    assert "`alignment` | an integer | 64 | " in section(passes, "--pack-buffers")


def test_an_op_has_its_class_format_and_fields():
    text = section(ops, "tensor.pad")
    assert "`dialects.tensor.PadOp(source, " in text
    assert "$source (`nofold` $nofold^)? `low`" in text
    assert "`low` | variadic operand | `index`" in text


def test_a_class_has_its_members():
    text = section(api, "PassManager")
    assert "- `run(root: Op) -> None`: Runs the pipeline" in text and "- `after: list" in text
    assert "_run" not in text


def test_no_public_name_is_missing():
    words = set(re.findall(r"\w+", " ".join(filter(None, [*api.page(), *ops.page()]))))
    assert {*conversion.__all__, *analysis.__all__, *support.__all__} <= words


def test_a_constructor_leaves_out_the_results_that_follow():
    assert "GenericOp(inputs, outputs, indexing_maps, " in section(ops, "linalg.generic")


def test_each_constructor_is_where_the_reference_says():
    found = re.findall(r"^### `(.*)`\n(?s:.*?)^`([\w.\[\]\"]+)\(", "\n".join(ops.page()), re.M)
    assert len(found) > 300
    for name, path in found:
        assert eval(path, {"conversion": conversion, "dialects": dialects}).name == name
