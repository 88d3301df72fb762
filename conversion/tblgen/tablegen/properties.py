"""Properties. Each is held as the attribute that the generic form has for it."""

import re

from conversion.tblgen.python.conditions import ATTRIBUTE
from conversion.tblgen.python.source import call, literal
from conversion.tblgen.tablegen import cpp, storage
from conversion.tblgen.tablegen.enums import Enums
from conversion.tblgen.tablegen.records import Record
from conversion.tblgen.tablegen.storage import Storage

_IN_CPP = storage.as_it_is(ATTRIBUTE, ATTRIBUTE)._replace(has_cpp_syntax=True)
_STANDARD_PARSER = r"FieldParser|parse(?:Optional)?(?:Integer|String)\("


def property_storage(record: Record, enums: Enums) -> Storage:
    """How a `Property` is held."""
    while base := record.record("baseProperty"):
        record = base
    cpp_type = record.text("storageType").strip()
    if enum := record.record("enum"):
        return _enum(record, enum, enums)
    if cpp_type == "bool" and "UnitAttr" in record.text("convertToAttribute"):
        return storage.BOOL._replace(codec="ods.UnitProp()", is_implied=False)
    if not re.search(_STANDARD_PARSER, record.text("parser")):
        return _IN_CPP
    element = cpp.template_argument(cpp_type, "SmallVector")
    if record.isa("IntArrayProp") and (width := re.fullmatch(r"int(8|16|32|64)_t", element)):
        return storage.dense_array(f"DenseI{width[1]}ArrayAttr")
    return _by_type(cpp_type, is_bare="some<" not in record.text("printer")) or _IN_CPP


def _enum(record: Record, enum_record: Record, enums: Enums) -> Storage:
    if record.number("storeInCustomAttribute"):
        return _IN_CPP
    enum = enums.of(enum_record)
    held = storage.enum_case(enum, enum.quotes_lists)
    if keyword := record.text("mnemonic"):
        codec = call("ods.NamedProp", literal(keyword), held.codec)
        return held._replace(codec=codec, is_implied=False)
    return held


def _by_type(cpp_type: str, is_bare: bool) -> Storage | None:
    """`OptionalProp` and `ArrayProp` do not keep the property inside them, only its C++ type."""
    if inner := cpp.template_argument(cpp_type, "optional"):
        if (held := _by_type(inner, is_bare)) is None or held.hint.endswith("None"):
            return None
        codec = call("ods.OptionalProp", held.codec, is_bare=str(is_bare))
        return Storage(f"{held.hint} | None", codec, False, lambda _: "None")
    if inner := cpp.template_argument(cpp_type, "SmallVector"):
        item = _by_type(inner, is_bare)
        return item and storage.array(item, "ods.ArrayProp")
    plain = {"bool": storage.BOOL, "string": storage.STRING}
    return plain.get(cpp.last_name(cpp_type)) or storage.cpp_integer(cpp_type, is_signless=True)
