"""A new author's mistakes get a message that names them."""

import pytest

import conversion as c
from dialects import func


class LaneType(c.Type, name="road.lane"):
    number: int
    name: str = ""
    vehicles: tuple[c.Type, ...] = ()


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        (("one",), "the field 'number' of LaneType must be an integer of type i64, but is 'one'"),
        ((1 << 70,), "is not an integer of type i64"),
        ((1, 2), "expected a string, but got 2"),
        ((1, "", (c.IndexType,)), "the field 'vehicles' of LaneType"),
    ],
)
def test_verify_refuses_a_field_that_could_not_be_printed(fields, problem):
    def declaration(*fields):
        return func.FuncOp.of("f", [LaneType(*fields)], [], has_body=False)

    c.verify(declaration(1, "bus", (c.I32,)))
    with pytest.raises(c.VerifyError, match=problem):
        c.verify(declaration(*fields))


def test_a_class_in_the_wrong_list():
    with pytest.raises(TypeError, match="subclasses of Op, but one is the class LaneType"):
        c.Dialect("road", ops=[LaneType])
    with pytest.raises(TypeError, match="subclasses of Type, but one is the type i32"):
        c.Dialect("road", types=[c.I32])
    with pytest.raises(TypeError, match="must be a Dialect, but got the class LaneType"):
        c.Plugin(dialects=[LaneType])


def test_a_module_that_python_has_too():
    with pytest.raises(c.IRError, match=r"Python's own; name your file, as in math\.py"):
        c.load_plugin("math")
