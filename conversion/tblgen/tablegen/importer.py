"""From the records of one or more files to a module."""

from collections.abc import Sequence

from conversion.tblgen.python.module import Dialect, Module
from conversion.tblgen.python.selection import Selection
from conversion.tblgen.python.source import paragraphs
from conversion.tblgen.tablegen.attributes import Attributes
from conversion.tblgen.tablegen.enums import Enums
from conversion.tblgen.tablegen.ops import OpClasses
from conversion.tblgen.tablegen.parametric import ParametricClasses
from conversion.tblgen.tablegen.predicates import Predicates
from conversion.tblgen.tablegen.records import Records
from conversion.tblgen.tablegen.scope import Scope, dialect_name
from conversion.tblgen.tablegen.values import Values


def import_records(files: Sequence[Records], selection: Selection) -> Module:
    """The module for the selected dialects. By default those are the ones that have ops."""
    records = {each.text("name"): each for file in files for each in file.instances("Dialect")}
    ops = [op for file in files for op in file.instances("Op")]
    defined = [each for file in files for each in file.instances("AttrOrTypeDef")]
    default = {*map(dialect_name, ops)} or {*map(dialect_name, defined)} - {"builtin"} or {*records}
    module, dialects = Module(), {}
    for name, new_name in selection.among(list(records), default, files[0].start).items():
        doc = paragraphs(records[name].text("summary"), records[name].text("description"))
        dialects[name] = Dialect(new_name, doc)
    module.dialects += dialects.values()

    scope = Scope(files, dialects, module)
    predicates, enums = Predicates(files, scope), Enums(scope)
    ParametricClasses(scope, predicates, enums).declare_all()
    classes = OpClasses(scope, Attributes(scope, predicates, enums), Values(scope, predicates))
    classes.declare_all(op for op in ops if dialect_name(op) in dialects)
    for file in files:
        for each in (*file.instances("DialectType"), *file.instances("DialectAttr")):
            is_only_in_cpp = not each.text("mnemonic") and not each.has("enumerants")
            if is_only_in_cpp and (dialect := dialects.get(dialect_name(each))):
                dialect.is_partial = True
    return module
