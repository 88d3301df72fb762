"""Typing helpers that cost nothing at run time.

Type checkers and mypyc see the real ones. Importing those takes longer than bufferizing a small
model, so the running program gets stand-ins.
"""

import typing
from types import GenericAlias

__all__ = ["Generic", "Self", "TypeVar", "dataclass_transform", "mypyc_attr"]

if typing.TYPE_CHECKING:
    from typing import Generic

    from mypy_extensions import mypyc_attr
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

    mypyc_attr = dataclass_transform
