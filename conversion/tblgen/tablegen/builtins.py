"""MLIR's builtin types and attributes, by the names of their C++ classes."""

from conversion.ir.base import Type
from conversion.ir.floats import FLOAT_FORMATS
from conversion.ir.types import I1
from conversion.tblgen.python.conditions import (
    ALWAYS,
    MEMREFS,
    TENSORS,
    Condition,
    all_of,
    instance_of,
    on_part,
    scalar_type,
)

VECTORS = frozenset(["c.VectorType"])
INTEGERS = frozenset(["c.IntegerType"])

FLOATS: dict[str, Type] = {
    {"bf16": "BFloat16", "tf32": "FloatTF32"}.get(name, f"Float{name[1:]}") + "Type": format.type
    for name, format in FLOAT_FORMATS.items()
}
DENSE_ARRAYS = {
    f"Dense{name}ArrayAttr": "c.I1" if name == "Bool" else f"c.{name}"
    for name in ("Bool", "I8", "I16", "I32", "I64", "F32", "F64")
}
"""The element type of each."""

_SAME_NAME = """
    IntegerType IndexType FloatType NoneType ComplexType TupleType FunctionType VectorType
    MemRefType UnrankedMemRefType UnrankedTensorType
    IntegerAttr FloatAttr StringAttr TypeAttr UnitAttr ArrayAttr SymbolRefAttr DistinctAttr
    ElementsAttr DenseElementsAttr SparseElementsAttr DenseArrayAttr
"""
_RENAMED = {
    "RankedTensorType": "TensorType",
    "DictionaryAttr": "DictAttr",
    "AffineMapAttr": "AffineMap",
    "IntegerSetAttr": "IntegerSet",
    "StridedLayoutAttr": "StridedLayout",
    "LocationAttr": "Location",
    "FusedLoc": "Location",
    "DenseResourceElementsAttr": "DenseResourceAttr",
    "DenseStringElementsAttr": "DenseElementsAttr",
    "DenseIntOrFPElementsAttr": "DenseElementsAttr",
    **dict.fromkeys(DENSE_ARRAYS, "DenseArrayAttr"),
}


def single(type_: Type) -> Condition:
    """That a type is this integer, index or float."""
    return scalar_type(type_) or ALWAYS


def _dense(*elements: str) -> Condition:
    typed = on_part("typed", on_part("elements", instance_of(*elements)))
    return all_of([instance_of("c.DenseElementsAttr"), typed])


BUILTINS: dict[str, Condition] = {
    **{name: instance_of(f"c.{name}") for name in _SAME_NAME.split()},
    **{name: instance_of(f"c.{ours}") for name, ours in _RENAMED.items()},
    **{name: single(type_) for name, type_ in FLOATS.items()},
    "Type": ALWAYS,
    "Attribute": ALWAYS,
    "TensorType": instance_of(*sorted(TENSORS)),
    "BaseMemRefType": instance_of(*sorted(MEMREFS)),
    "FixedVectorType": Condition("ods.is_fixed_vector", VECTORS),
    "ScalableVectorType": Condition("ods.is_scalable", VECTORS),
    "TypedAttr": Condition("ods.is_typed", is_exact=False),
    "BoolAttr": all_of([instance_of("c.IntegerAttr"), on_part("typed", single(I1))]),
    "FlatSymbolRefAttr": Condition("ods.is_flat_symbol", frozenset(["c.SymbolRefAttr"])),
    "DenseIntElementsAttr": _dense("c.IntegerType", "c.IndexType"),
    "DenseFPElementsAttr": _dense("c.FloatType"),
}
"""What `isa<Class>` tests."""
