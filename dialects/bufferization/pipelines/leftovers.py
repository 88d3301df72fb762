"""Says which ops are still on tensors, and what converts them."""

from collections.abc import Mapping, Sequence

from conversion import REGISTRY, Diagnostic, Op, Origin, RewritePatternSet, pluralize
from dialects.bufferization.interface.converter import BufferizeTypeConverter
from dialects.bufferization.pipelines.run import pass_for_dialect, patterns_of, registered_passes

_MOST_NOTES = 10
_CONVERTED_ELSEWHERE = {
    "tosa": "mlir-opt --tosa-to-linalg-pipeline",
    "stablehlo": "stablehlo-opt --stablehlo-legalize-to-linalg",
    "tm_tensor": "torch-mlir-opt --tm-tensor-bufferize",
    "sparse_tensor": "mlir-opt --sparsification-and-bufferization",
}
_PREPARED = {
    "async": "--async-bufferize converts it",
    "gpu": "--gpu-bufferize converts it",
    "ml_program": "--ml-program-bufferize converts it on a module, if the global's shape is static",
}
"""Advice for the dialects whose passes rewrite ops in `prepare`, with no pattern to find."""


def describe_leftovers(ops: Sequence[Op]) -> tuple[str, Origin, list[Diagnostic]]:
    """A message about the first of `ops`, its place, and a note for each other kind of op."""
    REGISTRY.discover()
    examples: dict[str, Op] = {}
    for op in ops:
        examples.setdefault(op.name, op)
    first, *others = examples.values()
    converter = BufferizeTypeConverter()
    passes = registered_passes(map(type, examples.values()))
    offers = {step.name: patterns_of([step], converter) for step in passes}
    notes = [
        Diagnostic("note", f"so is '{op.name}': {_advice(op, offers)}", op.origin)
        for op in others[:_MOST_NOTES]
    ]
    if len(others) > _MOST_NOTES:
        rest = pluralize(len(others) - _MOST_NOTES, "more kind")
        notes.append(Diagnostic("note", f"and {rest} of op"))
    notes.append(Diagnostic("help", _advice(first, offers)))
    return f"'{first.name}' is still on tensors", first.origin, notes


def _advice(op: Op, offers: Mapping[str, RewritePatternSet]) -> str:
    names = [name for name, patterns in offers.items() if patterns.matching(type(op))]
    if names:
        own = pass_for_dialect(op.dialect) or f"{op.dialect}-bufferize"
        return f"--{own if own in names else names[0]} converts it"
    if advice := _PREPARED.get(op.dialect):
        return advice
    if tool := _CONVERTED_ELSEWHERE.get(op.dialect):
        return f"{tool} converts it; run that first"
    return "no registered pass converts it; a plugin can add one"
