"""What the output costs to run, beside upstream's: `python -m benchmarks.runtime`.

Each model is bufferized by both, compiled by the same LLVM 22 pipeline and run as a process. It
fails if the results differ, if ours is slower, or if its peak is over half of upstream's.
The peak is the resident memory beyond that of a program that does nothing.
It needs Debian's mlir-22-tools and llvm-22, and a C compiler to link.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.networks import MODELS
from benchmarks.timing import COMMAND, UPSTREAM, Cost, measure

LOWERING = """
    mlir-opt-22 --convert-bufferization-to-memref --convert-linalg-to-loops
    --expand-strided-metadata --lower-affine --convert-scf-to-cf --convert-vector-to-llvm
    --convert-to-llvm --reconcile-unrealized-casts
"""
BACK_END = [
    LOWERING,
    "mlir-translate-22 --mlir-to-llvmir",
    "opt-22 -O2",
    "llc-22 -O2 -filetype=obj -relocation-model=pic",
]
SUPPORT = Path("/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1")
IDLE = """
func.func @main() -> i32 {
  %status = arith.constant 0 : i32
  vector.print %status : i32
  return %status : i32
}"""
ROUNDS = 5
NOISE = 1.03


def build(text: str, bufferizer: list[str], executable: Path) -> Path:
    """Compiles a tensor program."""
    data = text.encode()
    for command in bufferizer, *map(str.split, BACK_END):
        data = subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout
    (code := executable.with_suffix(".o")).write_bytes(data)
    link = "cc", code, SUPPORT, "-lm", f"-Wl,-rpath,{SUPPORT.parent}", "-o", executable
    subprocess.run(link, check=True)
    return executable


def compare(text: str, folder: Path) -> list[Cost]:
    """The costs of our output and of upstream's, run in turn."""
    ours = build(text, [*COMMAND, "--bufferize"], folder / "ours")
    theirs = build(text, UPSTREAM, folder / "theirs")
    if subprocess.check_output(ours) != subprocess.check_output(theirs):
        sys.exit("the results differ")
    idle = measure([build(IDLE, UPSTREAM, folder / "idle")]).peak
    rounds = [(measure([ours]), measure([theirs])) for _ in range(ROUNDS)]
    best = (min(costs) for costs in zip(*rounds, strict=True))
    return [cost._replace(peak=cost.peak - idle) for cost in best]


def main() -> int:
    """Prints a row for each model."""
    print(f"{'':22}{'seconds: ours':>14}{'upstream':>10}{'peak MiB: ours':>18}{'upstream':>10}")
    slowest = largest = 0.0
    for name, model in MODELS.items():
        for batch in "static", "dynamic":
            with TemporaryDirectory() as folder:
                ours, theirs = compare(model.program(batch == "dynamic"), Path(folder))
            times = f"{ours.seconds:14.2f}{theirs.seconds:10.2f}"
            peaks = f"{ours.peak / 2**20:18.0f}{theirs.peak / 2**20:10.0f}"
            print(f"{f'{name}, {batch}':22}{times}{peaks}", flush=True)
            slowest = max(slowest, ours.seconds / theirs.seconds)
            largest = max(largest, ours.peak / theirs.peak)
    print(f"runtime: at most {slowest:.2f} of upstream's time and {largest:.2f} of its peak")
    return slowest > NOISE or largest > 0.5


if __name__ == "__main__":
    sys.exit(main())
