"""The dialect `async`: tasks, and the tokens and values that they make ready."""

from conversion.support import export_lazily

export_lazily(__name__)
