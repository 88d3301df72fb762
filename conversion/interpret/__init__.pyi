from conversion.interpret.buffers import Buffer as Buffer, row_major_strides as row_major_strides
from conversion.interpret.calls import call as call
from conversion.interpret.constants import attribute_data as attribute_data
from conversion.interpret.coroutines import Coroutine as Coroutine
from conversion.interpret.data import (
    Data as Data,
    ElementKey as ElementKey,
    Sizes as Sizes,
    check_in_bounds as check_in_bounds,
    check_same_count as check_same_count,
    check_same_shape as check_same_shape,
    check_sizes as check_sizes,
    check_window as check_window,
)
from conversion.interpret.elementwise import (
    ElementwiseFunction as ElementwiseFunction,
    apply_elementwise as apply_elementwise,
    elementwise_meanings as elementwise_meanings,
    poison_where as poison_where,
)
from conversion.interpret.faults import (
    CannotRun as CannotRun,
    Fault as Fault,
    FaultKind as FaultKind,
    RunError as RunError,
)
from conversion.interpret.heap import Allocation as Allocation, Heap as Heap, Storage as Storage
from conversion.interpret.interpreter import Interpreter as Interpreter
from conversion.interpret.meanings import (
    meaning as meaning,
    meaning_of as meaning_of,
    same_meaning as same_meaning,
)
from conversion.interpret.numbers import (
    Array as Array,
    ElementReader as ElementReader,
    NumberType as NumberType,
    as_double as as_double,
    as_signed as as_signed,
    as_stored as as_stored,
    as_unsigned as as_unsigned,
    cast_elements as cast_elements,
    dtype_of as dtype_of,
    holds_numbers as holds_numbers,
    lanes_of as lanes_of,
    make_complex as make_complex,
    scalar_type as scalar_type,
)
from conversion.interpret.printing import (
    PUNCTUATION_TEXT as PUNCTUATION_TEXT,
    number_text as number_text,
    vector_text as vector_text,
)
from conversion.interpret.races import Access as Access, PendingAccess as PendingAccess
from conversion.interpret.rounding import fused_multiply_add as fused_multiply_add
from conversion.interpret.tasks import Task as Task
from conversion.interpret.tensors import (
    DeferredTensor as DeferredTensor,
    Destination as Destination,
    check_not_freed as check_not_freed,
)
from conversion.interpret.type_meanings import (
    TypeMeaning as TypeMeaning,
    ValueMapping as ValueMapping,
    held_type as held_type,
    type_meaning as type_meaning,
    value_mapping as value_mapping,
)
