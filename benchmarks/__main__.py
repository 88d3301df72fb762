"""Times every pass and feature, worst first: `python -m benchmarks`.

Each runs through the command and through the library, on a small program and on two large ones.
A time includes reading and writing the text; the rows are sorted by the library's time for an op.
"""

from collections.abc import Callable, Sequence
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tqdm import tqdm

import conversion as c
from benchmarks.networks import MODELS
from benchmarks.shapes import SHAPES
from benchmarks.timing import COMMAND, call_seconds, command_seconds
from conversion.registry import REGISTRY
from conversion.testing import check_passes

SMALL = Path(__file__).parent.parent / "examples/network.mlir"
_ONE_SHOT = "one-shot-bufferize{bufferize-function-boundaries}"
_CONVERTING = (
    "bufferize",
    "empty-tensor",
    "canonicalize",
    "cse",
    "convert-index",
    "convert-complex",
)
_OPTIONS = {
    "one-shot-bufferize": "bufferize-function-boundaries",
    "linalg-comprehensive-module-bufferize": "allow-return-memref",
    "memory-report": "/dev/null",
}


class Job(NamedTuple):
    """One thing to time, as flags and as a function of the module."""

    flags: Sequence[str]
    call: Callable[[c.ModuleOp], object]
    on_buffers: bool = False


def _pass_job(name: str) -> Job:
    option = _OPTIONS.get(name, "")
    step = c.make_pass(name, f"file={option}" if name == "memory-report" else option)

    def call(module: c.ModuleOp) -> None:
        pipeline = c.PassManager(step)
        pipeline.on_remark = str
        pipeline.run(module)
        c.to_text(module)

    on_tensors = name != "finalizing-bufferize" and any(part in name for part in _CONVERTING)
    return Job([f"--{name}={option}".rstrip("=")], call, not on_tensors)


JOBS = {
    "read and write": Job([], c.to_text),
    "generic form": Job(["--mlir-print-op-generic"], partial(c.to_text, generic=True)),
    "locations": Job(["--mlir-print-debuginfo"], partial(c.to_text, locations=True)),
    "release 19": Job(["--syntax=19"], partial(c.to_text, syntax=19)),
    **{name: _pass_job(name) for name in REGISTRY.pass_names()},
}
RUNNING_JOBS = {
    "run": Job(["--run=main"], lambda module: c.call(module, "main", output=StringIO())),
    "check-passes": Job(["--bufferize", "--check-passes"], lambda m: check_passes(m, "bufferize")),
}
"""Their time follows the data, not the text, so they get the small program alone."""


def _on_buffers(text: str) -> str:
    module = c.parse(text)
    c.run_passes(module, _ONE_SHOT)
    return c.to_text(module)


def _row(job: Job, text: str, folder: Path) -> tuple[float, int, float, float]:
    text = _on_buffers(text) if job.on_buffers else text
    (file := folder / "input.mlir").write_text(text)
    library = call_seconds(lambda: job.call(c.parse(text)))
    ops = len(c.parse(text).walk())
    return library / ops * 1e6, ops, library, command_seconds([*COMMAND, file, *job.flags])


def main() -> None:
    """Prints the table."""
    inputs = {
        "small": SMALL.read_text(),
        "network": MODELS["attention"]._replace(blocks=100).program(is_dynamic=True),
        "branches": SHAPES["choices"](1000),
    }
    work = [(name, size, job) for name, job in JOBS.items() for size in inputs]
    work += [(name, "small", job) for name, job in RUNNING_JOBS.items()]
    with TemporaryDirectory() as folder:
        rows = [
            (*_row(job, inputs[size], Path(folder)), name, size) for name, size, job in tqdm(work)
        ]
    print(f"{'':38}{'input':>9}{'ops':>7}{'µs an op':>10}{'library s':>11}{'command s':>11}")
    for each, ops, library, command, name, size in sorted(rows, reverse=True):
        print(f"{name:38}{size:>9}{ops:7}{each:10.0f}{library:11.3f}{command:11.3f}")


if __name__ == "__main__":
    main()
