"""When ops gained attributes, and how their generic form once stored them."""

from collections.abc import Sequence

from conversion import (
    DYNAMIC,
    I32,
    SEGMENTS,
    ArrayAttr,
    ArrayCodec,
    Attribute,
    Codec,
    DenseElementsAttr,
    IntegerAttr,
    IntegerCodec,
    KeywordCodec,
    Shape,
    ShapedType,
    StringAttr,
    TensorType,
    VectorType,
)
from conversion.support import MAX_RESULTS
from dialects.releases.table import SPELLINGS

PROMISES = [
    # The release, the key and the ops. Without these, a program still means the same.
    (16, "fastmath", "arith.* math.*"),
    (17, "restrict", "bufferization.to_tensor"),
    (17, "writable", "bufferization.to_tensor"),
    (17, "read_only", "bufferization.to_buffer"),
    (18, "fastmath", "arith.cmpf complex.* vector.reduction"),
    (18, "overflowFlags", "arith.addi arith.subi arith.muli"),
    (19, "fastmath", "arith.extf arith.truncf"),
    (19, "overflowFlags", "arith.shli"),
    (14, "nofold", "tensor.pad"),
    (16, "size_hint", "bufferization.alloc_tensor"),
    (21, "overflowFlags", "arith.trunci"),
    (21, "branch_weights", "cf.cond_br"),
    (22, "alignment", "memref.load memref.store vector.*"),
    (22, "isExact", "arith.*"),
    (22, "no_inline", "scf.execute_region"),
]
for release, key, ops in PROMISES:
    SPELLINGS.add_attribute(release, key, ops)

FEATURES = [
    (15, "cast", "linalg.matmul linalg.copy"),
    (18, "punctuation", "vector.print"),
    (18, "stringLiteral", "vector.print"),
    (19, "roundingmode", "arith.truncf"),
    (20, "indexing_maps", "linalg.matmul"),
    (21, "indexing_maps", "linalg.batch_matmul linalg.batch_reduce_matmul"),
    (21, "cast", "linalg.batch_matmul linalg.batch_reduce_matmul"),
    (22, "unsignedCmp", "scf.for"),
]
for release, key, ops in FEATURES:
    SPELLINGS.add_attribute(release, key, ops, promise=False)


class IntegerList(Codec[Shape]):
    """`[1, 2]` as an array of attributes, in which `dynamic` stands for an operand."""

    def __init__(self, dynamic: int = DYNAMIC) -> None:
        self.dynamic = dynamic
        self.description = "an array of integers"

    def encode(self, value: Sequence[int | None]) -> Attribute:
        if self.dynamic in value:
            raise KeyError(self.dynamic)  # it would be read as an operand
        return ArrayAttr(tuple(IntegerAttr(self.dynamic if n is None else n) for n in value))

    def decode(self, attribute: ArrayAttr) -> Shape:
        return tuple(
            None if n == self.dynamic else n for n in ArrayCodec(IntegerCodec()).decode(attribute)
        )

    def accepts(self, attribute: Attribute) -> bool:
        return ArrayCodec(IntegerCodec()).accepts(attribute)


class _DenseSizes(Codec[Sequence[int]]):
    """`dense<[1, 2]> : vector<2xi32>`."""

    def __init__(self, container: type[ShapedType]) -> None:
        self.container = container

    def encode(self, value: Sequence[int]) -> Attribute:
        return DenseElementsAttr.of(self.container((len(value),), I32), value)

    def decode(self, attribute: DenseElementsAttr) -> Sequence[int]:
        return attribute.integers()

    def accepts(self, attribute: Attribute) -> bool:
        return (
            isinstance(attribute, DenseElementsAttr)
            and attribute.type.element is I32
            and (attribute.type.count or 0) <= MAX_RESULTS
        )


_ITERATORS = ArrayCodec(
    KeywordCodec({word: (word, StringAttr(word)) for word in ("parallel", "reduction", "window")})
)
_WINDOWED = "*slice *subview *reinterpret_cast std.subtensor*"

recode = SPELLINGS.recode
recode("*", SEGMENTS, 16, was="operand_segment_sizes")
recode("*", SEGMENTS, 15, was="operand_segment_sizes", codec=_DenseSizes(VectorType))
recode("*switch", "case_operand_segments", 15, codec=_DenseSizes(TensorType))
recode("*func", "function_type", 14, was="type")
recode("linalg.*generic vector.contract", "iterator_types", 15, codec=_ITERATORS)
recode(_WINDOWED, "static_offsets", 15, codec=IntegerList())
recode(_WINDOWED, "static_strides", 15, codec=IntegerList())
recode(f"{_WINDOWED} linalg.init_tensor", "static_sizes", 15, codec=IntegerList(-1))
recode("tensor.pad linalg.pad_tensor", "static_low", 15, codec=IntegerList(-1))
recode("tensor.pad linalg.pad_tensor", "static_high", 15, codec=IntegerList(-1))
recode("affine.for", "lowerBoundMap", 17, was="lower_bound")
recode("affine.for", "upperBoundMap", 17, was="upper_bound")
recode("vector.transpose", "permutation", 17, was="transp", codec=IntegerList())
recode("vector.extract vector.insert", "static_position", 17, was="position", codec=IntegerList())
recode("vector.shuffle", "mask", 19, codec=IntegerList())
recode("vector.constant_mask", "mask_dim_sizes", 19, codec=IntegerList())
recode("vector.multi_reduction", "reduction_dims", 19, codec=IntegerList())

SPELLINGS.property_releases["affine.if"] = 20
for name in ["for", "load", "store", "vector_load", "vector_store", "prefetch"]:
    SPELLINGS.property_releases[f"affine.{name}"] = 18
