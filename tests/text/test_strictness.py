"""The verifier's verdict on programs at the edge of MLIR 22's rules, with mlir-opt as referee."""

import pytest

from conversion import IRError, parse, to_text
from tests.text.test_with_mlir import mlir_opt

TRANSPOSE = "memref.transpose %a (i, j) -> (i, j)"
FORALL = "scf.forall (%i) in (4) {}"
MASKED = "%b, %c : memref<?xf32>, vector<[4]xi1>, vector<[4]xf32>"
IMAGE = "memref<?x?x?xf32>"
SCALABLE = "memref<?xf32>; vector<[4]xi1>; vector<[4]xf32>; index"


def function(types, body):
    pairs = zip("abcd", filter(None, types.split("; ")), strict=False)
    arguments = ", ".join(f"%{name}: {type_}" for name, type_ in pairs)
    return f"func.func @f({arguments}) {{\n{body}\nreturn\n}}"


def named(name, *types):
    """A named linalg op on buffers, of which it writes the last."""
    *inputs, output = "abcd"[: len(types)]
    ins = f"{', '.join(f'%{name}' for name in inputs)} : {', '.join(types[:-1])}"
    return function("; ".join(types), f"linalg.{name} ins({ins}) outs(%{output} : {types[-1]})")


def cast(name, source, result):
    return function(source, f"%0 = {name} : {source} to {result}")


# fmt: off
REFUSED = [
    ("cannot cast", cast("memref.cast %a", "memref<1x4xf32>", "memref<1x4xf32, strided<[5, 1]>>")),
    ("expects the result", cast(TRANSPOSE, "memref<?x?xf32>", "memref<?x?xf32>")),
    ("expects the result", cast("memref.transpose %a (i) -> (i)", "memref<3xi8>", "memref<3xi8>")),
    ("unranked buffer", cast("arith.index_cast %a", "memref<*xi32>", "memref<*xindex>")),
    ("scalar scale", function(
        "f32; tensor<f8E8M0FNU>", "arith.scaling_truncf %a, %b : f32, tensor<f8E8M0FNU> to f16")),
    ("no value of type none", function("", "arith.constant 7 : none")),
    ("flag of an integer type", function("f32", "cf.switch %a : f32, [default: ^b, 1: ^b] ^b:")),
    ("weight that is not 0", function("i1", "cf.cond_br %a weights([0, 0]), ^b, ^b ^b:")),
    ("these element types", named("add", "memref<?xi8>", "memref<?xf32>", "memref<?xf32>")),
    ("these element types", named("matmul", *["memref<?x?xui8>"] * 3)),
    ("these element types", named("copy", "memref<?xsi8>", "memref<?xf32>")),
    ("these element types", named("fill_rng_2d", "f32", "f32", "i32", "memref<?x?xf32>")),
    ("to have rank 2", named("fill_rng_2d", "f64", "f64", "i32", "memref<?xf32>")),
    ("needs factors of", named(
        "dot", "memref<?xf32>", "memref<?xcomplex<f32>>", "memref<complex<f32>>")),
    ("same element type", named("softmax dimension(0)", "memref<4xf16>", "memref<4xf32>")),
    ("same element type", function(
        "tensor<7x3x3x5xf32>; tensor<4x4x5x7xf16>",
        "linalg.winograd_filter_transform fmr(F_2_3) ins(%a : tensor<7x3x3x5xf32>)"
        " outs(%b : tensor<4x4x5x7xf16>) -> tensor<4x4x5x7xf16>")),
    ("needs a padding_value", function(
        "tensor<7xf32>; tensor<2x?xf32>; index",
        "linalg.pack %a inner_dims_pos = [0] inner_tiles = [%c] into %b"
        " : tensor<7xf32> -> tensor<2x?xf32>")),
    ("unknown attribute", "func.func private @f() attributes {linalg.tiled}"),
    ("expected 'min'", function("", "affine.for %i = 0 to affine_map<() -> (4, 8)>() {}")),
    ("expects a mapping", function("", f"{FORALL} {{mapping = [0]}}")),
    ("must map each loop", function("", f"{FORALL} {{mapping = [#gpu.block<x>, #gpu.block<y>]}}")),
    ("both operands ranked", function(
        "tensor<?xf32>; memref<*xf32>",
        "bufferization.materialize_in_destination %a in writable %b"
        " : (tensor<?xf32>, memref<*xf32>) -> ()")),
    ("neither allocates nor frees", function(
        "", "tensor.empty() {bufferization.manual_deallocation} : tensor<f32>")),
    ("for a function's arguments", function(
        "", "memref.alloc() {bufferization.writable = true} : memref<f32>")),
    ("it is for ops", "func.func private @f(memref<f32> {bufferization.manual_deallocation})"),
    ("expects the slices", function(
        "tensor<6xf32>; tensor<5x1xindex>",
        "tensor.gather %a[%b] gather_dims([0])"
        ' : (tensor<6xf32>, tensor<5x1xindex>) -> tensor<5xf32, "packed">')),
    ("whole number of elements", function(
        "vector<1xi32>; memref<4xindex>; index",
        "vector.transfer_write %a, %b[%c] : vector<1xi32>, memref<4xindex>")),
    ("takes no passthru", function(
        "vector<4xf32>; vector<4xi1>; f32",
        "vector.mask %b, %c { vector.reduction <add>, %a : vector<4xf32> into f32 }"
        " : vector<4xi1> -> f32")),
    ("with nothing else", function("f32", 'vector.print %a : f32 str "text"')),
    ("fixed vector", function("vector<[4]xf32>", "gpu.rotate %a, 1, 16 : vector<[4]xf32>")),
    ("memref", function("memref<*xf32>", "gpu.dealloc %a : memref<*xf32>")),
    ("expects its result", function("", "shape.const_shape [4] : tensor<?xindex>")),
    ("an extent for each", function(
        "tensor<2xf32>", "shape.shape_of %a : tensor<2xf32> -> tensor<3xindex>")),
    ("no function library", "module attributes {shape.lib = @missing} {}"),
    ("in a symbol table", function("", "func.func private @inner()")),
    ("visibility must be", 'module @m attributes {sym_visibility = "hidden"} {}'),
    ("must be in a function", "%c = ub.poison : i1 scf.if %c { memref.alloca() : memref<i8> }"),
]

ACCEPTED = [
    cast(TRANSPOSE, "memref<?x4xf32>", "memref<?x4xf32>"),
    cast("memref.realloc %a", "memref<?xf32, strided<[1]>>", "memref<9xf32>"),
    function("", f"{FORALL} {{mapping = [#gpu.thread<linear_dim_0>, #gpu.mask<3>]}}"),
    function("", "arith.constant dense<[7, 7]> : vector<[2]xi8>"),
    named("conv_1d", "memref<?xf32>", *["memref<?xcomplex<f32>>"] * 2),
]

ONLY_IN_OLDER = [
    (19, 21, function("", "%0 = memref.alloc() {alignment = 24} : memref<4xf32>")),
    (19, 21, named("pooling_nwc_max_unsigned", IMAGE, "memref<?xf32>", IMAGE)),
    (19, 19, function(SCALABLE, f"%0 = vector.expandload %a[%d], {MASKED} into vector<[4]xf32>")),
    (19, 19, function(SCALABLE, f"vector.compressstore %a[%d], {MASKED}")),
    (15, 18, cast("arith.extf %a", "tensor<*xf16>", "tensor<*xf32>")),
    (15, 18, function("", "%0 = arith.constant dense<[3, 4]> : vector<[2]xi8>")),
    (15, 18, function("complex<f32>", "vector.print %a : complex<f32>")),
]
"""A release that accepts the text, the one that it is taken for, and the text."""
# fmt: on


@pytest.mark.parametrize(("problem", "text"), REFUSED)
def test_the_verifier_refuses(problem, text):
    with pytest.raises(IRError) as caught:
        parse(text)
    assert problem in caught.value.diagnostic.message


@pytest.mark.parametrize("text", ACCEPTED)
def test_the_verifier_accepts(text):
    assert parse(text).file.read_as == 22


@pytest.mark.parametrize(("release", "text"), [row[1:] for row in ONLY_IN_OLDER])
def test_text_that_breaks_a_later_rule_is_older(release, text):
    module = parse(text)
    assert module.file.read_as == release
    assert to_text(parse(to_text(module))) == to_text(module)
    with pytest.raises(IRError, match="cannot be written for LLVM 22"):
        to_text(module, syntax=22)
    with pytest.raises(IRError):
        parse(f"{text}\nfunc.func @newest() {{ ub.unreachable }}")


def test_mlir_gives_the_same_verdicts():
    refused = mlir_opt(22, [text for *_, text in REFUSED + ONLY_IN_OLDER])
    assert refused.returncode == 1 and not refused.stdout.replace("// -----", "").strip()
    assert mlir_opt(22, ACCEPTED).stderr == ""
    for release in 15, 19:
        texts = [text for accepting, _, text in ONLY_IN_OLDER if accepting == release]
        assert mlir_opt(release, texts).stderr == ""


def test_the_escape_attribute_is_dropped_for_releases_that_lack_it():
    text = "%0 = bufferization.alloc_tensor() {bufferization.escape = [true]} : tensor<4xf32>"
    module = parse(function("", text))
    assert "escape" in to_text(module) and "escape" not in to_text(module, syntax=22)


@pytest.mark.parametrize("generic", [False, True])
def test_segment_sizes_that_an_op_does_not_declare_are_an_attribute_like_any(generic):
    kept = "{operandSegmentSizes = array<i32: 1, 1>}"
    text = to_text(parse(function("i32", f"arith.addi %a, %a {kept} : i32")), generic=generic)
    assert f" {kept} :" in text


def test_cached_maps_are_dropped_from_a_matmul_in_generic_form():
    generic = to_text(parse(named("matmul", *["memref<2x2xf32>"] * 3)), generic=True, syntax=19)
    cached = generic.replace("}) : (memref", "}) {linalg.memoized_indexing_maps = []} : (memref")
    assert "memoized" in cached and "memoized" not in to_text(parse(cached))


def test_nested_pairs_list_the_elements_of_a_tensor():
    text = to_text(parse("%0 = arith.constant dense<((1, 2), (3, 4))> : tensor<2x2xi8>"))
    assert "dense<[[1, 2], [3, 4]]>" in text
    with pytest.raises(IRError, match="has the shape"):
        parse("%0 = arith.constant dense<(1, 2)> : tensor<3xi8>")
