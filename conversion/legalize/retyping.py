"""Which types an op is to have after a conversion, such that it still fits its neighbours.

At first each value gets what the converter says of it. Then some follow others:
- a call follows its callee, and a function constant its function;
- a loop's initial values and results follow the arguments of its regions;
- operands that are declared to have the type of a result follow that.
Last, an operand keeps its type if its op admits no other, and so does a block that an unknown op
branches to.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from conversion.ir.attributes import DictAttr, TypeAttr
from conversion.ir.base import Attribute, Type
from conversion.ir.constants import Numbers
from conversion.ir.core import Block, Op, Region, Value, types_of
from conversion.ir.declaration import Declaration, Declared
from conversion.ir.elements import ElementsAttr
from conversion.ir.interfaces import CallLike, FunctionConstant, FunctionLike, LoopLike
from conversion.ir.nesting import children_of, map_children
from conversion.ir.traits import ConstantLike
from conversion.ir.types import FunctionType, ShapedType, element_of, with_element
from conversion.legalize.adaptor import Adaptor
from conversion.legalize.branches import unknown_branches
from conversion.legalize.converter import TypeConverter, convert_constant
from conversion.legalize.progress import PROGRESS, Groups
from conversion.rewrite.patterns import MatchFailure

Converter = TypeConverter[Adaptor]


class Retyping:
    """What each operand, result, block argument and attribute of an op becomes."""

    def __init__(self, op: Op, converter: Converter) -> None:
        self.op, self.converter = op, converter
        self.operands = self._convert(op.operands)
        self.results = self._convert(op.results)
        self.arguments = {
            block: groups
            for region in op.regions
            for block, groups in block_signatures(region, converter).items()
        }
        if isinstance(op, CallLike):
            self._follow_callee(op)
        elif isinstance(op, FunctionConstant):
            self._follow_function(op)
        elif isinstance(op, LoopLike):
            self._follow_regions(op)
        elif converter.sees_values:
            self._follow_results()
        self._keep_fixed_operands()
        self.attributes = self._convert_attributes()

    @property
    def changes_nothing(self) -> bool:
        """Whether the op has these types already."""
        pairs = [(self.op.operands, self.operands), (self.op.results, self.results)]
        pairs += [(block.arguments, groups) for block, groups in self.arguments.items()]
        return not self.attributes and all(is_unchanged(*pair) for pair in pairs)

    def _convert(self, subjects: Iterable[Value | Type]) -> list[Sequence[Type]]:
        return [self.converter.convert(subject) for subject in subjects]

    def _follow_callee(self, call: CallLike) -> None:
        old = FunctionType(types_of(call.call_arguments), types_of(call.results))
        if call.callee_name is not None:
            known = _known_signature(call, call.callee_name, old, self.converter)
            inputs, results = known or (self._convert(old.inputs), self._convert(old.results))
        else:
            progress, callee = PROGRESS.get(), call.operands[0]
            if progress is not None and callee in progress.mapping:
                self.operands[0] = types_of(progress.lookup(callee))
            known = None
            if isinstance(constant := callee.owner, FunctionConstant):
                known = _known_signature(call, constant.function_name, old, self.converter)
            inputs, results = _groups_for(old, self.operands[0], known, self.converter)
        self.operands[len(self.operands) - len(inputs) :] = inputs
        self.results = list(results)

    def _follow_function(self, constant: FunctionConstant) -> None:
        """Where nothing more is known of the function, a rule for function types has its way."""
        old = constant.results[0].type
        if not isinstance(old, FunctionType):
            return
        if known := _known_signature(constant, constant.function_name, old, self.converter):
            self.results = [(FunctionType(*map(flatten, known)),)]
        elif is_unchanged(constant.results, self.results):
            self.results = [(self.converter.convert_signature(old),)]

    def _follow_regions(self, loop: LoopLike) -> None:
        first, last = (self.arguments[loop.regions[end].entry] for end in (0, -1))
        counters, controls = loop.induction_variables, _control_count(loop)
        self.operands[controls:], self.results = first[counters:], last[counters:]
        for index, value in enumerate(loop.operands[:controls] if counters else ()):
            if value.type is loop.regions[0].entry.arguments[0].type:
                self.operands[index] = first[0]

    def _follow_results(self) -> None:
        """Values that must have one type get that of the last of them, which is a result if any."""
        op, declaration = self.op, self.op.declaration
        if not declaration.derived:
            return
        sides = ("operand", self.operands), ("result", self.results)
        fields = [(groups, declaration.layout(op, role).fields) for role, groups in sides]
        tied = [
            (_type_source(declaration, field), groups, index)
            for groups, each in fields
            for index, field in enumerate(each)
        ]
        sources = {_type_source(declaration, f) for f in declaration.derived if not f.spec.derive}
        wanted = {source: groups[index] for source, groups, index in tied if source in sources}
        for source, groups, index in tied:
            groups[index] = wanted.get(source, groups[index])

    def _keep_fixed_operands(self) -> None:
        op, declaration = self.op, self.op.declaration
        fields = declaration.layout(op, "operand").fields if declaration.operands else ()
        fixed = [i for i, f in enumerate(fields) if not _can_hold(declaration, f, self.operands[i])]
        for index in fixed:
            self.operands[index] = (op.operands[index].type,)
        if isinstance(op, LoopLike) and (0 in fixed or not _control_count(op)):
            counters = op.induction_variables
            for block, groups in self.arguments.items():
                groups[:counters] = unchanged(types_of(block.arguments[:counters]))

    def _convert_attributes(self) -> dict[str, Attribute]:
        """Converts the types that the op holds, and the constants that must agree with a type."""
        op, changes = self.op, dict[str, Attribute]()
        for key in keys_of_types(op.attributes):
            old = op.attributes[key]
            if (new := self._convert_held(old)) is not old:
                changes[key] = new
                if isinstance(old, TypeAttr) and isinstance(new, TypeAttr):
                    changes |= _convert_contents(op, old.value, new.value)
        if isinstance(op, ConstantLike) and len(op.results) == 1:
            value, (types,) = op.attributes.get(op.value_key), self.results
            old_type = op.results[0].type
            if value and getattr(value, "type", None) is old_type and types != (old_type,):
                changes[op.value_key] = convert_constant(
                    value, self.converter.convert_type(op.results[0])
                )
        return changes

    def _convert_held(self, attribute: Attribute) -> Attribute:
        def one(child: Type | Attribute) -> Type | Attribute:
            if isinstance(child, Attribute):
                return self._convert_held(child)
            new = self.converter.convert_type(child)
            is_signature = self.op.regions and isinstance(new, FunctionType) and new is child
            return self.converter.convert_nested(new) if is_signature else new

        return attribute if isinstance(attribute, Numbers) else map_children(attribute, one)


def flatten(groups: Groups) -> tuple[Type, ...]:
    """All the types, in one tuple."""
    return tuple([type_ for types in groups for type_ in types])


def unchanged(types: Iterable[Type]) -> list[Sequence[Type]]:
    """The groups in which each type stays as it is."""
    return [(type_,) for type_ in types]


def is_unchanged(values: Sequence[Value], groups: Groups) -> bool:
    """Whether each group is just the type of its value."""
    return all(tuple(types) == (v.type,) for v, types in zip(values, groups, strict=True))


def block_signatures(region: Region, converter: Converter) -> dict[Block, list[Sequence[Type]]]:
    """What the arguments of each block become, unless an unknown branch to it is to stay."""
    progress = PROGRESS.get()
    pinned = {
        successor
        for op in unknown_branches(region)
        if progress is None or not progress.will_convert(op)
        for successor in op.successors
    }
    return {
        block: unchanged(types_of(block.arguments))
        if block in pinned
        else [converter.convert(argument) for argument in block.arguments]
        for block in region.blocks
    }


def converted_signature(function: FunctionLike, converter: Converter) -> tuple[Groups, Groups]:
    """What the rules make of each input and each result of a function."""
    signature = function.signature_type
    inputs = signature.inputs if function.is_declaration else function.regions[0].entry.arguments
    return [*map(converter.convert, inputs)], [*map(converter.convert, signature.results)]


def _known_signature(
    user: Op, name: str, old: FunctionType, converter: Converter
) -> tuple[Groups, Groups] | None:
    """What becomes of the function `name`, which was an `old`; None if its types alone say that."""
    progress = PROGRESS.get()
    function = progress and progress.symbols.lookup(user, name)
    if progress is None or not isinstance(function, FunctionLike):
        return None
    key, signatures = (function, old, converter), progress.signatures
    if key not in signatures and function.is_live and function.signature_type is old:
        if not progress.will_convert(function):
            signatures[key] = unchanged(old.inputs), unchanged(old.results)
        elif converter.sees_values:
            signatures[key] = converted_signature(function, converter)
        else:
            signatures[key] = None
    return signatures.get(key)


def _groups_for(
    old: FunctionType,
    callee: Sequence[Type],
    known: tuple[Groups, Groups] | None,
    converter: Converter,
) -> tuple[Groups, Groups]:
    """What each input and result becomes, given what has become of the function value."""
    new = callee[0] if len(callee) == 1 else None
    if known and new is FunctionType(*map(flatten, known)):
        return known
    if not isinstance(new, FunctionType):
        new = converter.convert_signature(old)
    return _regroup(old.inputs, new.inputs, converter), _regroup(
        old.results, new.results, converter
    )


def _regroup(old: Sequence[Type], new: tuple[Type, ...], converter: Converter) -> Groups:
    groups = [converter.convert(type_) for type_ in old]
    if flatten(groups) == new:
        return groups
    if len(old) == len(new):
        return unchanged(new)
    raise MatchFailure("the type of its callee was converted by other rules than its operands")


def _control_count(loop: LoopLike) -> int:
    return len(loop.operands) - len(loop.initial_values)


def _type_source(declaration: Declaration, field: Declared) -> Declared:
    is_tied = field.spec.like and not field.spec.derive
    return _type_source(declaration, declaration.fields[field.spec.like]) if is_tied else field


def _can_hold(declaration: Declaration, field: Declared, types: Sequence[Type]) -> bool:
    if len(types) != 1 and field.arity != "many":
        return False
    field = _type_source(declaration, field)
    where = field.spec.where
    return all(
        isinstance(type_, field.kinds)
        and (type_ is where if isinstance(where, Type) else where is None or where.holds(type_))
        for type_ in types
    )


@lru_cache(maxsize=1 << 10)
def keys_of_types(attributes: DictAttr) -> list[str]:
    """The op's own attributes that hold a type. Those with a dialect's prefix are only notes."""
    return [key for key, value in attributes.items() if "." not in key and _holds_type(value)]


def _holds_type(attribute: Attribute) -> bool:
    children = () if isinstance(attribute, Numbers) else children_of(attribute)
    return any(isinstance(child, Type) or _holds_type(child) for child in children)


def _convert_contents(op: Op, old: Type, new: Type) -> dict[str, Attribute]:
    """The elements that an op such as a global has for its type."""
    return {
        key: convert_constant(contents, with_element(contents.type, element_of(new)))
        for key, contents in op.attributes.items()
        if isinstance(contents, ElementsAttr) and isinstance(old, ShapedType)
        if (contents.type.shape, contents.type.element) == (old.shape, old.element)
        if element_of(new) is not old.element
    }
