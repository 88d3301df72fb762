"""Reading and writing the text of older releases, as a table of spellings directs."""

from conversion.support import export_lazily

export_lazily(__name__)
