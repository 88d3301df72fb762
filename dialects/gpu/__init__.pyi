from dialects.gpu.attributes import (
    TOKEN as TOKEN,
    AddressSpaceAttr as AddressSpaceAttr,
    BlockMappingAttr as BlockMappingAttr,
    LaneMappingAttr as LaneMappingAttr,
    MappingMaskAttr as MappingMaskAttr,
    MemorySpaceMappingAttr as MemorySpaceMappingAttr,
    ThreadMappingAttr as ThreadMappingAttr,
    TokenType as TokenType,
    WarpgroupMappingAttr as WarpgroupMappingAttr,
    WarpMappingAttr as WarpMappingAttr,
)
from dialects.gpu.bufferize import (
    GpuBufferize as GpuBufferize,
)
from dialects.gpu.collectives import (
    AllReduceOp as AllReduceOp,
    BarrierOp as BarrierOp,
    RotateOp as RotateOp,
    ShuffleOp as ShuffleOp,
    SubgroupBroadcastOp as SubgroupBroadcastOp,
    SubgroupReduceOp as SubgroupReduceOp,
    WarpExecuteOnLane0Op as WarpExecuteOnLane0Op,
    YieldOp as YieldOp,
)
from dialects.gpu.host import (
    AllocOp as AllocOp,
    DeallocOp as DeallocOp,
    HostRegisterOp as HostRegisterOp,
    HostUnregisterOp as HostUnregisterOp,
    MemcpyOp as MemcpyOp,
    MemsetOp as MemsetOp,
    SetDefaultDeviceOp as SetDefaultDeviceOp,
    WaitOp as WaitOp,
)
from dialects.gpu.launches import (
    LaunchFuncOp as LaunchFuncOp,
    LaunchOp as LaunchOp,
    TerminatorOp as TerminatorOp,
)
from dialects.gpu.modules import (
    BinaryOp as BinaryOp,
    FuncOp as FuncOp,
    ModuleOp as ModuleOp,
    ReturnOp as ReturnOp,
)
from dialects.gpu.ops import (
    GPU as GPU,
)
from dialects.gpu.threads import (
    BlockDimOp as BlockDimOp,
    BlockIdOp as BlockIdOp,
    ClusterBlockIdOp as ClusterBlockIdOp,
    ClusterDimBlocksOp as ClusterDimBlocksOp,
    ClusterDimOp as ClusterDimOp,
    ClusterIdOp as ClusterIdOp,
    DynamicSharedMemoryOp as DynamicSharedMemoryOp,
    GlobalIdOp as GlobalIdOp,
    GridDimOp as GridDimOp,
    LaneIdOp as LaneIdOp,
    NumSubgroupsOp as NumSubgroupsOp,
    PrintfOp as PrintfOp,
    SubgroupIdOp as SubgroupIdOp,
    SubgroupSizeOp as SubgroupSizeOp,
    ThreadIdOp as ThreadIdOp,
)
