; What compiled code needs beside the C library and the callbacks of runtime.py.

declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32) noreturn
declare ptr @jit.record_trap(i64)

; Calls a function, and comes back here if that traps.
define void @jit.guard(ptr %landing, ptr %function, ptr %words) {
  %status = call i32 @_setjmp(ptr %landing) returns_twice
  %has_trapped = icmp ne i32 %status, 0
  br i1 %has_trapped, label %done, label %run
run:
  call void %function(ptr %words)
  br label %done
done:
  ret void
}

; The callback has returned before the jump, so that this skips no frame of Python's.
define void @jit.trap(i64 %number) noreturn {
  %landing = call ptr @jit.record_trap(i64 %number)
  call void @_longjmp(ptr %landing, i32 1)
  unreachable
}

; The optimizer sees only the declaration; see carried.py.
define ptr @jit.opaque(ptr %pointer) {
  ret ptr %pointer
}

; LLVM calls the next two to round to bf16, and the libgcc of GCC 12 lacks them.
define bfloat @__truncsfbf2(float %x) {
  %bits = bitcast float %x to i32
  %high = lshr i32 %bits, 16
  %is_odd = and i32 %high, 1
  %half = add i32 %is_odd, 32767
  %sum = add i32 %bits, %half
  %rounded = lshr i32 %sum, 16
  %quiet = or i32 %high, 64
  %is_nan = fcmp uno float %x, %x
  %wide = select i1 %is_nan, i32 %quiet, i32 %rounded
  %narrow = trunc i32 %wide to i16
  %result = bitcast i16 %narrow to bfloat
  ret bfloat %result
}

; Rounds to an odd float first, after which rounding again does no harm.
define bfloat @__truncdfbf2(double %x) {
  %nearest = fptrunc double %x to float
  %back = fpext float %nearest to double
  %size = call double @llvm.fabs.f64(double %x)
  %nearest_size = call double @llvm.fabs.f64(double %back)
  %is_beyond = fcmp ogt double %nearest_size, %size
  %is_inexact = fcmp one double %back, %x
  %step = sext i1 %is_beyond to i32
  %sticky = zext i1 %is_inexact to i32
  %bits = bitcast float %nearest to i32
  %toward_zero = add i32 %bits, %step
  %odd_bits = or i32 %toward_zero, %sticky
  %odd = bitcast i32 %odd_bits to float
  %result = call bfloat @__truncsfbf2(float %odd)
  ret bfloat %result
}

declare double @llvm.fabs.f64(double)
