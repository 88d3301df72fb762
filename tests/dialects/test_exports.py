"""Each dialect's package is all that a user imports, and its sample holds all of its ops."""

from importlib import import_module
from keyword import iskeyword
from pathlib import Path

import pytest

from conversion import Op, parse
from dialects import PLUGIN, bufferization, memref, std, tensor

NAMES = [dialect.name for dialect in PLUGIN.dialects]
ONLY_IN_OLDER_RELEASES = {"linalg.tiled_loop", "bufferization.wait_for_bufferization"}


def folder_of(name):
    return name + "_" * iskeyword(name)


def exports(name):
    package = import_module(f"dialects.{folder_of(name)}")
    return {exported: getattr(package, exported) for exported in package.__all__}


@pytest.mark.parametrize("name", NAMES)
def test_the_package_exports_the_dialect_and_each_op(name):
    found = exports(name)
    classes = {kind for kind in found.values() if isinstance(kind, type) and issubclass(kind, Op)}
    missing = set(found[name.upper()].ops.values()) - classes
    assert not missing


@pytest.mark.parametrize("name", NAMES)
def test_the_sample_holds_each_op(name):
    samples = [Path(__file__).parent / each / "ops.mlir" for each in (folder_of(name), "scf")]
    held = {
        op.name
        for path in samples
        for op in parse(path.read_text(), allow_unregistered=True).walk()
    }
    assert set(exports(name)[name.upper()].ops) - held <= ONLY_IN_OLDER_RELEASES


def test_the_names_of_std_are_the_classes_of_today():
    assert std.TensorLoadOp is bufferization.ToTensorOp
    assert std.TensorToMemrefOp is bufferization.ToBufferOp
    assert (std.TensorCastOp, std.MemRefCastOp) == (tensor.CastOp, memref.CastOp)
    assert {"STD", "populate_std_bufferize_patterns"} <= exports("std").keys()
