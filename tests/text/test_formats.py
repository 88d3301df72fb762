"""The syntax of ops: mistakes, and the fields behind it. formats.mlir has the text."""

import pytest

import conversion as c
from conversion import F32, I8, I32, Block, Rewriter, parse
from conversion.ir.format_checks import check_op_format
from tests.text import demo as d

pytestmark = pytest.mark.usefixtures("demo")


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("demo.clauses tile 2 eager tile 2", "1:27: error: the clause 'tile' can appear at most"),
        ("demo.clauses tile eager", "1:19: error: expected a number"),
        ("demo.either cold", "1:13: error: expected 'undef'"),
        ("demo.either undef {}", "1:19: error: expected 'hot'"),
        ("demo.properties 1 <{dept = 3}>", "1:19: error: 'demo.properties' has no property 'dept'"),
        ("demo.stored fast read 256", "1:23: error: the integer is out of range for i8"),
        ('demo.stored fast "read|fly" 1', "1:18: error: expected any of none, read, write"),
        ("demo.stored fast read 1 1.0 [70000] []", "1:30: error: the integer is out of range"),
        ("demo.names fast, #demo.zero, <number = 1>", "1:18: error: expected Port"),
        (
            "%0:3 = demo.names fast, <number = 1>, <number = 1> : i8, <1xi8>, <1>",
            "result 'short' must be a Row, but is i8",
        ),
        ("%0 = demo.split [tensr<f32>][]", "1:18: error: unknown type 'tensr'"),
        ('%0 = "demo.split"() : () -> i8', "requires attribute 'resultSegmentSizes'"),
        (
            '%0 = "demo.split"() <{resultSegmentSizes = array<i32: 1, 1>}> : () -> i8',
            "has 1 result, which cannot be its results",
        ),
        ('"demo.gather"() : () -> ()', "requires attribute 'row_sizes'"),
        (
            '"demo.gather"() <{row_sizes = array<i32: 1, -1>}> : () -> ()',
            "attribute 'row_sizes' does not divide the 0 operands of 'rows'",
        ),
    ],
)
def test_mistakes_in_the_text(text, error):
    with pytest.raises(c.IRError, match=error):
        parse(text)


@pytest.mark.parametrize(("key", "stored"), [("mode", "5 : i64"), ("access", "4 : i32")])
def test_an_integer_must_be_a_case_of_its_enum(key, stored):
    module = parse("demo.stored fast read 1 1.0 [] []")
    Rewriter().set_attributes(module.find(d.StoredOp)[0], {key: c.parse_attribute(stored)})
    with pytest.raises(c.VerifyError, match=f"attribute '{key}' must be"):
        c.verify(module)


def test_stored_attributes_read_as_python_values():
    op = d.StoredOp(d.Mode.FAST, d.Access.RUN | d.Access.READ, 255, 0.5, (1,), (True,))
    assert (op.mode, op.access) == (d.Mode.FAST, d.Access.RUN | d.Access.READ)
    assert (op.byte, op.scale, op.shorts, op.mask, op.hint) == (-1, 0.5, (1,), (True,), None)
    assert op.retries == 3 and "retries" not in op.attributes
    with pytest.raises(c.VerifyError, match="256 is not an integer of type i8"):
        d.StoredOp(d.Mode.FAST, d.Access.NONE, 256, 0.5, (), ())


def test_an_enum_attribute_reads_as_its_enum():
    op = d.NamesOp(d.Mode.FAST, d.Port(1), d.Port(1), d.Row(1, I8), d.Row(1, I8), d.Pointer())
    assert op.mode is d.Mode.FAST and op.attributes["mode"] is d.ModeAttr(d.Mode.FAST)


def test_operand_groups_are_built_changed_and_resized():
    a, b, x = Block([I8, I32, F32]).arguments
    op = d.GatherOp([[a, b], [], [x]])
    assert op.rows == [(a, b), (), (x,)]
    assert op.rebuilt([[a, a], [b], []], ()).rows == [(a, a, b), (), ()]
    Rewriter().modify(op, rows=[[x], [a]])
    assert op.rows == [(x,), (a,)]


def test_result_segments_follow_a_conversion():
    pair = c.TupleType((I8, I32))
    block = Block(ops=[d.SplitOp([pair, F32], [F32])])
    module = c.ModuleOp(c.Region(block))
    converter, target = c.TypeConverter(), c.ConversionTarget()
    converter.add_conversion(c.TupleType, lambda type_: type_.elements)
    target.add_dynamically_legal_op(d.SplitOp, converter.is_legal)
    c.apply_partial_conversion(
        module, target, c.RewritePatternSet(c.RetypeOp(converter).only(d.SplitOp))
    )
    assert "demo.split[i8, i32, f32][f32]" in str(module)


def test_operand_segments_can_be_asked_for():
    class PackOp(c.Op, name="own.pack"):
        has_operand_segments = True

        items: c.Operands

    assert str(PackOp(Block([I8, I8]).arguments).attributes[c.SEGMENTS]) == "array<i32: 2>"


def test_an_invalid_type_that_a_directive_builds_has_the_place_of_its_op(declare):
    def parse_member(parser, state, field):
        state.types[field] = [d.Record((parser.type(),))]

    class BoxOp(c.Op, name="own.box", format="custom<Member>(type($box)) attr-dict"):
        Member = c.Directive(parse_member, lambda p, op, _: p.types(op.box.type.members))

        box: c.Result[d.Record]

    declare(ops=[BoxOp])
    assert "own.box i8" in str(parse("%0 = own.box i8"))
    with pytest.raises(c.ParseError, match=r"1:6: error: '!demo\.record' cannot hold none"):
        parse("%0 = own.box none")


def test_an_optional_attribute_does_not_swallow_the_next_op(declare):
    class MarkOp(c.Op, name="own.mark", format="$label $count attr-dict"):
        label: c.Attr[c.Attribute | None]
        count: c.Attr[int | None]

    declare(ops=[MarkOp])
    module = parse("func.func @f() {\nown.mark\nown.mark [1] 2\nown.mark unit\nreturn\n}")
    found = [(op.label and str(op.label), op.count) for op in module.find(MarkOp)]
    assert found == [(None, None), ("[1]", 2), ("unit", None)]


@pytest.mark.parametrize(
    ("format", "problem"),
    [
        ("(`a` $n^ $x^)? attr-dict", "marked with \\^, and only one"),
        ("(`a` $n^):(`b`) attr-dict", r"expected '\?', but found 'attr-dict'"),
        ("(attr-dict $n^)? $x", "opens an optional group with 'attr-dict'"),
        ("oilist($n) $x attr-dict", "each clause of an oilist opens with a literal"),
        ("oilist(`a`) $x attr-dict", "has no variable in the clause 'a'"),
        ("$x ref($n) attr-dict", "has a ref outside a custom directive"),
        ("$x struct($n) attr-dict", "has 'struct', which is for types and attributes"),
        ("$x type($n) attr-dict", r"asks for the type of the attribute \$n"),
        ("$x $y attr-dict", r"has the result \$y; write type\(\$y\)"),
        ("$x results attr-dict", "has 'results' where only their types can stand"),
        ("$x custom<n>($n) attr-dict", "needs the methods parse_n and print_n"),
        ("$x qualified(type($x), $n) attr-dict", "'qualified' takes 1 argument"),
        ("custom<Like>(ref($x), type($y)) attr-dict", r"leaves out \$x"),
        ("$x custom<Like>(ref(type($y))) attr-dict", r"no way to know the type of \$y"),
        ("$x type($y", "a parenthesis is not closed"),
    ],
)
def test_mistakes_in_a_format(format, problem):
    with pytest.raises(TypeError, match=problem):

        class FaultyOp(c.Op, name="own.faulty", format=format):
            Like = c.Directive(d.parse_like, lambda *_: "")

            x: c.Operand[c.IndexType]
            n: c.Attr[int | None]
            y: c.Result


def test_every_built_in_format_holds():
    """They are not checked when their classes are made, to keep start-up short."""
    for name in filter(c.REGISTRY.is_built_in, c.REGISTRY.dialect_names()):
        assert c.REGISTRY.dialect(name).ops
    assert c.REGISTRY.spellings.forms_of
    kinds = [c.Op]
    for kind in kinds:
        kinds += kind.__subclasses__()
    built_in = {kind for kind in kinds if kind.__module__.startswith(("conversion.", "dialects."))}
    with_formats = [kind for kind in built_in if kind.name and kind.assembly_format]
    assert len(with_formats) > 400
    for kind in with_formats:
        check_op_format(kind, kind.assembly_format.elements)
