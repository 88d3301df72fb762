"""The three transforms of Winograd's convolution."""

from conversion import (
    I32,
    Attr,
    Effect,
    Op,
    Operand,
    Result,
    Shape,
    Size,
    TensorType,
    attr,
    compatible_shapes,
    numbered_keywords,
    of_rank,
    operand,
    result,
)
from dialects.common.checks import check_same_element, check_type

SIZES = numbered_keywords("F_2_3 F_4_3 F_2_5", I32)


class _Transform(
    Op,
    effects=Effect.NONE,
    format="attr-dict `fmr` `(` $fmr `)` `ins` `(` $input `:` type($input) `)`"
    " `outs` `(` $output `:` type($output) `)` `->` type($result)",
):
    input: Operand[TensorType] = operand(where=of_rank(4))
    output: Operand[TensorType] = operand(where=of_rank(4))
    fmr: Attr[str] = attr(codec=SIZES)
    """The size of an output tile and of the filter."""
    result: Result[TensorType] = result(where=of_rank(4))

    def output_shape(self, tile: int, kernel: int) -> Shape:
        """The shape of the output. A height or width of 1 is not transformed."""
        raise NotImplementedError

    def verify_signature(self) -> None:
        check_same_element(self, self.input.type, self.output.type)
        check_type(self, "the result", self.result.type, self.output.type)
        tile, kernel = map(int, self.fmr.split("_")[1:])
        wanted = self.output.type.replace(shape=self.output_shape(tile, kernel))
        if not compatible_shapes(wanted, self.output.type):
            raise self.error(f"expects the output to be {wanted}")


class WinogradFilterTransformOp(_Transform, name="linalg.winograd_filter_transform"):
    """Transforms a filter."""

    def output_shape(self, tile: int, kernel: int) -> Shape:
        filters, height, width, channels = self.input.type.shape
        fits = {height, width} in ({kernel}, {kernel, 1})
        self.require(fits, "needs a filter of the size that fmr gives, or of 1 in one dimension")
        return *(1 if n == 1 else tile + kernel - 1 for n in (height, width)), channels, filters


class WinogradInputTransformOp(_Transform, name="linalg.winograd_input_transform"):
    """Cuts an image into tiles and transforms each."""

    output: Operand[TensorType] = operand(where=of_rank(6))
    result: Result[TensorType] = result(where=of_rank(6))

    def output_shape(self, tile: int, kernel: int) -> Shape:
        batch, *image, channels = self.input.type.shape
        sizes: list[Size] = []
        tiles: list[Size] = []
        for size, given in zip(image, self.output.type.shape, strict=False):
            is_kept = size is not None and given == 1
            sizes.append(1 if is_kept else tile + kernel - 1)
            tiles.append(size if size is None or is_kept else (size - kernel + 1) // tile)
        return *sizes, *tiles, batch, channels


class WinogradOutputTransformOp(_Transform, name="linalg.winograd_output_transform"):
    """Transforms tiles back and puts them together."""

    input: Operand[TensorType] = operand(where=of_rank(6))

    def output_shape(self, tile: int, kernel: int) -> Shape:
        *layout, batch, filters = self.input.type.shape
        image: list[Size] = []
        for size, tiles in zip(layout[:2], layout[2:], strict=True):
            is_known = size is not None and tiles is not None
            self.require(not is_known or size in (1, tile + kernel - 1), "has tiles of wrong size")
            image.append((1 if size == 1 else tile) * (tiles or 0) if is_known else None)
        return batch, *image, filters
