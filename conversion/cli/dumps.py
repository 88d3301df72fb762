"""`--mlir-print-ir-...`: dumping the IR around passes."""

import sys
from collections.abc import Sequence

from conversion.cli.flags import Flags
from conversion.ir.core import Op
from conversion.ir.diagnostics import VerifyError
from conversion.ir.file_info import NEWEST_RELEASE
from conversion.passes.base import Pass
from conversion.passes.manager import PassManager
from conversion.text.options import PrintOptions
from conversion.text.printer import render
from conversion.verifier import verify


class Dumps:
    """The hooks that write the dumps, to standard error."""

    def __init__(self, flags: Flags, options: PrintOptions) -> None:
        self.flags, self.options = flags, options
        self._fingerprint: int | None = None
        """Of the IR before the pass that is running."""

    def attach(self, pipeline: PassManager) -> None:
        """Adds the hooks to the pipeline."""
        pipeline.before.append(self._before)
        pipeline.after.append(self._after)
        pipeline.on_failure.append(self._after_failure)

    def _before(self, step: Pass, op: Op) -> None:
        flags = self.flags
        if _is_chosen(step, flags.mlir_print_ir_before_all, flags.mlir_print_ir_before):
            self._dump(f"Before {step.label}", op, self.options)
        if flags.mlir_print_ir_after_change and self._is_chosen_after(step):
            self._fingerprint = _fingerprint(op)

    def _after(self, step: Pass, op: Op) -> None:
        if self.flags.mlir_print_ir_after_failure or not self._is_chosen_after(step):
            return
        if not self.flags.mlir_print_ir_after_change or _fingerprint(op) != self._fingerprint:
            self._dump(f"After {step.label}", op, self.options)

    def _after_failure(self, step: Pass, op: Op) -> None:
        if self.flags.mlir_print_ir_after_failure or self._is_chosen_after(step):
            options = self.options
            try:
                verify(op)
            except VerifyError:  # custom forms and older spellings rely on valid IR
                options = options.replace(generic=True, syntax=NEWEST_RELEASE)
            self._dump(f"After {step.label} Failed", op, options)

    def _is_chosen_after(self, step: Pass) -> bool:
        return _is_chosen(step, self.flags.mlir_print_ir_after_all, self.flags.mlir_print_ir_after)

    def _dump(self, title: str, op: Op, options: PrintOptions) -> None:
        if self.flags.mlir_print_ir_module_scope:
            *_, op = op.ancestors()
        print(f"// -----// IR Dump {title} //----- //", file=sys.stderr)
        sys.stderr.writelines([*render(op, options), "\n"])


def _is_chosen(step: Pass, always: bool, names: Sequence[str]) -> bool:
    return always or not set(step.label.split(",")).isdisjoint(names)


def _fingerprint(op: Op) -> int:
    options = PrintOptions(NEWEST_RELEASE, generic=True, locations=True)
    return hash(tuple(map(hash, render(op, options))))
