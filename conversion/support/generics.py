"""Typing helpers that cost nothing at run time.

Type checkers see typing_extensions. Importing it takes longer than bufferizing a small model, so
the running program gets stand-ins.
"""

import typing
from types import GenericAlias

__all__ = ["Generic", "Self", "TypeVar", "dataclass_transform"]

if typing.TYPE_CHECKING:
    from typing import Generic

    from typing_extensions import Self, TypeVar, dataclass_transform
else:
    Self = object

    class Generic:
        __slots__ = ()
        __class_getitem__ = classmethod(GenericAlias)

    def TypeVar(name, *constraints, default=None, **options):
        return typing.TypeVar(name, *constraints, **options)

    def dataclass_transform(**_):
        return lambda cls: cls
