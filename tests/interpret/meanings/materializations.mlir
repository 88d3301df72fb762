// The notation is explained in ../tables.py. Where mlir-opt folds a to_tensor away, it differs.

!t = tensor<4x!e>
!m = memref<4x!e>
!half = tensor<2x!e>

func.func @snapshot_of_a_written_buffer() attributes {not_lowered} {
  %m = memref.alloca() : !m
  memref.store %e.1, %m[%c0] : !m
  %t = bufferization.to_tensor %m : !m to !t
  memref.store %e.2, %m[%c1] : !m
  tensor.cast %t : !t to tensor<?x!e>  // => [1, ?, ?, ?]
  return
}

func.func private @same(%t: !t) -> !t {
  return %t : !t
}

func.func @each_use_sees_a_buffer_that_was_unwritten() attributes {not_lowered} {
  %m = memref.alloc() : !m
  %t = bufferization.to_tensor %m : !m to !t
  %tail = memref.subview %m[2] [2] [1] : !m to memref<2x!e, strided<[1], offset: 2>>
  %u = bufferization.to_tensor %tail : memref<2x!e, strided<[1], offset: 2>> to !half
  memref.copy %m.4, %m : !m to !m
  tensor.extract %t[%c3] : !t  // => 4
  %passed = call @same(%t) : (!t) -> !t
  %slice = tensor.extract_slice %t[2] [2] [1] : !t to !half
  memref.store %e.9, %m[%c3] : !m
  tensor.extract %t[%c3] : !t  // => 9
  tensor.extract %passed[%c3] : !t  // => 4
  linalg.add ins(%u, %slice : !half, !half) outs(%u : !half) -> !half  // => [6, 13]
  tensor.insert %e.7 into %t[%c0] : !t  // => [7, 2, 3, 9]
  memref.load %m[%c0] : !m  // => 1
  return
}

func.func @other_writes_leave_the_buffer_unspecified() attributes {not_lowered} {
  %t = bufferization.to_tensor %m.4 restrict writable : !m to !t
  %head = tensor.extract_slice %t[0] [2] [1] : !t to !half
  %filled = linalg.fill ins(%e.7 : !e) outs(%head : !half) -> !half  // => [7, 7]
  memref.cast %m.4 : !m to memref<?x!e>  // => [?, ?, 3, 4]
  bufferization.materialize_in_destination %filled in %head : (!half, !half) -> !half
  memref.cast %m.4 : !m to memref<?x!e>  // => [7, 7, 3, 4]
  %plain = bufferization.to_tensor %m.2 restrict : memref<2x!e> to !half
  bufferization.materialize_in_destination %filled in %plain : (!half, !half) -> !half  // => [7, 7]
  memref.cast %m.2 : memref<2x!e> to memref<?x!e>  // => [1, 2]
  return
}

func.func @through_casts_and_reshapes() {
  %t = bufferization.to_tensor %m.2x3 restrict writable : memref<2x3x!e> to tensor<2x3x!e>
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<2x3x!e> into tensor<6x!e>
  %pairs = tensor.expand_shape %flat [[0, 1]] output_shape [3, 2] : tensor<6x!e> into tensor<3x2x!e>
  %open = tensor.cast %pairs : tensor<3x2x!e> to tensor<?x2x!e>
  %middle = tensor.extract_slice %open[1, 0] [1, 2] [1, 1] : tensor<?x2x!e> to !half
  %once = bufferization.materialize_in_destination %t.2 in %middle : (!half, !half) -> !half
  %last = tensor.extract_slice %once[1] [1] [1] : !half to tensor<!e>
  %nine = tensor.from_elements %e.9 : tensor<!e>
  bufferization.materialize_in_destination %nine in %last : (tensor<!e>, tensor<!e>) -> tensor<!e>
  memref.cast %m.2x3 : memref<2x3x!e> to memref<?x3x!e>  // => [[1, 2, 1], [9, 5, 6]]
  %scalar = memref.alloca() : memref<!e>
  %s = bufferization.to_tensor %scalar restrict writable : memref<!e> to tensor<!e>
  bufferization.materialize_in_destination %nine in %s : (tensor<!e>, tensor<!e>) -> tensor<!e>
  memref.load %scalar[] : memref<!e>  // => 9
  return
}

func.func @carried_by_a_loop() {
  %t = bufferization.to_tensor %m.4 restrict writable : !m to !t
  scf.for %i = %c0 to %c2 step %c1 iter_args(%all = %t) -> !t {
    %new = arith.muli %all, %all : !t
    %landed = bufferization.materialize_in_destination %new in %all : (!t, !t) -> !t
    scf.yield %landed : !t
  }
  memref.cast %m.4 : !m to memref<?x!e>  // => [1, 16, 81, 256]
  return
}

// A tile that is put back where it has landed is no further write.
func.func @tiles() {
  %t = bufferization.to_tensor %m.4 restrict writable : !m to !t
  scf.for %i = %c0 to %c4 step %c2 iter_args(%all = %t) -> !t {
    %place = tensor.extract_slice %all[%i] [2] [1] : !t to !half
    %tile = bufferization.materialize_in_destination %t.2 in %place : (!half, !half) -> !half
    %next = tensor.insert_slice %tile into %all[%i] [2] [1] : !half into !t
    scf.yield %next : !t
  }
  memref.cast %m.4 : !m to memref<?x!e>  // => [1, 2, 1, 2]
  return
}

func.func @parallel_tiles() {
  %t = bufferization.to_tensor %m.4 restrict writable : !m to !t
  %r = scf.forall (%i) in (2) shared_outs(%all = %t) -> !t {
    %place = tensor.extract_slice %all[%i] [2] [2] : !t to !half
    %tile = bufferization.materialize_in_destination %t.2 in %place : (!half, !half) -> !half
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %all[%i] [2] [2] : !half into !t
    }
  }
  memref.cast %m.4 : !m to memref<?x!e>  // => [1, 1, 2, 2]
  bufferization.materialize_in_destination %t.4 in %r : (!t, !t) -> !t
  memref.cast %m.4 : !m to memref<?x!e>  // => [1, 2, 3, 4]
  return
}
