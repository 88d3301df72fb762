"""Says which ops are still on tensors, and what converts them."""

from collections.abc import Mapping, Sequence

from conversion import REGISTRY, Diagnostic, Op, Origin, RewritePatternSet
from dialects.bufferization.interface.converter import BufferizeTypeConverter
from dialects.bufferization.pipelines.run import pass_for_dialect, patterns_of, registered_passes

_MOST_NAMES = 5
_CONVERTED_ELSEWHERE = {
    "tosa": "mlir-opt --tosa-to-linalg-pipeline",
    "stablehlo": "stablehlo-opt --stablehlo-legalize-to-linalg",
    "tm_tensor": "torch-mlir-opt --tm-tensor-bufferize",
    "sparse_tensor": "mlir-opt --sparsification-and-bufferization",
}
_PREPARED = {
    "async": "--async-bufferize converts {}",
    "gpu": "--gpu-bufferize converts {}",
    "ml_program": "--ml-program-bufferize converts {} on a module, if the global's shape is static",
}
"""Advice for the dialects whose passes rewrite ops in `prepare`, with no pattern to find."""


def describe_leftovers(ops: Sequence[Op]) -> tuple[str, Origin, list[Diagnostic]]:
    """A message about the first of `ops`, its place, and notes that give each advice once."""
    REGISTRY.discover()
    examples: dict[str, Op] = {}
    for op in ops:
        examples.setdefault(op.name, op)
    converter = BufferizeTypeConverter()
    passes = registered_passes(map(type, examples.values()))
    offers = {step.name: patterns_of([step], converter) for step in passes}
    by_advice: dict[str, list[Op]] = {}
    for op in examples.values():
        by_advice.setdefault(_advice(op, offers), []).append(op)
    (help, (first, *alike)), *others = by_advice.items()
    notes = [_note(alike)] if alike else []
    notes += [_note(group, f": {advice}") for advice, group in others]
    notes.append(Diagnostic("help", help.format("them" if alike else "it")))
    return f"'{first.name}' is still on tensors", first.origin, notes


def _note(ops: Sequence[Op], advice: str = "") -> Diagnostic:
    names = ", ".join(f"'{op.name}'" for op in ops[:_MOST_NAMES])
    if len(ops) > _MOST_NAMES:
        names += f" and {len(ops) - _MOST_NAMES} more"
    verb, pronoun = ("is", "it") if len(ops) == 1 else ("are", "them")
    return Diagnostic("note", f"so {verb} {names}{advice.format(pronoun)}", ops[0].origin)


def _advice(op: Op, offers: Mapping[str, RewritePatternSet]) -> str:
    """What converts `op`, with `{}` in place of the pronoun."""
    names = [name for name, patterns in offers.items() if patterns.matching(type(op))]
    if names:
        own = pass_for_dialect(op.dialect) or f"{op.dialect}-bufferize"
        return f"--{own if own in names else names[0]} converts {{}}"
    if advice := _PREPARED.get(op.dialect):
        return advice
    if tool := _CONVERTED_ELSEWHERE.get(op.dialect):
        return f"{tool} converts {{}}; run that first"
    return "no registered pass converts {}; a plugin can add one"
