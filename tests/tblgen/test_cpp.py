"""The C++ that the importer recognizes means in Python what it means in MLIR."""

import json

import pytest

import conversion as c
from conversion.ir.origins import Source
from conversion.tblgen import ods
from conversion.tblgen.python.conditions import ATTRIBUTE, TYPE
from conversion.tblgen.python.module import Module
from conversion.tblgen.tablegen import cpp
from conversion.tblgen.tablegen.builders import built_type, derivation
from conversion.tblgen.tablegen.predicates import Predicates
from conversion.tblgen.tablegen.records import Records
from conversion.tblgen.tablegen.scope import Scope

SHAPED = "::llvm::cast<::mlir::ShapedType>($_self)"
INTEGER = "::llvm::cast<::mlir::IntegerAttr>($_self)"


def evaluate(code):
    return eval(code, {"c": c, "ods": ods})


def tree(kind, child, **fields):
    return {"kind": {"def": f"PredCombiner{kind}"}, "children": [child], **fields}


def on_each(prefix, variable, predicate, suffix):
    body = tree("SubstLeaves", predicate, pattern="$_self", replacement=variable)
    return tree("Concat", body, prefix=prefix, suffix=suffix)


def translate(predicate, root):
    """The code for a leaf or a `tree`."""
    dump = {"!instanceof": {}} | {f"PredCombiner{k}": {} for k in ("Not", "SubstLeaves", "Concat")}

    def add(node):
        fields = {"predExpr": node} if isinstance(node, str) else dict(node)
        fields["children"] = list(map(add, fields.get("children", ())))
        dump[name := f"p{len(dump)}"] = fields
        return {"def": name}

    dump["constraint"] = {"predicate": add(predicate)}
    records, scope = Records(Source(json.dumps(dump))), Scope([], {}, Module())
    return Predicates([], scope).of(records.named("constraint"), root).code


@pytest.mark.parametrize(
    ("predicate", "passing", "failing"),
    [
        ("$_self.isSignlessInteger(4)", "i4", "i8 ui4"),
        ("$_self.isSignedInteger()", "si4 si8", "i8 ui4"),
        ("$_self.isInteger(8)", "i8 ui8", "i4 f32"),
        ("$_self.isSignlessIntOrIndexOrFloat()", "i8 index f16", "ui8 none"),
        ("$_self.isBF16() || $_self.isIndex()", "bf16 index", "f16"),
        ("::llvm::isa<::mlir::Float8E5M2Type, NoneType>($_self)", "f8E5M2 none", "f8E5M2FNUZ"),
        ("$_self.isa<::mlir::TensorType>()", "tensor<*xi8> tensor<i8>", "memref<i8>"),
        ("!::llvm::isa<::mlir::BaseMemRefType>($_self)", "i8", "memref<i8> memref<*xi8>"),
        ("::llvm::isa<::mlir::ScalableVectorType>($_self)", "vector<[2]xi8>", "vector<2xi8>"),
        ("::llvm::isa<::mlir::ShapedType>($_self)", "tensor<*xi8> !other.array", "i8"),
        ("$_self.hasTrait<::mlir::ValueSemantics>()", "vector<2xi8> tensor<i8>", "memref<i8> i8"),
        (
            f"{SHAPED}.hasRank() && {SHAPED}.getRank() > 1",
            "tensor<1x1xi8>",
            "tensor<*xi8> tensor<1xi8>",
        ),
        (f"{SHAPED}.hasStaticShape()", "tensor<2xi8>", "tensor<?xi8> tensor<*xi8>"),
        (f"{SHAPED}.getNumElements() < 4", "vector<3xi8>", "vector<2x2xi8>"),
        (
            f"{SHAPED}.getShape() == ::llvm::ArrayRef<int64_t>({{2}})",
            "vector<2xi8>",
            "vector<1x2xi8>",
        ),
        (f"{SHAPED}.getElementType().isF32()", "memref<f32>", "memref<f64>"),
        (
            f"::llvm::all_of({SHAPED}.getShape(), [](auto v) {{ return v != 0; }})",
            "tensor<?x1xi8>",
            "tensor<1x0xi8>",
        ),
        (
            on_each(
                "[](Type e) { return ", "e", "$_self.isF16()", f"; }}({SHAPED}.getElementType())"
            ),
            "tensor<f16>",
            "tensor<f32>",
        ),
        (
            on_each("llvm::all_of($_self.getTypes(), [](Type t) { ", "t", "$_self.isF16()", "; })"),
            "tuple<f16,f16> tuple<>",
            "tuple<f16,f32>",
        ),
        (f"{INTEGER}.getInt() >= -1", "#-1 #5", "#-2"),
        (f"!{INTEGER}.getValue().isNegative()", "#0", "#-1"),
        (f"{INTEGER}.getValue().isPowerOf2()", "#1 #8", "#0 #6"),
        (f"::llvm::is_contained({{1, 3}}, {INTEGER}.getInt())", "#1 #3", "#2"),
        ("::llvm::cast<::mlir::ArrayAttr>($_self).size() <= 1", "#[] #[1]", "#[1,2]"),
        ("::llvm::isa<::mlir::BoolAttr>($_self)", "#true", "#1"),
        ("::llvm::isa<::mlir::FlatSymbolRefAttr>($_self)", "#@a", "#@a::@b"),
        (
            "::llvm::isa<::mlir::DenseIntElementsAttr>($_self)",
            "#dense<1>:tensor<index>",
            "#dense<1.0>:tensor<f32> #1",
        ),
    ],
)
def test_predicates(predicate, passing, failing):
    """An attribute has a `#` before it here."""
    is_attribute = passing[0] == "#"
    holds = ods.all_of(evaluate(translate(predicate, ATTRIBUTE if is_attribute else TYPE)))
    parse = c.parse_attribute if is_attribute else c.parse_type
    texts = [*passing.split(), *failing.split()]
    found = [text for text in texts if holds(parse(text.lstrip("#"), allow_unregistered=True))]
    assert found == passing.split()


@pytest.mark.parametrize(
    ("predicate", "hook"),
    [
        ("::other::isWide($_self)", "is_wide"),
        ("!isWide($_self)", "is_not_wide"),
        ("::llvm::isa<::other::PointerLikeType>($_self)", "is_pointer_like_type"),
        # An open hook holds, so its negation would reject everything.
        (tree("Not", "(isWide($_self))"), "is_not_wide"),
        # Nor can the rank of a dialect's type be seen.
        (tree("Not", f"({SHAPED}.getRank() == 2)"), "is_not_rank_2"),
    ],
)
def test_anything_else_is_a_hook(predicate, hook):
    assert translate(predicate, TYPE) == hook


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("$_builder.getIntegerType(8, /*isSigned=*/false)", "ui8"),
        ("$_builder.getType<BFloat16Type>()", "bf16"),
        ("::mlir::VectorType::get({2 ,3}, $_builder.getF16Type());", "vector<2x3xf16>"),
        ("$_builder.getType<::mlir::NoneType>()", "none"),
        ("::other::RangeType::get($_builder.getI32Type())", None),
    ],
)
def test_builders(code, wanted):
    built = built_type(cpp.compact(code), Scope([], {}, Module()))
    assert (built and str(evaluate(built))) == wanted


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("::getI1SameShape($_self)", "vector<2xi1>"),
        (f"{SHAPED}.clone(IntegerType::get($_self.getContext(), 1))", "vector<2xi1>"),
        ("::llvm::cast<VectorType>($_self).getElementType()", "f32"),
        ("ComplexType::get(getElementTypeOrSelf($_self))", "complex<f32>"),
        ("widened($_self)", None),
    ],
)
def test_derivations(code, wanted):
    function = derivation(code, Scope([], {}, Module()))
    assert (function and str(evaluate(function)(c.VectorType((2,), c.F32)))) == wanted
