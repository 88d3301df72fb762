"""Which of a file's dialects go into the module, and under which names."""

import re
from collections.abc import Collection, Sequence

from conversion.ir.diagnostics import IRError
from conversion.ir.origins import Origin

_NAME = r"[A-Za-z_][\w$]*"


class Selection:
    """What the `--dialect` flags say: each is `NAME` or `NAME=NEW`."""

    def __init__(self, flags: Sequence[str] = ()) -> None:
        pairs = (flag.partition("=") for flag in flags)
        self._names = {name: new_name or name for name, _, new_name in pairs}

    def among(self, known: Sequence[str], default: Collection[str], at: Origin) -> dict[str, str]:
        """The new name of each selected dialect."""
        names = self._names or {name: name for name in sorted(default)}
        if not names:
            raise IRError("this file defines no dialect", at)
        for name, new_name in names.items():
            if name not in known:
                help = f"it has {', '.join(sorted(known))}" if known else ""
                raise IRError(f"this file defines no dialect '{name}'", at, help=help)
            if not re.fullmatch(_NAME, new_name, re.ASCII):
                help = "give it another with --dialect=NAME=NEW"
                raise IRError(f"'{new_name}' is no name for a dialect", at, help=help)
        if len(set(names.values())) < len(names):
            raise IRError("two dialects would have the same name", at)
        return names
