"""Passes that each bufferize some ops. Those that stand side by side run as one conversion."""

from collections.abc import Callable

from conversion import (
    Op,
    Pass,
    RewritePatternSet,
)
from dialects.bufferization.interface.converter import BufferizeTypeConverter
from dialects.bufferization.interface.options import current_options


class BufferizePass(Pass):
    """A partial conversion of the ops that its patterns match.

    It shares one plan with the passes next to it, and `--bufferize` includes it once registered.
    """

    def prepare(
        self, root: Op, converter: BufferizeTypeConverter, skips: Callable[[Op], bool]
    ) -> None:
        """Override to rewrite ops before the analysis, but for those that the run `skips`."""

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        """Override to add the patterns."""

    def complete(self, root: Op, converter: BufferizeTypeConverter) -> None:
        """Override to rewrite the buffers that the conversion has made."""

    def finish(self, root: Op) -> None:
        """Override to check the result. No later pass then shares this one's conversion."""

    def run(self, root: Op) -> None:
        _AdjacentPasses(passes=(self,)).run(root)

    def merged_with(self, following: Pass) -> Pass | None:
        return _AdjacentPasses(passes=(self,)).merged_with(following)


class _AdjacentPasses(Pass):
    """Runs bufferize passes that are adjacent in a pipeline as one conversion."""

    passes: tuple[BufferizePass, ...]

    @property
    def label(self) -> str:
        return ",".join(step.label for step in self.passes)

    def merged_with(self, following: Pass) -> Pass | None:
        is_open = type(self.passes[-1]).finish is BufferizePass.finish
        if isinstance(following, BufferizePass) and is_open:
            return _AdjacentPasses(passes=(*self.passes, following))
        return None

    def run(self, root: Op) -> None:
        from dialects.bufferization.pipelines.run import Bufferization

        Bufferization(root, current_options(), self.passes).convert()
        self.passes[-1].finish(root)
