"""The syntax of a dialect's types and attributes."""

import pytest
from hypothesis import given, settings, strategies as st

import conversion as c
from conversion import F32, I8, I32, ParseError, parse_attribute, parse_type
from tests.text import demo as d

pytestmark = pytest.mark.usefixtures("demo")

ROW = d.Row(4, I32)
SPELLINGS = [
    ("!demo.ptr", d.Pointer()),
    ("!demo.ptr<3>", d.Pointer(3)),
    ("!demo.async.token", d.Token()),
    ("!demo.record<>", d.Record(())),
    ("!demo.record<i32, !demo.ptr, f32>", d.Record((I32, d.Pointer(), F32))),
    ("!demo.row<4xi32>", ROW),
    ("!demo.row<0xf32>", d.Row(0, F32)),
    ("!demo.grid<2x?x!demo.row<4xi32>>", d.Grid((2, None), ROW)),
    ("!demo.grid<f32>", d.Grid((), F32)),
    ("!demo.spaced<4 x i32>", d.Spaced(4, I32)),
    ("!demo.plain<[1, 2], [!demo.row<4xi32>], 1>", d.Plain((1, 2), (ROW,))),
    ("!demo.rows<<4xi32>, !demo.row<4xi32>, <4xi32>, <4xi32>>", d.Rows(ROW, ROW, (ROW, ROW))),
    ("!demo.range<5>", d.Range(5, 5)),
    ("!demo.range<5 + 2>", d.Range(5, 7)),
    ("!demo.choice", d.Choice(())),
    ("!demo.choice<i8 | f32>", d.Choice((I8, F32))),
    ("#demo<mode fast>", d.ModeAttr(d.Mode.FAST)),
    ('#demo<mode "give-up">', d.ModeAttr(d.Mode.GIVE_UP)),
    ("#demo.port<number = 65535>", d.Port(65535)),
    (
        "#demo.port<number = 1, access = update, run, peers = 2, 3,"
        ' from = <number = 9>, label = "a">',
        d.Port(1, d.Access.UPDATE | d.Access.RUN, (2, 3), d.Port(9), "a"),
    ),
    ("#demo.tile<(d0) -> (d0)>", d.Tile(c.AffineMap.identity(1))),
    ("#demo.tile<(d0) -> (d0), 1.000000e+00, true>", d.Tile(c.AffineMap.identity(1), 1.0, True)),
    ("#demo.lanes<all>", d.Lanes()),
    ("#demo.lanes<2x?>", d.Lanes((2, None))),
    ("#demo.zero", d.Zero(c.NoneType())),
    ("#demo.zero : i8", d.Zero(I8)),
    ("#demo.address<16> : !demo.ptr<1>", d.Address(16, d.Pointer(1))),
]


def read(text, **options):
    return (parse_type if text[0] == "!" else parse_attribute)(text, **options)


@pytest.mark.parametrize(("text", "meant"), SPELLINGS, ids=[text for text, _ in SPELLINGS])
def test_each_is_read_and_written(text, meant):
    assert read(text) is meant
    assert str(meant) == text


@pytest.mark.parametrize(
    ("text", "usual"),
    [
        ("!demo.ptr<0>", "!demo.ptr"),
        ("!demo<ptr<3>>", "!demo.ptr<3>"),
        ("!demo.spaced<4xi32>", "!demo.spaced<4 x i32>"),
        ("!demo.row<4 x i32>", "!demo.row<4xi32>"),
        ("!demo.record<[i8, f32]>", "!demo.record<i8, f32>"),
        ("!demo.plain<[], [], 1>", "!demo.plain<[], [], 1>"),
        ("!demo.rows<!demo.row<1xi8>, <2xi8>, >", "!demo.rows<<1xi8>, !demo.row<2xi8>,>"),
        ("#demo.mode exact", "#demo<mode exact>"),
        ("#demo.port<peers = 7, 8, number = 1>", "#demo.port<number = 1, peers = 7, 8>"),
        ("#demo.port<access = write, read, number = 1>", "#demo.port<number = 1, access = update>"),
        ("#demo.port<access = none, number = 1>", "#demo.port<number = 1>"),
    ],
)
def test_other_spellings(text, usual):
    assert read(text) is read(usual)
    assert str(read(text)) == usual


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("!demo.ptr<>", "1:11: error: expected a number"),
        ("!demo.row", "expected '<'"),
        ("!demo.row<?xi32>", "1:11: error: expected static sizes"),
        ("!demo.row<2x2xi32>", "1:11: error: expected one size"),
        ("!demo.record<i32, tensr<f32>>", "1:19: error: unknown type 'tensr'"),
        ("!demo.rows<!demo.ptr, <1xi8>, <1xi8>>", "1:12: error: expected Row"),
        ("!demo.record<i32, !demo.record<none>>", "1:19: error: '!demo.record' cannot hold none"),
        ("!demo.record<!demo.choice<i8 | i8>>", "1:14: error: '!demo.choice' has an option twice"),
        ("!demo.recrd<i8>", "did you mean '!demo.record'"),
        ("#demo<mode slow>", "1:12: error: expected one of exact, fast, give-up"),
        ("#demo<mode fast fast>", "1:17: error: expected '>'"),
        ("#demo.port<peers = 1>", "1:21: error: expected the parameter 'number'"),
        ("#demo.port<number = 1, number = 1>", "1:24: error: duplicate parameter 'number'"),
        ("#demo.port<numbr = 1>", "(?s)unknown parameter 'numbr'.*did you mean 'number'"),
        ("#demo.port<number = -1>", "1:21: error: the integer is out of range for ui16"),
        ("#demo.address<1>", "expected ':' and the type of '#demo.address'"),
        ("#demo.address<1> : i64", "1:20: error: expected"),
        ("!demo.ptr i8", "1:11: error: expected the end of the text"),
    ],
)
def test_mistakes_in_the_text(text, error):
    with pytest.raises(ParseError, match=error):
        read(text)


def test_an_invalid_type_cannot_be_built():
    for _ in range(2):
        with pytest.raises(c.VerifyError, match="cannot hold none"):
            d.Record((c.NoneType(),))


def test_a_type_without_a_body_ends_with_its_name():
    text = "!demo.record<!demo.ptr, !demo.ptr<1>, !demo.choice, !demo.choice<!demo.choice<i8>>>"
    assert str(parse_type(text)) == text
    with pytest.raises(ParseError, match="expected the end"):
        parse_type("!demo.ptr <3>")


def test_an_alias_stands_where_the_name_would_be_stripped():
    text = """
        #home = #demo.port<number = 1>
        "a.op"() {p = #demo.port<number = 2, from = #home>} : () -> ()"""
    written = c.to_text(c.parse(text, allow_unregistered=True))
    assert written.startswith("#home = #demo.port<number = 1>\n") and "from = #home>" in written


def test_nesting_is_limited_without_the_names_too():
    text = "#demo.port" + "<number = 1, from = " * 300 + "<number = 1>" + ">" * 300
    with pytest.raises(ParseError, match="nested deeper than the limit"):
        parse_attribute(text)


ports = st.recursive(
    st.none(),
    lambda inner: st.builds(
        d.Port,
        st.integers(0, 65535),
        st.sampled_from([0, 1, 2, 3, 1 << 31, 1 << 31 | 2]).map(d.Access),
        st.lists(st.integers(-(2**63), 2**63 - 1), max_size=3).map(tuple),
        inner,
        st.none() | st.sampled_from(["", ">", "a = 1,"]),
    ),
    max_leaves=3,
)


@settings(max_examples=60)
@given(ports.filter(bool))
def test_any_struct_reads_back(port):
    assert parse_attribute(str(port)) is port


@pytest.mark.parametrize("text", ["!demo.later<3>", "#demo.later", "#demo<later 3>"])
def test_what_a_dialect_does_not_declare_needs_the_flag(text):
    assert str(read(text, allow_unregistered=True)) == text
    with pytest.raises(ParseError, match=r"the dialect 'demo' declares no '.demo\.later'"):
        read(text)


def test_a_partial_dialect_needs_no_flag(declare):
    text = '%0 = "own.op"() {a = #own<kind 1>} : () -> !own.handle'
    declare()
    with pytest.raises(ParseError, match=r"unknown op 'own\.op'"):
        c.parse(text)
    declare(partial=True)
    assert text in str(c.parse(text))


@pytest.mark.parametrize(
    ("format", "problem"),
    [
        ("`<` $size `>`", "must name each field once: size, space"),
        ("`<` $size params `>`", "must name each field once"),
        ("`<` $sise $space `>`", r"names \$sise, which is no field"),
        (
            "(`<` $size^ $space `>`)?",
            r"has \$size in an optional group, so the field needs a default",
        ),
        ("params attr-dict", "has 'attr-dict', which is for ops"),
        ("custom<both>($size, $space)", "needs the methods parse_both and print_both"),
        ("struct(`a`) params", "gives 'struct' something other than"),
    ],
)
def test_mistakes_in_a_format(format, problem):
    with pytest.raises(TypeError, match=problem):

        class Faulty(c.Type, name="own.faulty", format=format):
            size: int
            space: int = 0


def test_the_hooks_come_in_pairs():
    with pytest.raises(TypeError, match="needs both parse_parameters and print_parameters"):

        class Faulty(c.Type, name="own.faulty"):
            def print_parameters(self, printer):
                return ""
