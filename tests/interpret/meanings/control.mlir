// The notation is explained in ../tables.py.

memref.global "private" constant @primes : memref<3xi32> = dense<[2, 3, 5]>

func.func private @printMemrefI32(memref<*xi32>)

func.func private @classify(%n: i8) -> i32 {
  cf.switch %n : i8, [default: ^other, -1: ^done(%i32.10 : i32), 2: ^done(%i32.20 : i32)]
^other:
  %is_small = arith.cmpi slt, %n, %i8.5 : i8
  cf.cond_br %is_small, ^done(%i32.30 : i32), ^large
^large:
  cf.assert %i1.1, "holds"
  cf.br ^done(%i32.40 : i32)
^done(%class: i32):
  return %class : i32
}

func.func @calls_and_branches() {
  call @classify(%i8.255) : (i8) -> i32  // => 10
  call @classify(%i8.2) : (i8) -> i32  // => 20
  call @classify(%i8.3) : (i8) -> i32  // => 30
  %f = constant @classify : (i8) -> i32
  call_indirect %f(%i8.9) : (i8) -> i32  // => 40
  return
}

func.func @printing() {
  vector.print %f32.0.25 : f32  // => 0.25
  vector.print str "words"  // => words
  %primes = memref.get_global @primes : memref<3xi32>  // => [2, 3, 5]
  %unranked = memref.cast %primes : memref<3xi32> to memref<*xi32>
  call @printMemrefI32(%unranked) : (memref<*xi32>) -> ()  // => Unranked Memref base@ = * rank = 1 offset = 0 sizes = [3] strides = [1] data = [2, 3, 5]
  return
}

// The lowering of vector.print declares these itself.
func.func private @printI64(i64) attributes {not_lowered}
func.func private @printU64(i64) attributes {not_lowered}
func.func private @printF32(f32) attributes {not_lowered}
func.func private @printOpen() attributes {not_lowered}
func.func private @printClose() attributes {not_lowered}

func.func @runner_utilities() attributes {not_lowered} {
  call @printOpen() : () -> ()  // => (
  call @printI64(%i64.-1) : (i64) -> ()  // => -1
  call @printU64(%i64.-1) : (i64) -> ()  // => 18446744073709551615
  call @printF32(%f32.1.5) : (f32) -> ()  // => 1.5
  call @printClose() : () -> ()  // => )
  return
}

func.func @scf() {
  scf.if %i1.0 -> i32 { scf.yield %i32.1 : i32 } else { scf.yield %i32.2 : i32 }  // => 2
  scf.execute_region -> i32 { scf.yield %i32.1 : i32 }  // => 1
  scf.index_switch %c5 -> i32 case 2 { scf.yield %i32.1 : i32 } case 5 { scf.yield %i32.2 : i32 } default { scf.yield %i32.3 : i32 }  // => 2
  scf.index_switch %c0 -> i32 case 2 { scf.yield %i32.1 : i32 } default { scf.yield %i32.3 : i32 }  // => 3
  scf.for %i = %i8.-2 to %i8.5 step %i8.3 iter_args(%sum = %i8.0) -> i8 : i8 {  // => 3
    %next = arith.addi %sum, %i : i8
    scf.yield %next : i8
  }
  scf.for unsigned %i = %i8.126 to %i8.130 step %i8.1 iter_args(%last = %i8.0) -> i8 : i8 {  // => -127
    scf.yield %i : i8
  }
  scf.while (%n = %i32.1) : (i32) -> (i32, i32) {  // => 27; 81
    %triple = arith.muli %n, %i32.3 : i32
    %goes_on = arith.cmpi slt, %n, %i32.20 : i32
    scf.condition(%goes_on) %n, %triple : i32, i32
  } do {
  ^bb0(%old: i32, %new: i32):
    scf.yield %new : i32
  }
  scf.parallel (%i, %j) = (%c1, %c0) to (%c3, %c5) step (%c1, %c2) init (%c100) -> index {  // => 118
    %product = arith.muli %i, %j : index
    scf.reduce(%product : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }
  }
  scf.forall (%i) = (1) to (%c4) step (2) {
    memref.store %e.9, %m.4[%i] : memref<4x!e>
  }
  memref.cast %m.4 : memref<4x!e> to memref<?x!e>  // => [1, 9, 3, 9]
  return
}

func.func @affine() {
  affine.apply affine_map<(d)[s] -> (d floordiv 2 + s)>(%index.-7)[%c10]  // => 6
  affine.apply affine_map<(d)[s] -> (d ceildiv 2 + s)>(%index.-7)[%c10]  // => 7
  affine.apply affine_map<(d)[s] -> (d mod s)>(%index.-7)[%c10]  // => 3
  affine.min affine_map<(d) -> (d * 2, 9, d + 3)>(%c5)  // => 8
  affine.max affine_map<(d) -> (d * 2, 9, -d)>(%c5)  // => 10
  affine.linearize_index [%c5, %c2, %c1] by (3, %c4) : index  // => 69
  affine.linearize_index disjoint [%c1, %c2] by (2, 3) : index  // => 5
  affine.delinearize_index %c69 into (3, %c4) : index, index, index  // => 5; 2; 1
  affine.if affine_set<(d) : (d - 5 >= 0, d mod 2 == 0)>(%c5) -> i32 { affine.yield %i32.1 : i32 } else { affine.yield %i32.2 : i32 }  // => 2
  affine.if affine_set<(d) : (d - 4 >= 0, d mod 2 == 0)>(%c4) -> i32 { affine.yield %i32.1 : i32 } else { affine.yield %i32.2 : i32 }  // => 1
  affine.for %i = max affine_map<()[s] -> (1, s)>()[%c2] to min affine_map<() -> (20, 9)>() step 3 iter_args(%sum = %c0) -> index {  // => 15
    %next = arith.addi %sum, %i : index
    affine.yield %next : index
  }
  affine.parallel (%i, %j) = (1, max(0, 2)) to (3, min(9, 5)) step (1, 2) reduce ("addi", "muli", "andi", "minimumf") -> (i32, i32, i32, f32) {  // => -18; 360; -8; -6
    %sum = affine.apply affine_map<(i, j) -> (-i - j)>(%i, %j)
    %n = arith.index_cast %sum : index to i32
    %x = arith.sitofp %n : i32 to f32
    affine.yield %n, %n, %n, %x : i32, i32, i32, f32
  }
  return
}

// Each returns what the one before it left.
func.func @atomics() {
  %n = memref.alloca() : memref<i8>
  memref.store %i8.5, %n[] : memref<i8>
  memref.atomic_rmw addi %i8.2, %n[] : (i8, memref<i8>) -> i8  // => 5
  memref.atomic_rmw maxu %i8.-3, %n[] : (i8, memref<i8>) -> i8  // => 7
  memref.atomic_rmw maxs %i8.2, %n[] : (i8, memref<i8>) -> i8  // => -3
  memref.atomic_rmw mins %i8.-3, %n[] : (i8, memref<i8>) -> i8  // => 2
  memref.atomic_rmw minu %i8.12, %n[] : (i8, memref<i8>) -> i8  // => -3
  memref.atomic_rmw ori %i8.10, %n[] : (i8, memref<i8>) -> i8  // => 12
  memref.atomic_rmw andi %i8.7, %n[] : (i8, memref<i8>) -> i8  // => 14
  memref.atomic_rmw xori %i8.5, %n[] : (i8, memref<i8>) -> i8  // => 6
  memref.atomic_rmw assign %i8.7, %n[] : (i8, memref<i8>) -> i8  // => 3
  memref.generic_atomic_rmw %n[] : memref<i8> {  // => 7
  ^bb0(%old: i8):
    %square = arith.muli %old, %old : i8
    memref.atomic_yield %square : i8
  }
  memref.load %n[] : memref<i8>  // => 49
  %x = memref.alloca() : memref<f32>
  memref.store %f32.1.5, %x[] : memref<f32>
  memref.atomic_rmw addf %f32.2.0, %x[] : (f32, memref<f32>) -> f32  // => 1.5
  memref.atomic_rmw maxnumf %f32.nan, %x[] : (f32, memref<f32>) -> f32  // => 3.5
  memref.atomic_rmw minimumf %f32.2.0, %x[] : (f32, memref<f32>) -> f32  // => 3.5
  memref.load %x[] : memref<f32>  // => 2
  return
}

func.func @shapes() attributes {not_lowered} {
  %a = shape.shape_of %t.2x3 : tensor<2x3x!e> -> tensor<2xindex>
  %b = shape.shape_of %t.1 : tensor<1x!e> -> tensor<1xindex>
  %equal = shape.cstr_eq %a, %a : tensor<2xindex>, tensor<2xindex>
  %broadcastable = shape.cstr_broadcastable %a, %b : tensor<2xindex>, tensor<1xindex>
  %required = shape.cstr_require %i1.1, "holds"
  %true = shape.const_witness true
  %all = shape.assuming_all %equal, %broadcastable, %required, %true
  shape.assuming %all -> i32 { shape.assuming_yield %i32.7 : i32 }  // => 7
  return
}

func.func @reinterpreted_bytes() attributes {not_lowered} {
  %bytes = memref.alloca() : memref<16xi8>
  %z = memref.view %bytes[%c0][] : memref<16xi8> to memref<complex<f64>>
  %w = complex.constant [1.0, 2.0] : complex<f64>
  memref.store %w, %z[] : memref<complex<f64>>
  %parts = memref.view %bytes[%c0][] : memref<16xi8> to memref<2xf64>  // => [1, 2]
  %bits = arith.bitcast %parts : memref<2xf64> to memref<2xi64>
  memref.store %i64.0, %bits[%c0] : memref<2xi64>
  memref.load %z[] : memref<complex<f64>>  // => (0, 2)
  return
}
