"""What an op does to memory. Where ODS or C++ leaves a doubt, the op's effects stay unknown.

The analyses here follow memory through memrefs only. So a write through anything else, such as a
pointer, may hit any buffer, and a memref that an op takes without a word may live on in a result.
"""

from collections.abc import Mapping, Sequence

from conversion.tblgen.python.classes import Class, Field
from conversion.tblgen.python.conditions import MEMREFS, TENSORS
from conversion.tblgen.tablegen import cpp
from conversion.tblgen.tablegen.records import Record
from conversion.tblgen.tablegen.traits import Traits

_ORDER = "READ", "WRITE", "ALLOCATE", "FREE", "CAPTURE"
_CHANGES = {"WRITE", "FREE"}
_INTERFACE = "MemoryEffectOpInterface"
_PLAIN_VALUES = TENSORS | {
    f"c.{name}Type" for name in ("Integer", "Index", "Float", "Complex", "Vector", "None")
}
"""No value of these types refers to memory."""


def _names(effects: Sequence[Record]) -> set[str]:
    return {cpp.last_name(effect.text("effect")).upper() for effect in effects}


def _code(names: set[str]) -> str:
    return " | ".join(f"c.Effect.{name}" for name in _ORDER if name in names) or "c.Effect.NONE"


def _may_be_memref(field: Field) -> bool:
    return field.classes is None or bool(field.classes & MEMREFS)


def _is_memref(field: Field) -> bool:
    return field.classes is not None and field.classes <= MEMREFS


def _may_refer(field: Field) -> bool:
    return field.classes is None or not field.classes <= _PLAIN_VALUES


def _is_handle(field: Field) -> bool:
    """A result of a dialect's type may be a token for regions that are still running."""
    return field.classes is not None and not field.classes & (_PLAIN_VALUES | MEMREFS)


def add_effects(python: Class, traits: Traits, decorators: Mapping[Field, list[Record]]) -> None:
    """Declares the effects that the traits and the decorators of `Arg` and `Res` state."""
    stated = traits.named.get(_INTERFACE, [])
    on_fields = {
        f: _names([d for d in ds if d.isa("MemoryEffect")]) for f, ds in decorators.items()
    }
    is_recursive = "HasRecursiveMemoryEffects" in traits
    is_said = stated or is_recursive or any(on_fields.values())
    if not is_said or not all(trait.isa("MemoryEffects") for trait in stated):
        return
    operands = [field for field in python.fields if field.role == "operand"]
    results = [field for field in python.fields if field.role == "result"]
    general = _names([effect for trait in stated for effect in trait.records("effects")])
    own = set(general)
    for field, names in on_fields.items():
        if field.role != "operand" or not _is_memref(field):
            own |= names
    allocated = [f for f in results if "ALLOCATE" in general | on_fields.get(f, set())]
    buffers = [field for field in allocated if _may_be_memref(field)]
    if (
        own & _CHANGES
        or not own.union(*on_fields.values()) <= set(_ORDER)
        or ("ALLOCATE" in own and any(_may_be_memref(f) and f not in buffers for f in results))
        or not all(map(_is_memref, buffers))
        or (is_recursive and any(map(_is_handle, results)))
    ):
        return

    for field in filter(_may_be_memref, operands):
        names = on_fields.get(field, set()) | (general & {"READ"})
        if not names or any(_may_refer(result) and result not in buffers for result in results):
            names.add("CAPTURE")
        field.options["effects"] = _code(names)
    python.keywords["effects"] = _code(own)
    if buffers:  # by an allocator that only C++ knows
        python.bases.append("c.BufferSource")
        python.settings["resource"] = "c.MemoryResource.FOREIGN"
    if is_recursive:
        python.settings["has_recursive_effects"] = "True"
    is_pure = not own and not is_recursive and not any("effects" in f.options for f in operands)
    if is_pure and "AlwaysSpeculatableImplTrait" not in traits:
        python.settings["is_speculatable"] = "False"
