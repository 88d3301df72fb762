"""Passes that each bufferize some ops. Those that stand side by side run as one conversion."""

from collections.abc import Iterable, Sequence

from conversion import (
    REGISTRY,
    Diagnostic,
    FunctionLike,
    IRError,
    Op,
    Pass,
    ReturnLike,
    RewritePatternSet,
    pluralize,
)
from conversion.support.lazy import load
from dialects.bufferization.interface.converter import BufferizeTypeConverter
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.interface.tensors import holds_tensors
from dialects.bufferization.ops import ToBufferOp, ToTensorOp

_WITH_OWN_PASS = "affine arith bufferization func linalg scf shape tensor vector"
_PASS_OF_DIALECT = {name: name for name in _WITH_OWN_PASS.split()}
_PASS_OF_DIALECT |= {"math": "arith", "cf": "func", "memref": "scf"}
_MOST_NOTES = 10


class BufferizePass(Pass):
    """A partial conversion of the ops that its patterns match.

    It shares one plan with the passes next to it, and `--bufferize` includes it once registered.
    """

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        """Override to add the patterns."""

    def run(self, root: Op) -> None:
        _Together(passes=(self,)).run(root)

    def merged_with(self, following: Pass) -> Pass | None:
        return _Together(passes=(self,)).merged_with(following)


class FinalizingBufferize(BufferizePass, name="finalizing-bufferize"):
    """Remove the last materializations, and name any op that is still on tensors."""

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        patterns.add(load("dialects.tensor.bufferize:bufferize_dim")(converter))

    def merged_with(self, following: Pass) -> None:
        return None


class _Together(Pass):
    passes: tuple[BufferizePass, ...]

    @property
    def label(self) -> str:
        return ",".join(step.label for step in self.passes)

    def merged_with(self, following: Pass) -> Pass | None:
        is_final = isinstance(self.passes[-1], FinalizingBufferize)
        if isinstance(following, BufferizePass) and not is_final:
            return _Together(passes=(*self.passes, following))
        return None

    def run(self, root: Op) -> None:
        from dialects.bufferization.pipelines.conversion import Bufferization

        converter = BufferizeTypeConverter(BufferizationOptions())
        bufferization = Bufferization(converter, patterns_of(self.passes, converter))
        bufferization.convert(root, bufferization.plan(root, root.walk()))
        if isinstance(self.passes[-1], FinalizingBufferize):
            _require_no_tensors(root)


def patterns_of(
    passes: Iterable[BufferizePass], converter: BufferizeTypeConverter
) -> RewritePatternSet:
    """The patterns of the passes, and those for the materializations between them."""
    patterns = RewritePatternSet()
    for step in passes:
        step.populate(converter, patterns)
    load("dialects.bufferization.bufferize:populate_materialization_patterns")(converter, patterns)
    return patterns


def registered_passes(kinds: Iterable[type[Op]]) -> list[BufferizePass]:
    """The bufferize passes of all plugins, and the built-in ones that such ops may need."""
    dialects = {kind.name.partition(".")[0] for kind in kinds}
    if not all(map(REGISTRY.is_built_in, dialects)):
        REGISTRY.discover()
        dialects.add("arith")  # it converts the elementwise ops of any dialect
    names = sorted({_PASS_OF_DIALECT[name] for name in dialects & _PASS_OF_DIALECT.keys()})
    found = [*REGISTRY.plugin_passes(), *(REGISTRY.pass_(f"{name}-bufferize") for name in names)]
    return [kind() for kind in dict.fromkeys(found) if kind and issubclass(kind, BufferizePass)]


def _has_tensors(op: Op) -> bool:
    if isinstance(op, FunctionLike):
        return holds_tensors(op.signature_type)
    arguments = (value for region in op.regions for b in region.blocks[:1] for value in b.arguments)
    return any(holds_tensors(value.type) for value in (*op.operands, *op.results, *arguments))


def _require_no_tensors(root: Op) -> None:
    left = [op for op in root.walk() if _has_tensors(op)]
    if left:
        causes = [op for op in left if not isinstance(op, ToTensorOp | ToBufferOp | ReturnLike)]
        raise leftover_error(causes or left, "is still on tensors")


def leftover_error(ops: Sequence[Op], problem: str, way_out: str = "") -> IRError:
    """An error at the first of `ops`, with a note for each other kind, and what converts each."""
    REGISTRY.discover()
    examples = list({op.name: op for op in reversed(ops)}.values())[::-1]
    examples.sort(key=ops.index)
    converter = BufferizeTypeConverter()
    offers = [
        (step, patterns_of([step], converter)) for step in registered_passes(map(type, examples))
    ]

    def advice(op: Op) -> str:
        names = [step.name for step, patterns in offers if patterns.matching(type(op))]
        own = f"{_PASS_OF_DIALECT.get(op.dialect, op.dialect)}-bufferize"
        if not names or way_out:
            return way_out or "no registered pass converts it; a plugin can add one"
        return f"--{own if own in names else names[0]} converts it"

    first, *others = examples
    notes = [
        Diagnostic("note", f"so is '{op.name}': {advice(op)}", op.origin)
        for op in others[:_MOST_NOTES]
    ]
    if len(others) > _MOST_NOTES:
        notes.append(
            Diagnostic("note", f"and {pluralize(len(others) - _MOST_NOTES, 'more kind')} of op")
        )
    return IRError(f"'{first.name}' {problem}", first.origin, notes=notes, help=advice(first))
