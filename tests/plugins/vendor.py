"""A dialect whose author never thought of buffers."""

import conversion as c


class ModeAttr(c.Attribute, name="vendor.mode", format="`<` $level `>`"):
    level: int


class FirstOp(
    c.Op,
    name="vendor.first",
    effects=c.Effect.NONE,
    format="$input `with` $mode attr-dict `:` type($input)",
):
    input: c.Operand[c.TensorType]
    mode: c.Attr[ModeAttr]
    result: c.Result[c.Type] = c.same_type_as("input", c.element_of)


PLUGIN = c.Plugin(dialects=[c.Dialect("vendor", ops=[FirstOp], attributes=[ModeAttr])])
