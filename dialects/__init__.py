"""The built-in dialects and passes. They register as any plugin does, and load when first named."""

from conversion import Lazy, Plugin

_DIALECTS = """
    affine arith async_ bufferization cf complex func gpu index linalg llvm math memref ml_program
    scf shape tensor ub vector
"""

_PASSES = """
Bufferizing everything
    bufferize                              bufferization:Bufferize
    one-shot-bufferize                     bufferization:OneShotBufferize
    linalg-comprehensive-module-bufferize  bufferization:ComprehensiveModuleBufferize

Bufferizing one dialect at a time
    affine-bufferize                       affine:AffineBufferize
    arith-bufferize                        arith:ArithBufferize
    async-bufferize                        async_:AsyncBufferize
    bufferization-bufferize                bufferization:BufferizationBufferize
    func-bufferize                         func:FuncBufferize
    gpu-bufferize                          gpu:GpuBufferize
    linalg-bufferize                       linalg:LinalgBufferize
    ml-program-bufferize                   ml_program:MLProgramBufferize
    scf-bufferize                          scf:ScfBufferize
    shape-bufferize                        shape:ShapeBufferize
    std-bufferize                          std:StdBufferize
    tensor-bufferize                       tensor:TensorBufferize
    tensor-constant-bufferize              arith:TensorConstantBufferize
    vector-bufferize                       vector:VectorBufferize
    finalizing-bufferize                   bufferization:FinalizingBufferize

Before bufferizing
    eliminate-empty-tensors                tensor:EliminateEmptyTensors
    empty-tensor-to-alloc-tensor           tensor:EmptyTensorToAllocTensor
    fold-constant-relayouts                linalg:FoldConstantRelayouts

Freeing buffers
    buffer-deallocation-pipeline           bufferization:BufferDeallocationPipeline
    buffer-deallocation                    bufferization:BufferDeallocation
    ownership-based-buffer-deallocation    bufferization:OwnershipBasedBufferDeallocation
    buffer-deallocation-simplification     bufferization:BufferDeallocationSimplification
    bufferization-lower-deallocations      bufferization:BufferizationLowerDeallocations

Optimizing buffers
    pack-buffers                           bufferization:PackBuffers
    buffer-hoisting                        bufferization:BufferHoisting
    buffer-loop-hoisting                   bufferization:BufferLoopHoisting
    promote-buffers-to-stack               bufferization:PromoteBuffersToStack
    optimize-allocation-liveness           bufferization:OptimizeAllocationLiveness
    buffer-results-to-out-params           bufferization:BufferResultsToOutParams
    drop-equivalent-buffer-results         bufferization:DropEquivalentBufferResults

Reports
    explain-copies                         bufferization:ExplainCopies
    memory-report                          bufferization:MemoryReport

Lowering
    convert-index-to-integer               index:ConvertIndexToInteger
    convert-complex-to-pairs               complex:ConvertComplexToPairs
    convert-bufferization-to-memref        bufferization:ConvertBufferizationToMemRef
    expand-realloc                         bufferization:ExpandRealloc
    convert-elementwise-to-linalg          linalg:ConvertElementwiseToLinalg
    convert-tensor-to-linalg               tensor:ConvertTensorToLinalg
    convert-linalg-to-loops                linalg:ConvertLinalgToLoops
    lower-affine                           affine:LowerAffine
    lower-vector                           vector:LowerVector
    lower-vector-mask                      vector:LowerVectorMask
    lower-vector-multi-reduction           vector:LowerVectorMultiReduction
    convert-vector-to-scf                  vector:ConvertVectorToScf
    expand-strided-metadata                memref:ExpandStridedMetadata
    expand-memref-copy                     memref:ExpandMemRefCopy
    arith-expand                           arith:ArithExpand
    scf-forall-to-for                      scf:ScfForallToFor
    convert-scf-to-cf                      scf:ConvertScfToCf
    convert-arith-to-llvm                  arith:ConvertArithToLLVM
    convert-cf-to-llvm                     cf:ConvertControlFlowToLLVM
    convert-complex-to-llvm                complex:ConvertComplexToLLVM
    convert-func-to-llvm                   func:ConvertFuncToLLVM
    convert-index-to-llvm                  index:ConvertIndexToLLVM
    convert-math-to-llvm                   math:ConvertMathToLLVM
    finalize-memref-to-llvm                memref:FinalizeMemRefToLLVM
    convert-ub-to-llvm                     ub:ConvertUBToLLVM
    convert-vector-to-llvm                 vector:ConvertVectorToLLVM
    llvm-request-c-wrappers                llvm:LLVMRequestCWrappers
    lower-to-llvm                          llvm:LowerToLLVM
"""
"""Under each heading of `--help`, the name and the path of each pass."""

_CLEANUPS = {
    "canonicalize": "cleanup:Canonicalize",
    "cse": "cleanup:CSE",
    "inline": "inliner:Inline",
    "reconcile-unrealized-casts": "cleanup:ReconcileUnrealizedCasts",
    "symbol-dce": "symbol_dce:SymbolDCE",
}

PLUGIN = Plugin(
    dialects=[
        Lazy(name, f"dialects.{package}.ops:{name.upper()}")
        for package in _DIALECTS.split()
        for name in [package.removesuffix("_")]  # `async` is a keyword
    ],
    passes=[
        *(
            Lazy(name, f"dialects.{path}", topic)
            for topic, *rows in map(str.splitlines, _PASSES.strip().split("\n\n"))
            for name, path in map(str.split, rows)
        ),
        *(Lazy(n, f"conversion.passes.{path}", "Cleaning up") for n, path in _CLEANUPS.items()),
    ],
    spellings="dialects.releases:SPELLINGS",
)
