"""An op's traits: those with a base class or a check here, and those that stay C++."""

import re
from collections.abc import Callable, Iterator

from conversion.tblgen.python.classes import Class, Field
from conversion.tblgen.python.source import literal
from conversion.tblgen.tablegen import cpp
from conversion.tblgen.tablegen.records import Record

_BASES = {
    "ReturnLike": "c.ReturnLike",
    "IsTerminator": "c.Terminator",
    "SingleBlock": "c.SingleBlock",
    "IsIsolatedFromAbove": "c.IsolatedFromAbove",
    "AffineScope": "c.AffineScope",
    "SymbolTable": "c.SymbolTableOp",
    "AutomaticAllocationScope": "c.AllocationScope",
    "Scalarizable": "c.Elementwise",
}
_ALL, _OPERANDS = ('"operands"', '"results"'), ('"operands"',)
_CHECKS = {
    "SameOperandsAndResultShape": ("check_compatible_shapes", *_ALL),
    "SameOperandsShape": ("check_compatible_shapes", *_OPERANDS),
    "SameOperandsAndResultElementType": ("check_same", '"element type"', *_ALL),
    "SameOperandsElementType": ("check_same", '"element type"', *_OPERANDS),
    "SameOperandsAndResultRank": ("check_same", '"rank"', *_ALL),
    "ResultsBroadcastableShape": ("check_broadcastable",),
}
_ASPECTS = {
    "AllElementTypesMatch": "element type",
    "AllShapesMatch": "shape",
    "AllRanksMatch": "rank",
    "AllElementCountsMatch": "element count",
}
_GRAPH_REGIONS = "NoTerminator", "HasOnlyGraphRegion", "RegionKindInterface"


class Traits:
    """The traits of one op, with lists flattened."""

    def __init__(self, op: Record) -> None:
        self.named: dict[str, list[Record]] = {}
        """Native traits and interfaces, by their C++ names without arguments."""
        self.predicates: list[Record] = []
        """Those that are a predicate, and have not been translated yet."""
        for trait in dict.fromkeys(_flattened(op.records("traits"))):
            if trait.isa("PredTrait"):
                self.predicates.append(trait)
            else:
                name = trait.text("trait").partition("<")[0].removesuffix("::Trait")
                self.named.setdefault(cpp.last_name(name), []).append(trait)

    def __contains__(self, name: str) -> bool:
        return name in self.named

    def arguments(self, name: str) -> list[str]:
        """The C++ classes that a trait such as `HasParent` names."""
        texts = (trait.text("trait") for trait in self.named.get(name, ())[:1])
        return [a for text in texts for a in re.findall(cpp.NAME, text.partition("<")[2])[:-1]]

    def take(self, translate: Callable[[Record], bool]) -> None:
        """Drops the predicates for which `translate` succeeds."""
        self.predicates = [trait for trait in self.predicates if not translate(trait)]


def _flattened(traits: list[Record]) -> Iterator[Record]:
    for trait in traits:
        if trait.isa("TraitList"):
            yield from _flattened(trait.records("traits"))
        else:
            yield trait
            yield from _flattened(trait.records("baseInterfaces"))


def _by_role(python: Class, role: str) -> list[Field]:
    return [field for field in python.fields if field.role == role]


def _required_attributes(python: Class) -> dict[str, Field]:
    return {f.key: f for f in _by_role(python, "attribute") if "default" not in f.options}


def _constant_key(python: Class) -> str:
    """The attribute that a constant returns: `value`, or else its only one if that holds elements.

    Only its C++ folder says so for certain, and a number or a symbol may be just a reference.
    """
    required = _required_attributes(python)
    if _by_role(python, "operand") or len(_by_role(python, "result")) != 1:
        return ""
    if "value" in required:
        return "value"
    elements = [key for key, field in required.items() if field.hint.endswith("ElementsAttr")]
    return elements[0] if len(elements) == len(required) == 1 else ""


def add_bases(python: Class, traits: Traits) -> None:
    """Gives the class the base classes and the settings that its traits stand for."""
    python.bases += [base for name, base in _BASES.items() if name in traits]
    if "ReturnLike" in traits and "IsTerminator" in traits:
        python.bases.remove("c.Terminator")
    elif "ReturnLike" in traits:
        python.bases.remove("c.ReturnLike")
    if "SymbolOpInterface" in traits and "sym_name" in _required_attributes(python):
        python.bases.append("c.SymbolOp")
    if "ConstantLike" in traits and (key := _constant_key(python)):
        python.bases.append("c.ConstantLike")
        if key != "value":
            python.settings["value_key"] = literal(key)
    if _by_role(python, "region") and any(name in traits for name in _GRAPH_REGIONS):
        python.settings["has_graph_regions"] = "True"
    if "HasParent" in traits and "IsTerminator" not in traits:
        python.settings["depends_on_parent"] = "True"
    variadics = sum(field.arity != "one" for field in _by_role(python, "operand"))
    if ("AttrSizedOperandSegments" in traits) != (variadics > 1):
        python.settings["equal_variadics" if variadics > 1 else "has_operand_segments"] = "True"
    if "AttrSizedResultSegments" in traits:
        python.settings["has_result_segments"] = "True"


def add_checks(python: Class, traits: Traits) -> None:
    """Gives the class the checks of its traits, but for those that relate whole types."""
    for name, check in _CHECKS.items():
        if name in traits:
            python.check("verify_signature", *check)
    for region in _by_role(python, "region") if "NoRegionArguments" in traits else ():
        python.check("verify", "check_arguments", literal(region.name))
    names = {field.key: literal(field.name) for field in python.fields}

    def check_aspect(trait: Record) -> bool:
        aspect = next((aspect for name, aspect in _ASPECTS.items() if trait.isa(name)), None)
        if aspect is None or not names.keys() >= set(keys := trait.texts("values")):
            return False
        python.check("verify_signature", "check_same", literal(aspect), *[names[k] for k in keys])
        return True

    traits.take(check_aspect)


def check_region(python: Class, field: Field, constraint: Record) -> None:
    """Adds the check of `SizedRegion` and its kin."""
    predicate = constraint.record("predicate")
    code = cpp.compact(predicate.text("predExpr")) if predicate else ""
    if found := re.fullmatch(
        r"[\w:]*hasNItems(OrMore|OrLess)?\(\$_self,(\d{1,9})\)", code, re.ASCII
    ):
        count = str(int(found[2]))
        bounds = {"OrMore": (count, "None"), "OrLess": ("0", count)}.get(found[1], (count, count))
        python.check("verify", "check_blocks", literal(field.name), *bounds)
