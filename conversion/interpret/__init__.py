"""Running programs on NumPy, with a heap that checks every access. Needs the extra `[run]`."""

from conversion.interpret.faults import MissingExtra
from conversion.support.lazy import export_lazily

try:
    import conversion.interpret.casts  # noqa: F401  # registers the builtin dialect's meaning
except ModuleNotFoundError as error:
    raise MissingExtra(
        f"running a program needs the package '{error.name}'",
        help="install the extra [run]: pip install 'dialect-conversion[run]'",
    ) from None

export_lazily(__name__)
