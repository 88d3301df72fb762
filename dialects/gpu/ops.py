"""The dialect. Its ops load when the first is named, since many programs use only attributes."""

from conversion import I32, UNIT, Attribute, DenseArrayAttr, Dialect, ModuleOp, Op
from dialects.gpu.attributes import ATTRIBUTES, TokenType

_MODULES = "collectives host launches modules threads"


def _verify_attribute(op: Op, key: str, attribute: Attribute) -> None:
    if key in ("gpu.known_block_size", "gpu.known_grid_size", "gpu.known_cluster_size"):
        sizes = attribute if isinstance(attribute, DenseArrayAttr) else None
        fits = sizes is not None and sizes.element is I32 and len(sizes.values) == 3
        op.require(fits, f"needs an array of three i32 in '{key}'")
    elif key == "gpu.container_module" and attribute is UNIT:
        op.require(isinstance(op, ModuleOp), f"has the attribute '{key}', which is for modules")


GPU = Dialect(
    "gpu",
    on_demand=[f"dialects.gpu.{module}" for module in _MODULES.split()],
    types=[TokenType],
    attributes=ATTRIBUTES,
    interpret="dialects.gpu.interpret",
    bufferize="gpu-bufferize",
    verify_attribute=_verify_attribute,
    partial=True,
)
