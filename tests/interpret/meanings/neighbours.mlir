// ml_program, async, gpu and the arithmetic of shape. tables.py explains the rows.

ml_program.global private @fixed(dense<[4, 5]> : tensor<2xi32>) : tensor<2xi32>
ml_program.global private mutable @state(dense<1> : tensor<2xi32>) : tensor<2xi32>

func.func @globals() {
  ml_program.global_load @fixed : tensor<2xi32>  // => [4, 5]
  ml_program.global_load @state : tensor<2xi32>  // => [1, 1]
  // mlir-opt would store garbage for a tensor that is read-only, such as the one of @fixed.
  %new = tensor.from_elements %i32.6, %i32.7 : tensor<2xi32>
  ml_program.global_store @state = %new : tensor<2xi32>
  ml_program.global_load @state : tensor<2xi32>  // => [6, 7]
  return
}

func.func @ordered_globals() attributes {not_lowered} {
  %new = tensor.from_elements %i32.8, %i32.9 : tensor<2xi32>
  ml_program.global_load_const @fixed : tensor<2xi32>  // => [4, 5]
  %start = ml_program.token
  %old, %loaded = ml_program.global_load_graph @state ordering(%start -> !ml_program.token) : tensor<2xi32>
  %stored = ml_program.global_store_graph @state = %new ordering(%loaded -> !ml_program.token) : tensor<2xi32>
  %now, %end = ml_program.global_load_graph @state ordering(%stored -> !ml_program.token) : tensor<2xi32>
  arith.subi %now, %old : tensor<2xi32>  // => [7, 8]
  return
}

func.func @extent_tensors() {
  %a = shape.const_shape [2, 1, 4] : tensor<3xindex>  // => [2, 1, 4]
  %b = shape.const_shape [3, 1] : tensor<2xindex>
  %c = shape.broadcast %a, %b : tensor<3xindex>, tensor<2xindex> -> tensor<3xindex>  // => [2, 3, 4]
  shape.to_extent_tensor %b : tensor<2xindex> -> tensor<2xindex>  // => [3, 1]
  shape.any %b, %b : tensor<2xindex>, tensor<2xindex> -> tensor<2xindex>  // => [3, 1]
  "shape.split_at"(%c, %index.-1) : (tensor<3xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)  // => [2, 3]; [4]
  shape.rank %a : tensor<3xindex> -> index  // => 3
  shape.get_extent %a, %c2 : tensor<3xindex>, index -> index  // => 4
  shape.dim %t.2x3, %c1 : tensor<2x3x!e>, index -> index  // => 3
  shape.shape_eq %a, %c : tensor<3xindex>, tensor<3xindex>  // => 0
  shape.shape_eq %a, %a : tensor<3xindex>, tensor<3xindex>  // => 1
  shape.is_broadcastable %a, %b : tensor<3xindex>, tensor<2xindex>  // => 1
  %d = shape.const_shape [3] : tensor<1xindex>
  shape.is_broadcastable %a, %d : tensor<3xindex>, tensor<1xindex>  // => 0
  shape.add %c2, %c3 : index, index -> index  // => 5
  shape.mul %c2, %c3 : index, index -> index  // => 6
  shape.reduce(%c, %c0) : tensor<3xindex> -> index {  // => 11
  ^bb0(%position: index, %extent: index, %sum: index):
    %weighted = arith.muli %position, %extent : index
    %next = arith.addi %sum, %weighted : index
    shape.yield %next : index
  }
  return
}

func.func @shapes_and_sizes() attributes {not_lowered} {
  %four = shape.const_size 4
  %two = shape.index_to_size %c2
  %a = shape.from_extents %two, %c3 : !shape.size, index
  %ints = tensor.from_elements %i32.5, %i32.1 : tensor<2xi32>
  %extents = shape.value_as_shape %ints : tensor<2xi32> -> tensor<2xindex>  // => [5, 1]
  %b = shape.from_extent_tensor %extents : tensor<2xindex>
  %larger = shape.max %a, %b : !shape.shape, !shape.shape -> !shape.shape
  %smaller = shape.min %a, %b : !shape.shape, !shape.shape -> !shape.shape
  shape.concat %larger, %smaller : !shape.shape, !shape.shape -> tensor<?xindex>  // => [5, 3, 2, 1]
  %quotient = shape.div %index.-7, %c2 : index, index -> index
  arith.index_cast %quotient : index to i32  // => -4
  %count = shape.num_elements %a : !shape.shape -> !shape.size
  shape.size_to_index %count : !shape.size  // => 6
  %invalid = shape.meet %a, %b : !shape.shape, !shape.shape -> !shape.shape
  %rank = shape.rank %invalid : !shape.shape -> !shape.size
  %sum = shape.add %rank, %four : !shape.size, !shape.size -> !shape.size
  %shown = "shape.debug_print"(%sum) : (!shape.size) -> !shape.size
  shape.shape_eq %invalid, %a : !shape.shape, !shape.shape  // => [invalid] 0
  %both = shape.with_shape %t.2x3, %a : tensor<2x3x!e>, !shape.shape
  shape.value_of %both : tensor<2x3x!e>  // => [[1, 2, 3], [4, 5, 6]]
  return
}

func.func @tasks() attributes {not_lowered} {
  %first, %seven = async.execute -> !async.value<i32> { async.yield %i32.7 : i32 }
  %second, %square = async.execute [%first] (%seven as %x: !async.value<i32>) -> !async.value<i32> {
    %product = arith.muli %x, %x : i32
    async.yield %product : i32
  }
  %group = async.create_group %c2 : !async.group
  async.add_to_group %first, %group : !async.token  // => 0
  async.add_to_group %square, %group : !async.value<i32>  // => 1
  async.await_all %group
  async.await %square : !async.value<i32>  // => 49
  %done, %sum = async.call @add_later(%seven, %i32.2) : (!async.value<i32>, i32) -> (!async.token, !async.value<i32>)
  async.await %sum : !async.value<i32>  // => 9
  return
}

async.func private @add_later(%later: !async.value<i32>, %y: i32) -> (!async.token, !async.value<i32>) attributes {not_lowered} {
  %x = await %later : !async.value<i32>
  %sum = arith.addi %x, %y : i32
  return %sum : i32
}

func.func @runtime() attributes {not_lowered} {
  %threads = async.runtime.num_worker_threads : index  // => *
  %value = async.runtime.create : !async.value<i32>
  %token = async.runtime.create : !async.token
  %group = async.runtime.create_group %c2 : !async.group
  async.runtime.add_to_group %token, %group : !async.token  // => 0
  async.runtime.add_ref %value {count = 1} : !async.value<i32>
  async.runtime.store %i32.3, %value : !async.value<i32>
  async.runtime.set_available %value : !async.value<i32>
  async.runtime.set_error %token : !async.token
  async.runtime.await %group : !async.group
  async.runtime.is_error %group : !async.group  // => 1
  async.runtime.is_error %value : !async.value<i32>  // => 0
  async.runtime.load %value : !async.value<i32>  // => 3
  async.runtime.drop_ref %value {count = 1} : !async.value<i32>
  return
}

func.func @device_memory() attributes {not_lowered} {
  gpu.set_default_device %i32.0
  %any = memref.cast %m.3 : memref<3x!e> to memref<*x!e>
  gpu.host_register %any : memref<*x!e>
  %start = gpu.wait async
  %device, %allocated = gpu.alloc async [%start] () : memref<3x!e>
  %set = gpu.memset async [%allocated] %device, %e.7 : memref<3x!e>, !e
  gpu.wait [%set]
  memref.cast %device : memref<3x!e> to memref<?x!e>  // => [7, 7, 7]
  gpu.memcpy %device, %m.3 : memref<3x!e>, memref<3x!e>
  memref.cast %device : memref<3x!e> to memref<?x!e>  // => [1, 2, 3]
  gpu.dealloc %device : memref<3x!e>
  gpu.host_unregister %any : memref<*x!e>
  return
}

// The last of the 4 x 2 blocks of 20 x 2 threads, in clusters of 2 x 1, shows its last thread.
func.func @places() attributes {not_lowered} {
  gpu.launch clusters(%kx, %ky, %kz) in (%lx = %c2, %ly = %c1, %lz = %c1) blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c2, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c20, %sy = %c2, %sz = %c1) dynamic_shared_memory_size %i32.12 {
    %x = gpu.global_id x
    %y = gpu.global_id y
    %product = arith.muli %x, %y : index
    %is_last = arith.cmpi eq, %product, %c237 : index
    scf.if %is_last {
      vector.from_elements %kx, %lx, %bx, %by, %gx, %tx, %ty, %sx : vector<8xindex>  // => [1, 2, 3, 1, 4, 19, 1, 20]
      gpu.thread_id x  // => 19
      gpu.block_dim y  // => 2
      gpu.block_id x  // => 3
      gpu.grid_dim x  // => 4
      gpu.cluster_id y  // => 1
      gpu.cluster_dim x  // => 2
      gpu.cluster_block_id x  // => 1
      gpu.cluster_dim_blocks y  // => 1
      gpu.lane_id  // => 7
      gpu.subgroup_id : index  // => 1
      gpu.num_subgroups : index  // => 2
      gpu.subgroup_size : index  // => 32
      %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      memref.dim %bytes, %c0 : memref<?xi8, #gpu.address_space<workgroup>>  // => 12
      gpu.printf "%03ld %x %.1f%%", %x, %i8.-1, %f32.2.5 : index, i8, f32  // => 079 ff 2.5%
    }
    gpu.terminator
  }
  return
}

// Each of 40 threads has its index as its value. The sixth shows what it gets.
func.func @collectives() attributes {not_lowered} {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) workgroup(%shared: memref<40xi32, 3>) {
    %own = arith.index_cast %tx : index to i32
    memref.store %own, %shared[%tx] : memref<40xi32, 3>
    gpu.barrier
    %last = memref.load %shared[%c39] : memref<40xi32, 3>
    %sum = gpu.all_reduce add %own {} : (i32) -> i32
    %most = gpu.all_reduce %own {
    ^bb0(%a: i32, %b: i32):
      %larger = arith.maxsi %a, %b : i32
      gpu.yield %larger : i32
    } : (i32) -> i32
    %subgroup = gpu.subgroup_reduce add %own : (i32) -> i32
    %cluster = gpu.subgroup_reduce add %own cluster(size = 2, stride = 2) : (i32) -> i32
    %xor, %is_xor = gpu.shuffle xor %own, %i32.3, %i32.32 : i32
    %down, %is_down = gpu.shuffle down %own, %i32.2, %i32.32 : i32
    %up, %is_up = gpu.shuffle up %own, %i32.6, %i32.32 : i32
    %idx, %is_idx = gpu.shuffle idx %own, %i32.9, %i32.32 : i32
    %rotated, %is_rotated = gpu.rotate %own, 4, 8 : i32
    %first = gpu.subgroup_broadcast %own, first_active_lane : i32
    %third = gpu.subgroup_broadcast %own, specific_lane %i32.2 : i32
    %is_sixth = arith.cmpi eq, %tx, %c5 : index
    scf.if %is_sixth {
      vector.from_elements %last, %sum, %most, %subgroup, %cluster : vector<5xi32>  // => [39, 780, 39, 496, 12]
      vector.from_elements %xor, %down, %up, %idx, %rotated, %first, %third : vector<7xi32>  // => [6, 7, ?, 9, 1, 0, 2]
      vector.from_elements %is_xor, %is_up, %is_rotated : vector<3xi1>  // => [1, 0, 1]
    }
    gpu.terminator
  }
  return
}

func.func @lane_0() attributes {not_lowered} {
  %out = memref.alloca() : memref<4xindex>
  gpu.launch_func @device::@reverse blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1) args(%out : memref<4xindex>)  // => [3, 2, 1, 0]
  return
}

gpu.module @device attributes {not_lowered} {
  gpu.func @reverse(%out: memref<4xindex>) kernel {
    %lane = gpu.lane_id
    %own = vector.broadcast %lane : index to vector<1xindex>
    %part = gpu.warp_execute_on_lane_0(%lane)[4] args(%own : vector<1xindex>) -> (vector<1xindex>) {
    ^bb0(%all: vector<4xindex>):
      %reversed = vector.shuffle %all, %all [3, 2, 1, 0] : vector<4xindex>, vector<4xindex>
      gpu.yield %reversed : vector<4xindex>
    }
    vector.store %part, %out[%lane] : memref<4xindex>, vector<1xindex>
    gpu.return
  }
}
