"""How ops, blocks and regions show themselves."""

from conversion.support.generics import mypyc_attr
from conversion.support.lazy import load


@mypyc_attr(allow_interpreted_subclasses=True)
class Printable:
    """Is its MLIR text to `print`, and in a notebook."""

    __slots__ = ()

    def __str__(self) -> str:
        return str(load("conversion.text.printer:to_text")(self))

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/plain": str(self)}
