"""Whatever is within the limits works throughout; whatever is past them is refused."""

import pytest

from conversion import IRError, ParseError, parse, run_passes, to_text
from conversion.support.limits import MAX_DIGITS, MAX_NESTING, MAX_RESULTS

T = "tensor<4xf32>"


def with_attribute(text):
    return f'"some.op"() {{a = {text}}} : () -> ()\n'


def with_type(text):
    return f"func.func private @f({text})\n"


def nested(opening, core, closing, use=with_attribute):
    return lambda depth: use(opening * depth + core + closing * depth)


def regions(opening, closing):
    """`opening` and `closing` are templates for level {0}, around level {1}."""

    def program(depth):
        levels = [(level, level + 1) for level in range(depth)]
        inner = depth if "%t{1}" in opening else 0
        return "\n".join(
            [
                f"func.func @f(%t0: {T}, %c: i1, %i: index, %x: f32) -> {T} {{",
                *(opening.format(*level, T=T) for level in levels),
                f"%r{depth} = tensor.insert %x into %t{inner}[%i] : {T}",
                *(closing.format(*level, T=T) for level in reversed(levels)),
                f"return %r0 : {T} }}",
            ]
        )

    return program


def doubling(first, step, use=with_attribute):
    """Aliases, each of which names the one before it twice."""
    sigil = "#" if use is with_attribute else "!"

    def program(depth):
        steps = (f"{sigil}a{i + 1} = {step.replace('@', f'{sigil}a{i}')}\n" for i in range(depth))
        return f"{sigil}a0 = {first}\n{''.join(steps)}{use(f'{sigil}a{depth}')}"

    return program


def in_map(expression):
    return with_attribute(f"affine_map<(d0) -> ({expression})>")


PROGRAMS = {
    "loops": regions(
        "%r{0} = scf.for %i{0} = %i to %i step %i iter_args(%t{1} = %t{0}) -> {T} {{",
        "scf.yield %r{1} : {T} }}",
    ),
    "branches": regions(
        "%r{0} = scf.if %c -> {T} {{", "scf.yield %r{1} : {T} }} else {{ scf.yield %t0 : {T} }}"
    ),
    "modules": nested("module {", "", "}", str),
    "unknown ops": nested('"some.op"() ({', '"some.end"() : () -> ()', "}) : () -> ()", str),
    "tuples": nested("tuple<", "f32", ">", with_type),
    "function types": nested("(", T, ") -> ()", with_type),
    "memrefs": nested("memref<", "f32", ">", with_type),
    "arrays": nested("[", "1", "]"),
    "dictionaries": nested("{a = ", "1", "}"),
    "locations": nested('"name"(', "unknown", ")", lambda text: with_attribute(f"loc({text})")),
    "brackets": nested("(", "d0", ")", in_map),
    "divisions": nested("", "d0", " floordiv 2", in_map),
    "array aliases": doubling("1", "[@, @]"),
    "opaque aliases": doubling("1", "#some.pair<@, @>"),
    "tuple aliases": doubling(T, "tuple<@, @>", with_type),
    "function aliases": doubling(T, "(@) -> @", with_type),
}


def read(text):
    return parse(text, allow_unregistered=True)


@pytest.mark.parametrize("name", PROGRAMS)
def test_near_the_limit_everything_works(name):
    module = read(PROGRAMS[name](MAX_NESTING - 6))
    assert to_text(module, syntax=15)
    run_passes(module, "bufferize", "cse")
    text = to_text(module, local_scope=True)
    assert len(text) < 500_000
    assert len(read(text).walk()) == len(module.walk())


@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.parametrize("depth", [MAX_NESTING + 1, 5000])
def test_past_the_limit_is_refused(name, depth):
    with pytest.raises(ParseError, match=f"deeper than the limit of {MAX_NESTING} levels"):
        read(PROGRAMS[name](depth))


def test_the_deepest_attribute_in_the_deepest_region():
    depth = MAX_NESTING - 2
    core = PROGRAMS["dictionaries"](depth)
    module = read('"some.op"() ({' * depth + core + "}) : () -> ()" * depth)
    assert to_text(module).count("{a = ") == depth + 1


@pytest.mark.parametrize(
    "expression",
    ["-" * 5000 + "d0", "(" * 100 + "d0" + (")" + " floordiv 2" * 100) * 100],
    ids=["negations", "operators in brackets"],
)
def test_operators_count_as_levels(expression):
    with pytest.raises(ParseError, match="deeper than the limit"):
        read(in_map(expression))


@pytest.mark.parametrize("aliases", ["#a = #some.x<#a>", "#b = #some.x<#a>\n#a = [#b]"])
def test_aliases_cannot_form_a_cycle_through_another_dialect(aliases):
    with pytest.raises(ParseError, match="'#a' is used before its definition"):
        read(f"{aliases}\n{with_attribute('#a')}")


def test_a_message_about_a_doubling_type_is_short():
    use = "func.func @f(%x: {}) -> i1 {{ return %x : i1 }}".format
    with pytest.raises(ParseError, match="expects different type") as caught:
        read(doubling(T, "tuple<@, @>", use)(200))
    assert len(str(caught.value)) < 3000


def test_the_longest_integer():
    assert "9" * MAX_DIGITS in to_text(read(with_attribute(f"{'9' * MAX_DIGITS} : i20000")))
    with pytest.raises(ParseError, match=f"limit of {MAX_DIGITS} digits"):
        read(with_attribute(f"{'9' * (MAX_DIGITS + 1)} : i20000"))


def test_the_most_results():
    with pytest.raises(ParseError, match=f"limit of {MAX_RESULTS}"):
        read(f'%0:{10**12} = "some.op"() : () -> ()')


def test_a_huge_splat_is_never_listed():
    splat = read(with_attribute("dense<1> : tensor<1000000x1000000xi8>")).walk()[1].attributes["a"]
    assert splat.stored_values() == [1]
    with pytest.raises(IRError, match="only up to the limit"):
        splat.values()
