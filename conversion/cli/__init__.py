"""`conversion-opt`: the command line."""

from conversion.support.lazy import export_lazily

export_lazily(__name__)
