"""`conversion-tblgen`: writes a dialect's Python module from its TableGen or IRDL definition.

`tablegen` and `irdl` each read a definition into a `python.Module`, which writes the text. `ods` is
the library that the generated modules import.
"""

from conversion.support.lazy import export_lazily

export_lazily(__name__)
