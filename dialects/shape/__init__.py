"""Shapes, and regions that assume facts about them."""

from conversion.support import export_lazily

export_lazily(__name__)
