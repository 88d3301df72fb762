"""Pieces of Markdown."""

from inspect import cleandoc


def table(header, rows):
    """A table, or nothing if it has no rows."""
    lines = [" | ".join(" ".join(cell.split()) for cell in row) for row in rows]
    rule = " | ".join("---" for _ in header)
    return "\n".join([" | ".join(header), rule, *lines]) if lines else ""


def code(text, language=""):
    return f"````{language}\n{text}\n````"


def about(kind):
    """The docstring of a class itself."""
    return cleandoc(vars(kind).get("__doc__") or "")
