"""What `--with` costs, beside the tool alone.

    python -m benchmarks.with_tool [--tool TOOL] [FILE...]

Each program goes through one pipeline: a pass of the tool, bufferization, and another pass of the
tool. Times include the tool's processes, and the peak is that of the largest process.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.networks import MODELS
from benchmarks.size import MB, WEIGHTS, resource_blob
from benchmarks.timing import COMMAND, UPSTREAM, measure

PASSES = ["--linalg-generalize-named-ops", *UPSTREAM[1:], "--convert-linalg-to-parallel-loops"]
SMALL = Path(__file__).parent.parent / "examples" / "network.mlir"


def programs(folder: Path) -> list[Path]:
    """A small file, a transformer of 48 blocks, and a file that is all weights."""
    model, weights = folder / "transformer.mlir", folder / "weights.mlir"
    model.write_text(MODELS["attention"]._replace(blocks=48).program(is_dynamic=False))
    with weights.open("w") as stream:
        stream.writelines(resource_blob(WEIGHTS))
    return [SMALL, model, weights]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", nargs="*", type=Path, help="programs to use in place of its own")
    parser.add_argument("--tool", default=UPSTREAM[0])
    options = parser.parse_args()
    commands = {"alone": [options.tool], "--with": [*COMMAND, f"--with={options.tool}"]}
    with TemporaryDirectory() as folder:
        for path in options.files or programs(Path(folder)):
            for name, command in commands.items():
                line = [*command, path, *PASSES, "-o", Path(folder, "out.mlir")]
                costs = [measure(line) for _ in range(3)]
                if not all(cost.holds for cost in costs):
                    sys.exit(f"failed: {' '.join(map(str, line))}")
                seconds, peak, _ = min(costs)
                print(f"{path.name:20}{name:8}{seconds:6.2f} s {peak // MB:5} MB", flush=True)


if __name__ == "__main__":
    main()
