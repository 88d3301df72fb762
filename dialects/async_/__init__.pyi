from dialects.async_.bufferize import (
    AsyncBufferize as AsyncBufferize,
)
from dialects.async_.ops import (
    ASYNC as ASYNC,
    AddToGroupOp as AddToGroupOp,
    AwaitAllOp as AwaitAllOp,
    AwaitOp as AwaitOp,
    CallOp as CallOp,
    CreateGroupOp as CreateGroupOp,
    ExecuteOp as ExecuteOp,
    FuncOp as FuncOp,
    ReturnOp as ReturnOp,
    YieldOp as YieldOp,
)
from dialects.async_.runtime import (
    CoroBeginOp as CoroBeginOp,
    CoroEndOp as CoroEndOp,
    CoroFreeOp as CoroFreeOp,
    CoroIdOp as CoroIdOp,
    CoroSaveOp as CoroSaveOp,
    CoroSuspendOp as CoroSuspendOp,
    RuntimeAddRefOp as RuntimeAddRefOp,
    RuntimeAddToGroupOp as RuntimeAddToGroupOp,
    RuntimeAwaitAndResumeOp as RuntimeAwaitAndResumeOp,
    RuntimeAwaitOp as RuntimeAwaitOp,
    RuntimeCreateGroupOp as RuntimeCreateGroupOp,
    RuntimeCreateOp as RuntimeCreateOp,
    RuntimeDropRefOp as RuntimeDropRefOp,
    RuntimeIsErrorOp as RuntimeIsErrorOp,
    RuntimeLoadOp as RuntimeLoadOp,
    RuntimeNumWorkerThreadsOp as RuntimeNumWorkerThreadsOp,
    RuntimeResumeOp as RuntimeResumeOp,
    RuntimeSetAvailableOp as RuntimeSetAvailableOp,
    RuntimeSetErrorOp as RuntimeSetErrorOp,
    RuntimeStoreOp as RuntimeStoreOp,
)
from dialects.async_.structural import (
    populate_async_structural_patterns as populate_async_structural_patterns,
)
from dialects.async_.types import (
    CoroHandleType as CoroHandleType,
    CoroIdType as CoroIdType,
    CoroStateType as CoroStateType,
    GroupType as GroupType,
    TokenType as TokenType,
    ValueType as ValueType,
)
