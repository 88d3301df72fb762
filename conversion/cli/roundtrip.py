"""`--verify-roundtrip`: checking that the IR reads back as itself."""

from conversion.ir.builtin import ModuleOp
from conversion.ir.core import Op
from conversion.ir.diagnostics import Diagnostic, IRError, VerifyError
from conversion.text.parser import parse
from conversion.text.printer import to_text


def verify_roundtrip(module: ModuleOp) -> None:
    """Raises a `VerifyError` unless both the custom and the generic form give the same IR again."""
    for form in ("custom", "generic"):
        text = to_text(module, generic=form == "generic", locations=True)
        try:
            again = parse(text, f"<{form} form>", allow_unregistered=True, verify=False)
        except IRError as error:
            cause = error.diagnostic.replace(severity="note")
            message = f"the {form} form of the input cannot be read back"
            raise VerifyError(message, module.origin, notes=[cause]) from None
        again.file.release = module.file.release
        if _exact_text(again) != _exact_text(module):
            op, changed = _first_difference(module, again)
            note = Diagnostic("note", f"it reads back as {_exact_text(changed).strip()}")
            message = f"'{op.name}' op changes on a round trip through its {form} form"
            raise VerifyError(message, op.origin, notes=[note])


def _exact_text(op: Op) -> str:
    return to_text(op, generic=True, local_scope=True)


def _first_difference(op: Op, other: Op) -> tuple[Op, Op]:
    """The innermost of the first ops that differ."""
    for inner, twin in zip(_children(op), _children(other), strict=False):
        if _exact_text(inner) != _exact_text(twin):
            return _first_difference(inner, twin)
    return op, other


def _children(op: Op) -> list[Op]:
    return [inner for inner in op.walk() if inner.parent_op is op]
