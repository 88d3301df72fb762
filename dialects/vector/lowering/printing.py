"""Lowers the printing of a vector to that of scalars and punctuation."""

from conversion import Value
from dialects.scf.builder import Range, Values
from dialects.vector.lowering.pattern import lowering, vector_types
from dialects.vector.lowering.rows import Position, Row, RowBuilder, row_axes
from dialects.vector.ops import PrintOp


@lowering(when=lambda op: bool(vector_types(op)))
def lower_print(op: PrintOp, build: RowBuilder) -> Values:
    """Prints `( ( 1, 2 ), ( 3, 4 ) )`, with a loop for each row."""
    rows = build.split(op.operands[0])
    leading = row_axes(rows.type)[:-1]

    def show(value: Value | None, punctuation: str) -> Values:
        return build.builder.insert(PrintOp(value, punctuation=punctuation)).results

    def show_row(row: Row) -> None:
        last = build.subtract(build.lane_count(row.type), 1)
        if last != 0:
            build.loop(Range(0, last), (), lambda i, _: show(build.extract(row, [i]), "comma"))
        show(build.extract(row, [last]), "no_punctuation")

    def show_part(at: Position) -> None:
        show(None, "open")
        if len(at) == len(leading):
            show_row(rows[at])
        else:
            for i in range(leading[len(at)].size):
                if i:
                    show(None, "comma")
                show_part((*at, i))
        show(None, "close")

    show_part(())
    if op.punctuation != "no_punctuation":
        show(None, op.punctuation)
    return ()
