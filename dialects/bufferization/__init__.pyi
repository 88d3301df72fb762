from dialects.bufferization.attributes import (
    BUFFER_LAYOUT as BUFFER_LAYOUT,
    IREE_OUTPUT as IREE_OUTPUT,
    RESULT as RESULT,
    WRITABLE as WRITABLE,
    donations_of as donations_of,
    marked_writable as marked_writable,
)
from dialects.bufferization.bufferize import (
    BufferizationBufferize as BufferizationBufferize,
    populate_bufferization_bufferize_patterns as populate_bufferization_bufferize_patterns,
    populate_materialization_patterns as populate_materialization_patterns,
)
from dialects.bufferization.deallocation.driver import deallocate as deallocate
from dialects.bufferization.deallocation.lowering import expand_realloc as expand_realloc
from dialects.bufferization.deallocation.passes import (
    BufferDeallocation as BufferDeallocation,
    BufferDeallocationPipeline as BufferDeallocationPipeline,
    BufferDeallocationSimplification as BufferDeallocationSimplification,
    BufferizationLowerDeallocations as BufferizationLowerDeallocations,
    ConvertBufferizationToMemRef as ConvertBufferizationToMemRef,
    ExpandRealloc as ExpandRealloc,
    OwnershipBasedBufferDeallocation as OwnershipBasedBufferDeallocation,
)
from dialects.bufferization.interface.adaptor import BufferAdaptor as BufferAdaptor
from dialects.bufferization.interface.builder.buffers import (
    BufferBuilder as BufferBuilder,
    as_buffer as as_buffer,
    is_same_view as is_same_view,
    is_window_of as is_window_of,
    returned_arguments as returned_arguments,
    without_casts as without_casts,
)
from dialects.bufferization.interface.control_flow import (
    BufferizeChoice as BufferizeChoice,
    BufferizeLoop as BufferizeLoop,
    bufferize_branch as bufferize_branch,
    buffers_to_pass as buffers_to_pass,
    commit_all as commit_all,
    common_type as common_type,
    convert_buffer as convert_buffer,
    legalize_body as legalize_body,
)
from dialects.bufferization.interface.converter import (
    BufferizeTypeConverter as BufferizeTypeConverter,
)
from dialects.bufferization.interface.copies import (
    UNANALYZED as UNANALYZED,
    WRONG_LAYOUT as WRONG_LAYOUT,
    Cause as Cause,
)
from dialects.bufferization.interface.custom_buffers import AllocatableBuffer as AllocatableBuffer
from dialects.bufferization.interface.effects import (
    Alias as Alias,
    Commit as Commit,
    DeclaredEffects as DeclaredEffects,
    Recipe as Recipe,
    TensorEffects as TensorEffects,
    WriteEffect as WriteEffect,
    before_analysis as before_analysis,
    declared_effects as declared_effects,
    is_tensor as is_tensor,
    tensor_effects as tensor_effects,
)
from dialects.bufferization.interface.elementwise import (
    bufferize_elementwise as bufferize_elementwise,
)
from dialects.bufferization.interface.motion import ops_to_hoist as ops_to_hoist
from dialects.bufferization.interface.options import (
    BufferizationOptions as BufferizationOptions,
    PostAnalysisStep as PostAnalysisStep,
    current_options as current_options,
    use_options as use_options,
)
from dialects.bufferization.interface.passes import BufferizePass as BufferizePass
from dialects.bufferization.interface.plan import (
    BufferPlan as BufferPlan,
    Decision as Decision,
    Placement as Placement,
)
from dialects.bufferization.interface.signatures import (
    attributes_of as attributes_of,
    drop_returned_arguments as drop_returned_arguments,
)
from dialects.bufferization.interface.tensors import is_opaque as is_opaque
from dialects.bufferization.ops import (
    BUFFERIZATION as BUFFERIZATION,
    AllocTensorOp as AllocTensorOp,
    CloneOp as CloneOp,
    DeallocOp as DeallocOp,
    DeallocTensorOp as DeallocTensorOp,
    MaterializeInDestinationOp as MaterializeInDestinationOp,
    ToBufferOp as ToBufferOp,
    ToTensorOp as ToTensorOp,
    WaitForBufferizationOp as WaitForBufferizationOp,
)
from dialects.bufferization.optimize.passes import (
    BufferHoisting as BufferHoisting,
    BufferLoopHoisting as BufferLoopHoisting,
    BufferResultsToOutParams as BufferResultsToOutParams,
    DropEquivalentBufferResults as DropEquivalentBufferResults,
    OptimizeAllocationLiveness as OptimizeAllocationLiveness,
    PackBuffers as PackBuffers,
    PromoteBuffersToStack as PromoteBuffersToStack,
)
from dialects.bufferization.pipelines.comprehensive import (
    ComprehensiveModuleBufferize as ComprehensiveModuleBufferize,
)
from dialects.bufferization.pipelines.default import Bufferize as Bufferize
from dialects.bufferization.pipelines.finalizing import FinalizingBufferize as FinalizingBufferize
from dialects.bufferization.pipelines.one_shot import OneShotBufferize as OneShotBufferize
from dialects.bufferization.pipelines.run import (
    bufferize_all as bufferize_all,
    plan_bufferization as plan_bufferization,
    registered_passes as registered_passes,
)
from dialects.bufferization.reports.explanations import (
    Copy as Copy,
    explain_copies as explain_copies,
)
from dialects.bufferization.reports.lifetimes import (
    Lifetime as Lifetime,
    MemoryMap as MemoryMap,
    memory_maps as memory_maps,
)
from dialects.bufferization.reports.page import memory_report as memory_report
from dialects.bufferization.reports.passes import (
    ExplainCopies as ExplainCopies,
    MemoryReport as MemoryReport,
)
from dialects.bufferization.reports.sizes import Size as Size
from dialects.bufferization.to_memref import (
    populate_bufferization_to_memref_patterns as populate_bufferization_to_memref_patterns,
)
from dialects.memref.indices import window_key as window_key
