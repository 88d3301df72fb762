"""The std dialect of release 12, under the names that it had then."""

from conversion.support import export_lazily

export_lazily(__name__)
