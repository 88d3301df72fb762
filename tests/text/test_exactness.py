"""Numbers and strings survive reading and writing, bit for bit."""

import struct

import pytest
from hypothesis import given, settings, strategies as st

from conversion import FileLocation, StringAttr, UnregisteredOp, parse, to_text

PACKING = {"f16": "e", "f32": "f", "f64": "d"}


def holding(attribute):
    return parse(f'"a.op"() {{value = {attribute}}} : () -> ()', allow_unregistered=True)


def written_and_read(module):
    (op,) = parse(to_text(module), allow_unregistered=True).find(UnregisteredOp)
    return op.attributes["value"]


@pytest.mark.parametrize("name", PACKING)
@settings(max_examples=150)
@given(data=st.data())
def test_a_float_keeps_its_bits(name, data):
    size = struct.calcsize(PACKING[name])
    bits = data.draw(st.binary(min_size=size, max_size=size))
    literal = written_and_read(holding(f"0x{bits.hex()} : {name}")).literal
    if literal.startswith("0x"):
        assert int(literal, 16) == int(bits.hex(), 16)
    else:
        assert struct.pack(f">{PACKING[name]}", float(literal)) == bits


@given(st.binary(max_size=20))
def test_a_string_keeps_its_bytes(data):
    escaped = "".join(f"\\{byte:02x}" for byte in data)
    assert written_and_read(holding(f'"{escaped}"')).value.encode(errors="surrogateescape") == data


def test_every_escape_is_resolved():
    assert written_and_read(holding(r'"\n\t\"\\\41é"')) is StringAttr('\n\t"\\Aé')


@given(st.integers(1, 200), st.data())
def test_a_signless_integer_keeps_its_bits(width, data):
    value = data.draw(st.integers(-(1 << width - 1), (1 << width) - 1))
    assert (written_and_read(holding(f"{value} : i{width}")).value - value) % (1 << width) == 0


def test_attribute_aliases_are_kept_and_short_type_aliases_expanded():
    wide = f"tuple<{', '.join(['index'] * 40)}>"
    text = to_text(
        parse(
            f"#pair = [1, 2]\n!short = i32\n!wide = {wide}\n"
            '"a.op"() {value = [#pair, !short, !wide]} : () -> ()',
            allow_unregistered=True,
        )
    )
    assert text.startswith(f"#pair = [1, 2]\n!wide = {wide}\n")
    assert "[#pair, i32, !wide]" in text


def test_locations_are_written_on_request():
    text = '"a.op"() : () -> () loc(#later)\n"b.op"() : () -> ()\n#later = loc("model.py":7:3)'
    module = parse(text, "in.mlir", allow_unregistered=True)
    assert "loc" not in to_text(module)
    again = parse(to_text(module, locations=True), allow_unregistered=True)
    places = [op.location for op in again.find(UnregisteredOp)]
    assert places == [FileLocation("model.py", 7, 3), FileLocation("in.mlir", 2, 1)]
