"""Running programs on NumPy, with a heap that checks every access. Needs the extra `[run]`."""

from conversion.interpret.faults import CannotRun, Fault, FaultKind, MissingExtra

try:
    from conversion.interpret.buffers import Buffer
    from conversion.interpret.calls import call
    from conversion.interpret.data import Data
    from conversion.interpret.interpreter import Interpreter
    from conversion.interpret.meanings import meaning
    from conversion.interpret.numbers import Array
except ModuleNotFoundError as error:
    raise MissingExtra(
        f"running a program needs the package '{error.name}'",
        help="install the extra [run]: pip install 'dialect-conversion[run]'",
    ) from None

# fmt: off
__all__ = [
    # Running
    "call", "Fault", "FaultKind", "CannotRun",
    # Giving ops a meaning
    "meaning", "Interpreter", "Array", "Data", "Buffer",
]
# fmt: on
