// Each op of gpu, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --allow-unregistered-dialect --mlir-print-op-generic | conversion-opt --allow-unregistered-dialect --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module attributes {gpu.container_module} {
  gpu.module @device<#gpu.select_object<0 : i32>> [#nvvm.target<chip = "sm_80">] attributes {demo.note} {
    gpu.func @places() kernel attributes {known_block_size = array<i32: 8, 4, 1>} {
      %thread_id_x = gpu.thread_id x upper_bound 8
      %block_dim_y = gpu.block_dim y
      %block_id_z = gpu.block_id z
      %grid_dim_x = gpu.grid_dim x
      %global_id_x = gpu.global_id x
      %cluster_id_x = gpu.cluster_id x
      %cluster_dim_x = gpu.cluster_dim x
      %cluster_block_id_x = gpu.cluster_block_id x
      %cluster_dim_blocks_x = gpu.cluster_dim_blocks x
      %0 = gpu.lane_id upper_bound 32
      %1 = gpu.subgroup_id : index
      %2 = gpu.num_subgroups upper_bound 4 : index
      %3 = gpu.subgroup_size : index
      %4 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      gpu.printf "start\0A"
      gpu.printf "%d of %d\0A", %thread_id_x, %block_dim_y : index, index
      gpu.return
    }
    gpu.func @together(%arg0: f32 {demo.note}, %arg1: i32, %arg2: vector<2xf32>) workgroup(%arg3: memref<4xf32, 3> {llvm.align = 16 : i64}, %arg4: memref<4xf32, #gpu.address_space<workgroup>>) private(%arg5: memref<1xf32, #gpu.address_space<private>>) kernel {
      gpu.barrier
      %0 = gpu.all_reduce maximumf %arg0 uniform {
      } : (f32) -> f32
      %1 = gpu.all_reduce %arg1 {
      ^bb0(%arg6: i32, %arg7: i32):
        gpu.yield %arg7 : i32
      } : (i32) -> i32
      %2 = gpu.subgroup_reduce add %arg2 uniform : (vector<2xf32>) -> vector<2xf32>
      %3 = gpu.subgroup_reduce xor %arg1 cluster(size = 4, stride = 2) : (i32) -> i32
      %4:2 = gpu.shuffle down %arg0, %arg1, %arg1 : f32
      %5:2 = gpu.rotate %arg0, 3, 16 : f32
      %6 = gpu.subgroup_broadcast %arg0, first_active_lane : f32
      %7 = gpu.subgroup_broadcast %arg0, specific_lane %arg1 : f32
      %8 = gpu.lane_id
      %9 = gpu.warp_execute_on_lane_0(%8)[32] args(%arg2 : vector<2xf32>) -> (vector<2xf32>) {
      ^bb0(%arg6: vector<64xf32>):
        gpu.yield %arg6 : vector<64xf32>
      }
      gpu.warp_execute_on_lane_0(%8)[32] {
      }
      gpu.return
    }
    gpu.func @helper(%arg0: f32) -> f32 attributes {sym_visibility = "private"} {
      gpu.return %arg0 : f32
    }
  }
  gpu.binary @compiled [#gpu.object<#nvvm.target, "bytes">]
  gpu.binary @chosen <#gpu.select_object<0 : i32>> [#gpu.object<#nvvm.target, "bytes">]
  func.func @host(%arg0: index, %arg1: i32, %arg2: f32, %arg3: vector<2xf32>, %arg4: memref<?xf32>, %arg5: memref<*xf32>) attributes {gpu.known_grid_size = array<i32: 1, 1, 1>} {
    gpu.set_default_device %arg1
    gpu.host_register %arg5 : memref<*xf32>
    %0 = gpu.wait async
    %memref:2 = gpu.alloc async [%0] (%arg0) : memref<?xf32>
    %memref_0 = gpu.alloc host_shared ()[%arg0] : memref<4xf32, strided<[1], offset: ?>>
    %1 = gpu.memcpy async [%0, %memref#1] %memref#0, %arg4 : memref<?xf32>, memref<?xf32>
    gpu.memset %memref#0, %arg2 : memref<?xf32>, f32
    gpu.launch blocks(%arg6, %arg7, %arg8) in (%arg12 = %arg0, %arg13 = %arg0, %arg14 = %arg0) threads(%arg9, %arg10, %arg11) in (%arg15 = %arg0, %arg16 = %arg0, %arg17 = %arg0) {
      gpu.terminator
    }
    %2 = gpu.launch async [%1] clusters(%arg18, %arg19, %arg20) in (%arg21 = %arg0, %arg22 = %arg0, %arg23 = %arg0) blocks(%arg6, %arg7, %arg8) in (%arg12 = %arg0, %arg13 = %arg0, %arg14 = %arg0) threads(%arg9, %arg10, %arg11) in (%arg15 = %arg0, %arg16 = %arg0, %arg17 = %arg0) dynamic_shared_memory_size %arg1 module(@outlined) function(@body) workgroup(%arg24: memref<4xf32, 3>) private(%arg25: memref<1xf32, 5>) {
      gpu.terminator
    } {demo.note}
    gpu.launch_func @device::@places blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0)
    gpu.launch_func<%arg0 : index> @compiled::@any blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0)
    %3 = gpu.launch_func async [%2] @device::@together clusters in (%arg1, %arg1, %arg1) blocks in (%arg1, %arg1, %arg1) threads in (%arg1, %arg1, %arg1) : i32 dynamic_shared_memory_size %arg1 args(%arg2 : f32, %arg1 : i32, %arg3 : vector<2xf32>)
    %4 = gpu.dealloc async [%3] %memref#0 : memref<?xf32>
    gpu.wait [%4]
    gpu.host_unregister %arg5 : memref<*xf32>
    scf.forall (%arg6, %arg7) in (2, 4) {
      scf.forall.in_parallel {
      }
    } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
    return {demo.mappings = [#gpu.block<z>, #gpu.warpgroup<x>, #gpu.warp<linear_dim_0>, #gpu.lane<linear_dim_9>, #gpu.memory_space<global>]}
  }
}
