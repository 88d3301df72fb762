"""How ops, blocks and regions show themselves."""

from conversion.support.lazy import load


class Printable:
    """Is its MLIR text to `print`, and in a notebook."""

    __slots__ = ()

    def __str__(self) -> str:
        return str(load("conversion.text.printer:to_text")(self))

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/plain": str(self)}
