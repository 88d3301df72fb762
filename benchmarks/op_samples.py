"""Makes up instances of any op class, from its declaration alone.

They meet the declared constraints, but not always those that the dialect has in C++.
"""

from collections.abc import Callable, Iterator
from enum import Enum
from random import Random
from types import NoneType
from typing import Any, get_args, get_origin

import conversion as c
from conversion.ir.declaration import Declared
from conversion.support.records import REQUIRED, alternatives
from conversion.tblgen import ods
from conversion.verifier import check_declared

_SCALARS = "i32 f32 i1 index i64 f16 bf16 i8 i16 f64 ui32 si32 i4 i128 f8E4M3FN f8E8M0FNU"
_SHAPES = """
    vector<4x{}> vector<2x{}> vector<8x{}> vector<16x{}> vector<32x{}> vector<3x{}> vector<6x{}>
    vector<4x4x{}> vector<[4]x{}> vector<[8]x{}> vector<[16]x{}> vector<[4]x[4]x{}> tensor<1x{}>
    tensor<4x4x{}> tensor<1x1x1x1x{}> tensor<1x1x1x1x1x1x{}> tensor<*x{}> memref<{}>
    memref<4x{}> memref<4x4x{}> memref<*x{}>
"""
_OTHER_TYPES = """
    none complex<f32> tuple<i32> (i32)->i32 !llvm.ptr !llvm.ptr<1> !llvm.ptr<3> !llvm.ptr<6>
    !llvm.ptr<7> !llvm.ptr<8> !llvm.token !llvm.struct<(i32,i1)> !gpu.async.token
    !gpu.mma_matrix<16x16xf16,"AOp"> !async.value<f32> !amx.tile<16x16xf32> !emitc.array<4xi32>
    !pdl.operation !pdl.type !pdl.value !pdl.attribute !pdl.range<type> !pdl.range<value>
    !ptr.ptr<#ptr.generic_space> vector<4x!ptr.ptr<#ptr.generic_space>> vector<4x!llvm.ptr>
    !smt.array<[!smt.bool->!smt.bool]>
    !shape.shape !spirv.ptr<i32,Workgroup> !spirv.struct<(i32,i32)> !transform.any_op
    !transform.any_value !transform.param<i64> !xegpu.tensor_desc<8x16xf32> !xegpu.mem_desc<8x8xf32>
"""
_ATTRIBUTES = """
    1:i32 1:i64 1:index 1:i8 1.0:f32 "a" @a unit i32 [] {} dense<1>:tensor<2xi32> array<i64:1>
    #ptr.generic_space #ptr.null:!ptr.ptr<#ptr.generic_space> #shard<axisarray[[0]]>
    dense<1>:tensor<2xi64> dense<1>:tensor<2xindex> dense<1>:tensor<1xi64> dense<1>:tensor<3xi64>
    affine_map<(i)->(i)> affine_set<(i):(i>=0)> #arith.fastmath<fast> #arith.overflow<nsw>
    #llvm.alias_scope<id="s",domain=<id="d">> #llvm.access_group<id=distinct[0]<>>
"""
_PLAIN: dict[object, list[Any]] = {
    int: [1, 2, 4, 16],
    bool: [True, False],
    str: ["a"],
    float: [1.5],
}
_DEEPEST = 3


class NoSample(Exception):
    """These choices lead to no valid op."""


class Sampler:
    """Samples for the ops of one dialect, which must be loaded.

    `valid` picks from a list the types and attributes that the dialect's C++ accepts.
    """

    def __init__(self, dialect: c.Dialect, valid: Callable[[list[Any]], list[Any]]) -> None:
        self._random = Random(0)
        scalars = _SCALARS.split()
        texts = [*scalars, *(s.format(t) for s in _SHAPES.split() for t in scalars)]
        self._types = list(_parsed(c.parse_type, [*texts, *_OTHER_TYPES.split()]))
        self._attributes = list(_parsed(c.parse_attribute, _ATTRIBUTES.split()))
        self._types += [t for kind in dialect.types.values() for t in self._instances(kind, 0)]
        self._attributes += [a for k in dialect.attributes.values() for a in self._instances(k, 0)]
        self._types, self._attributes = valid(self._types), valid(self._attributes)

    def _instances(self, kind: type[c.Type | c.Attribute], depth: int) -> list[Any]:
        """One with all its parameters and one without those that have defaults, where possible."""
        found = []
        for is_full in (True, False) * 2:
            try:
                values = {
                    name: self._random.choice(self._values(hint, depth + 1))
                    for name, hint in kind.field_types().items()
                    if is_full or kind.field_defaults[name] is REQUIRED
                }
                str(item := kind(**values))
            except (c.IRError, IndexError):
                continue
            found.append(item)
        return found

    def _values(self, hint: Any, depth: int = 0) -> list[Any]:
        """Values for an annotation."""
        values: list[Any] = []
        for kind in alternatives(hint):
            if get_origin(kind) is tuple:
                items = self._values(get_args(kind)[0], depth)[:2]
                values += [(item,) * size for item in items for size in (2, 1, 3, 4, 6)]
            elif kind in _PLAIN or kind in (NoneType, object):
                values += _PLAIN.get(kind, [])
            elif issubclass(kind, Enum):
                values += kind.__members__.values()
            else:
                pool = self._types if issubclass(kind, c.Type) else self._attributes
                known = [item for item in pool if isinstance(item, kind)]
                is_new = kind.mnemonic and not known and depth < _DEEPEST
                values += self._instances(kind, depth) if is_new else known[: 2 if depth else None]
        return values

    def program(self, kind: type[c.Op], *, is_full: bool, seed: int) -> c.Op:
        """An op that holds a sample: one with all its optional parts, or with none."""
        self._random = Random(seed)
        declaration = kind.declaration
        fields = declaration.fields.values()
        sizes = {
            f.name: 1 if f.arity == "one" else is_full * (1 + (f.arity == "many")) for f in fields
        }
        attributes = dict(declaration.defaults)
        for field in declaration.attributes:
            if is_full or not (field.optional or field.default):
                attributes[field.key] = self._attribute(field, sizes)
        types = self._choose_types(kind, attributes, sizes, seed)

        def spread(role: str) -> list[c.Type]:
            return [types[f.name] for f in declaration.by_role[role] for _ in range(sizes[f.name])]

        def count(role: str) -> range:
            return range(sum(sizes[field.name] for field in declaration.by_role[role]))

        for role, key in declaration.segment_keys.items():
            attributes[key] = c.segment_sizes(
                tuple(sizes[f.name] for f in declaration.by_role[role])
            )
        for field in declaration.grouped:
            attributes[field.sizes_key] = c.segment_sizes((sizes[field.name],) * is_full)
        entry, successors = c.Block(spread("operand")), [_block(None) for _ in count("successor")]
        terminator = getattr(kind, "terminator", None)
        regions = [c.Region(_block(terminator)) for _ in count("region")]
        op = kind.create(entry.arguments, spread("result"), attributes, regions, successors)
        try:
            check_declared(op)
            op.verify_signature()
        except c.IRError:
            raise NoSample from None
        entry.insert(op)
        return c.UnregisteredOp.named("sample.holder").create(
            regions=[c.Region(entry, *successors)]
        )

    def _attribute(self, field: Declared, sizes: dict[str, int]) -> c.Attribute:
        if field.is_flag:
            return c.UNIT
        values = self._values(field.hint)
        if c.Shape in alternatives(field.hint):  # one None for each operand of a mixed list
            values = [(None, 4, None) if max(sizes.values()) > 1 else (4,)]
        self._random.shuffle(values)
        for value in sorted(values, key=lambda value: value == field.if_absent):
            try:
                if field.codec.accepts(attribute := field.codec.encode(value)):
                    return attribute
            except c.IRError:
                continue
        raise NoSample

    def _choose_types(
        self, kind: type[c.Op], attributes: dict[str, Any], sizes: dict[str, int], seed: int
    ) -> dict[str, c.Type]:
        """Prefers the types that are chosen already, since many ops need them to agree."""
        declaration = kind.declaration
        pool = self._random.sample(self._types, len(self._types)) if seed else self._types
        if seed % 2:  # a predicate in C++ mostly asks for a dialect's type
            pool.sort(key=lambda type_: not ods.is_dialect_type(type_))
        types = {
            f.name: getattr(attributes.get(f.key), "type", None) for f in declaration.attributes
        }
        chosen: list[c.Type] = []
        for field in sorted(
            [*declaration.operands, *declaration.results], key=lambda f: bool(f.spec.like)
        ):
            if field.name not in types:
                alike = [t for t in pool if chosen and c.element_of(t) is c.element_of(chosen[0])]
                fitting = (t for t in (*chosen, *alike, *pool) if _fits(field, t))
                built = field.constraint and field.constraint.build and field.constraint.build()
                found = field.fixed_type or built or next(fitting, None)
                if found is None and sizes[field.name]:
                    raise NoSample
                types[field.name] = found
                chosen += filter(None, [found])
            for follower in declaration.derived * 2:
                if source := types.get(follower.spec.like):
                    derive = follower.spec.derive or (lambda type_: type_)
                    types.setdefault(follower.name, derive(source))
        return types


def _fits(field: Declared, type_: c.Type) -> bool:
    return isinstance(type_, field.kinds) and (
        not field.constraint or field.constraint.holds(type_)
    )


def _parsed(parse: Any, texts: list[str]) -> Iterator[Any]:
    for text in texts:
        try:
            yield parse(text, allow_unregistered=True)
        except c.ParseError:
            continue


def _block(terminator: type[c.Op] | None) -> c.Block:
    block = c.Block()
    block.insert((terminator or c.UnregisteredOp.named("sample.end")).create())
    return block
