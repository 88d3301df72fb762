"""The built-in dialects and passes. They register as any plugin does, and load when first named."""

from conversion.registry import Lazy, Plugin

_DIALECTS = (
    "affine arith bufferization cf complex func index linalg math memref scf shape tensor ub vector"
)

_PASSES = """
    bufferize                              bufferization.default:Bufferize
    one-shot-bufferize                     bufferization.one_shot:OneShotBufferize
    linalg-comprehensive-module-bufferize  bufferization.comprehensive:ComprehensiveModuleBufferize
    affine-bufferize                       affine.bufferize:AffineBufferize
    arith-bufferize                        arith.bufferize:ArithBufferize
    bufferization-bufferize                bufferization.bufferize:BufferizationBufferize
    func-bufferize                         func.bufferize:FuncBufferize
    linalg-bufferize                       linalg.bufferize:LinalgBufferize
    scf-bufferize                          scf.bufferize:ScfBufferize
    shape-bufferize                        shape.bufferize:ShapeBufferize
    std-bufferize                          std.bufferize:StdBufferize
    tensor-bufferize                       tensor.bufferize:TensorBufferize
    tensor-constant-bufferize              arith.bufferize:TensorConstantBufferize
    vector-bufferize                       vector.bufferize:VectorBufferize
    finalizing-bufferize                   bufferization.passes:FinalizingBufferize
    eliminate-empty-tensors                tensor.empty_elimination:EliminateEmptyTensors
    empty-tensor-to-alloc-tensor           tensor.empty_elimination:EmptyTensorToAllocTensor
    convert-index-to-integer               index.to_integer:ConvertIndexToInteger
    convert-complex-to-pairs               complex.to_pairs:ConvertComplexToPairs
    buffer-deallocation-pipeline           bufferization.memory.passes:BufferDeallocationPipeline
    buffer-deallocation                    bufferization.memory.passes:BufferDeallocation
    pack-buffers                           bufferization.memory.passes:PackBuffers
    buffer-hoisting                        bufferization.memory.passes:BufferHoisting
    buffer-loop-hoisting                   bufferization.memory.passes:BufferLoopHoisting
    promote-buffers-to-stack               bufferization.memory.passes:PromoteBuffersToStack
    optimize-allocation-liveness           bufferization.memory.passes:OptimizeAllocationLiveness
    buffer-results-to-out-params           bufferization.memory.passes:BufferResultsToOutParams
    drop-equivalent-buffer-results         bufferization.memory.passes:DropEquivalentBufferResults
    convert-bufferization-to-memref        bufferization.memory.passes:ConvertBufferizationToMemRef
    expand-realloc                         bufferization.memory.passes:ExpandRealloc
    explain-copies                         bufferization.reports.passes:ExplainCopies
    memory-report                          bufferization.reports.passes:MemoryReport
"""

_CLEANUPS = {
    "canonicalize": "Canonicalize",
    "cse": "CSE",
    "reconcile-unrealized-casts": "ReconcileUnrealizedCasts",
}

PLUGIN = Plugin(
    dialects=[Lazy(name, f"dialects.{name}.ops:{name.upper()}") for name in _DIALECTS.split()],
    passes=[
        *(Lazy(n, f"dialects.{path}") for n, path in map(str.split, _PASSES.strip().splitlines())),
        *(Lazy(name, f"conversion.passes.cleanup:{cls}") for name, cls in _CLEANUPS.items()),
    ],
    spellings="dialects.releases:SPELLINGS",
)
