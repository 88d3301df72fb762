/* Stands between a compiled program and the allocator, by the linker's --wrap, and counts. */
#include <malloc.h>
#include <stdlib.h>

long allocations, held_bytes, peak_bytes;

void *__real_malloc(size_t size);
void __real_free(void *block);

static void *counted(void *block) {
  allocations += 1;
  held_bytes += malloc_usable_size(block);
  if (held_bytes > peak_bytes) peak_bytes = held_bytes;
  return block;
}

void *__wrap_malloc(size_t size) { return counted(__real_malloc(size)); }

/* LLVM turns an allocation that is then filled with zeros into this. */
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size) { return counted(__real_calloc(count, size)); }

void __wrap_free(void *block) {
  held_bytes -= malloc_usable_size(block);
  __real_free(block);
}

/* The heap stays warm, as in a server. Page faults would favour whoever allocates less. */
__attribute__((constructor)) static void keep_freed_pages(void) {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 512 << 20);
}
