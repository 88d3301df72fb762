"""What the modules that `conversion-tblgen` writes are made of, beyond `conversion` itself."""

from conversion.support.lazy import export_lazily

export_lazily(__name__)
