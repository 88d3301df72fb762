"""Running arithmetic on indices, which are 64 bits wide. Nearly every op has a twin in arith."""

from conversion import INDEX, width_of
from conversion.interpret import Interpreter, meaning, same_meaning
from dialects.arith.ops import ARITH
from dialects.index import ops

_TWINS = {
    "constant": "constant",
    "bool.constant": "constant",
    "casts": "index_cast",
    "castu": "index_castui",
}


@meaning(ops.SizeOfOp, lanewise=True)
def _size_of(op: ops.SizeOfOp, run: Interpreter) -> int:
    return width_of(INDEX)


for _kind in ops.INDEX.ops.values():
    if _kind is not ops.SizeOfOp:
        _name = _kind.name.removeprefix("index.")
        same_meaning(_kind, ARITH.ops[f"arith.{_TWINS.get(_name, f'{_name}i')}"])
