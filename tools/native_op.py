"""A mypy plugin that lets mypyc compile `Op` as a native class.

Any decorator makes a class non-native, and slow. `@dataclass_transform` only speaks to the type
checker, so it is taken off once that has read it.
"""

from collections.abc import Callable

from mypy.plugin import ClassDefContext, Plugin


def _undecorate(context: ClassDefContext) -> bool:
    decorators = context.cls.decorators
    if context.reason in decorators:
        context.cls.decorators = [each for each in decorators if each is not context.reason]
    return True


class NativeOp(Plugin):
    """Hides `@dataclass_transform` from mypyc."""

    def get_class_decorator_hook_2(self, fullname: str) -> Callable[[ClassDefContext], bool] | None:
        return _undecorate if fullname.endswith(".dataclass_transform") else None


def plugin(version: str) -> type[Plugin]:
    """mypy's entry point."""
    return NativeOp
