"""The ops between tensors and buffers, the bufferizer's interface, and the passes on memory."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports

# fmt: off
__all__ = [
    # Ops
    "BUFFERIZATION", "ToTensorOp", "ToBufferOp", "AllocTensorOp", "DeallocTensorOp",
    "MaterializeInDestinationOp", "CloneOp", "DeallocOp", "WaitForBufferizationOp",
    # Making an op bufferizable
    "BufferizeTypeConverter", "BufferAdaptor", "BufferBuilder", "BufferizePass", "TensorEffects",
    "tensor_effects", "before_analysis", "Recipe", "Cause", "BufferizeChoice", "BufferizeLoop",
    "populate_bufferization_bufferize_patterns", "populate_materialization_patterns",
    # Bufferizing
    "bufferize_all", "BufferizationOptions", "PostAnalysisStep", "BufferPlan", "deallocate",
    "Bufferize", "OneShotBufferize", "ComprehensiveModuleBufferize", "BufferizationBufferize",
    "FinalizingBufferize",
    # Memory
    "BufferDeallocationPipeline", "BufferDeallocation", "PackBuffers", "BufferHoisting",
    "BufferLoopHoisting", "PromoteBuffersToStack", "OptimizeAllocationLiveness",
    "BufferResultsToOutParams", "DropEquivalentBufferResults", "ConvertBufferizationToMemRef",
    "ExpandRealloc",
    # Reports
    "ExplainCopies", "explain_copies", "Copy", "Size", "MemoryReport", "memory_report",
    "memory_maps", "MemoryMap", "Lifetime",
]
# fmt: on

if TYPE_CHECKING:
    from dialects.bufferization.bufferize import (
        BufferizationBufferize,
        populate_bufferization_bufferize_patterns,
        populate_materialization_patterns,
    )
    from dialects.bufferization.buffers import BufferBuilder
    from dialects.bufferization.comprehensive import ComprehensiveModuleBufferize
    from dialects.bufferization.control_flow import BufferizeChoice, BufferizeLoop
    from dialects.bufferization.converter import BufferAdaptor, BufferizeTypeConverter
    from dialects.bufferization.copies import Cause
    from dialects.bufferization.default import Bufferize
    from dialects.bufferization.effects import (
        Recipe,
        TensorEffects,
        before_analysis,
        tensor_effects,
    )
    from dialects.bufferization.memory.passes import *
    from dialects.bufferization.one_shot import OneShotBufferize, bufferize_all
    from dialects.bufferization.ops import *
    from dialects.bufferization.options import BufferizationOptions, PostAnalysisStep
    from dialects.bufferization.passes import BufferizePass, FinalizingBufferize
    from dialects.bufferization.plan import BufferPlan
    from dialects.bufferization.reports.explanations import Copy, explain_copies
    from dialects.bufferization.reports.lifetimes import Lifetime, MemoryMap, memory_maps
    from dialects.bufferization.reports.page import memory_report
    from dialects.bufferization.reports.passes import ExplainCopies, MemoryReport
    from dialects.bufferization.reports.sizes import Size
else:
    __getattr__ = lazy_exports(
        __name__,
        *(".ops", ".options", ".effects", ".converter", ".passes", ".bufferize", ".control_flow"),
        *(".one_shot", ".default", ".memory.passes", ".comprehensive"),
        *(".reports.explanations", ".reports.lifetimes", ".reports.passes"),
    )
