from dialects.linalg.bufferize import (
    LinalgBufferize as LinalgBufferize,
    populate_linalg_bufferize_patterns as populate_linalg_bufferize_patterns,
)
from dialects.linalg.from_elementwise import (
    ConvertElementwiseToLinalg as ConvertElementwiseToLinalg,
    populate_elementwise_to_linalg_patterns as populate_elementwise_to_linalg_patterns,
)
from dialects.linalg.named_ops import (
    NAMED_OPS as NAMED_OPS,
    ContractOp as ContractOp,
    ConvolutionOp as ConvolutionOp,
    CopyOp as CopyOp,
    ElementwiseOp as ElementwiseOp,
    FillOp as FillOp,
    FillRng2DOp as FillRng2DOp,
    NamedOp as NamedOp,
    PoolingOp as PoolingOp,
)
from dialects.linalg.ops import (
    LINALG as LINALG,
    BroadcastOp as BroadcastOp,
    GenericOp as GenericOp,
    IndexOp as IndexOp,
    MapOp as MapOp,
    ReduceOp as ReduceOp,
    SoftmaxOp as SoftmaxOp,
    TransposeOp as TransposeOp,
)
from dialects.linalg.relayout import PackOp as PackOp, UnPackOp as UnPackOp
from dialects.linalg.structured import StructuredOp as StructuredOp, YieldOp as YieldOp
from dialects.linalg.tiled_loop import TiledLoopOp as TiledLoopOp
from dialects.linalg.to_loops import (
    ConvertLinalgToLoops as ConvertLinalgToLoops,
    configure_linalg_to_loops_legality as configure_linalg_to_loops_legality,
    populate_linalg_to_loops_patterns as populate_linalg_to_loops_patterns,
)
from dialects.linalg.winograd import (
    WinogradFilterTransformOp as WinogradFilterTransformOp,
    WinogradInputTransformOp as WinogradInputTransformOp,
    WinogradOutputTransformOp as WinogradOutputTransformOp,
)
