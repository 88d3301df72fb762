"""The corners of the format language that MLIR's own dialects reach."""

import enum

import conversion as c
from conversion.tblgen import ods


class Mode(enum.IntEnum):
    NEAR = 0
    SAME_AS_NEAR = 0
    FAR = 1


MODE = c.EnumCodec(Mode, keywords={"SAME_AS_NEAR": "close", "FAR": "far.away"})


class ModeAttr(c.Attribute, name="corner.mode", format="`<` $value `,` $on `>`", stripped=True):
    value: Mode = c.parameter(codec=MODE)
    on: bool


class CallType(c.Type, name="corner.call", format="`<` `(` $a `)` ` ` $b `>`", stripped=True):
    a: int
    b: int


class StepAttr(c.Attribute, name="corner.step", format="`go` custom<Far>($far)", stripped=True):
    Far = ods.Syntax()

    far: int


class PathAttr(c.Attribute, name="corner.path", format="`<` $steps `>`"):
    steps: tuple[StepAttr, ...]


class MakeOp(c.Op, name="corner.make", format="attr-dict `:` type(results)"):
    result: c.Result[CallType]


class GoOp(c.Op, name="corner.go", format="($mode^)? attr-dict"):
    mode: c.Attr[ModeAttr] = c.attr(default=ModeAttr(Mode.NEAR, False))


def register():
    attributes = [ModeAttr, StepAttr, PathAttr]
    dialect = c.Dialect("corner", ops=[MakeOp], types=[CallType], attributes=attributes)
    c.load_plugin(c.Plugin(dialects=[dialect]))


def test_keywords_and_booleans():
    register()
    assert c.parse_attribute("#corner.mode<close, 1>") is ModeAttr(Mode.NEAR, True)
    assert str(ModeAttr(Mode.FAR, False)) == "#corner.mode<far.away, false>"


def test_a_list_of_types_keeps_their_names():
    assert str(MakeOp(CallType(1, 2))) == "%0 = corner.make : !corner.call<(1) 2>\n"


def test_an_attribute_that_opens_a_group_keeps_its_name():
    assert str(GoOp(ModeAttr(Mode.NEAR, True))) == "corner.go #corner.mode<near, true>\n"
    assert str(GoOp()) == "corner.go\n"


def test_text_without_brackets_makes_its_holder_text():
    register()
    for text in "#corner<step go 3 miles>", "#corner.path<go 3 miles, go home>":
        attribute = c.parse_attribute(text)
        assert isinstance(attribute, StepAttr | PathAttr) and str(attribute) == text
