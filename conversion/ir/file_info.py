"""What a file holds besides its ops, such as the LLVM releases that it is spelled for."""

from conversion.ir.base import Attribute, Type
from conversion.ir.origins import Origin

NEWEST_RELEASE = 22
OLDEST_RELEASE = 12
FIRST_RELEASE_WITH_PROPERTIES = 17
FIRST_RELEASE_WITH_RESOURCES = 16
FIRST_RELEASE_WITH_STRIDED = 16
LAST_RELEASE_WITH_TYPE_KEYWORD = 14
BYTECODE_MAGIC = b"ML\xefR"


class FileInfo:
    """What a file holds besides its ops."""

    def __init__(self) -> None:
        self.release = NEWEST_RELEASE
        """The LLVM release whose syntax the module is printed in, unless another is asked for."""
        self.read_as = NEWEST_RELEASE
        """The newest release that accepts every spelling in the text."""
        self.spelled_since, self.spelled_until = OLDEST_RELEASE, NEWEST_RELEASE
        """The releases that have every spelling in the text. There may be none."""
        self.has_implicit_module = False
        """Whether the text's ops were put in a module that it does not spell out."""
        self.op_names: dict[str, bool] = {}
        """The names of the ops as the text has them, and whether any is in generic form."""
        self.spelled_as: dict[Origin, object] = {}
        """For ops that a release could write in more than one way, the way that the text chose."""
        self.aliases: dict[str, Type | Attribute] = {}
        self.resources: dict[tuple[str, str, str], str] = {}
        """The entries of `{-# ... #-}` that no attribute owns, by section, group and key."""

    def spelled_in(self, since: int, until: int = NEWEST_RELEASE) -> None:
        """Notes that something in the text is spelled so only in these releases."""
        self.spelled_since = max(self.spelled_since, since)
        self.spelled_until = min(self.spelled_until, until)
        is_consistent = self.spelled_since <= self.spelled_until
        self.release = self.read_as = self.spelled_until if is_consistent else NEWEST_RELEASE
