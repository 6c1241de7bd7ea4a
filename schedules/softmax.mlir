// Written by tt-transforms. The schedule's steps come first; the checks and the glue follow them.
module attributes {transform.with_named_sequence, tt.format = 1 : i64} {
  transform.named_sequence @__transform_main(%payload: !transform.any_op {transform.consumed}) {
    %module = transform.include @normalise failures(propagate) (%payload) : (!transform.any_op) -> !transform.any_op
    %fill0, %reduction1, %elementwise2, %fill3, %reduction4, %elementwise5 = transform.include @find_ops failures(propagate) (%module) : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    // softmax.py:9: strips = last.tile({"y": rows}, parallel=True)
    %init_copy = transform.iree.copy_tensor_operand %elementwise5[2] : (!transform.any_op) -> !transform.any_op
    transform.annotate %init_copy "tt.glue" : !transform.any_op
    %elementwise5_tile, %y_loop = transform.structured.tile_using_forall %elementwise5 tile_sizes [4](mapping = [#iree_linalg_ext.split_reduction_mapping<0>]) : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %init_copy_tile, %unused = transform.structured.fuse_into_containing_op %init_copy into %y_loop : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    // The target's own choice of vectors.
    %elementwise5_tile.2, %y_loop.2, %x_loop = transform.structured.fuse %elementwise5_tile tile_sizes [1, 32] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    // softmax.py:11: stage.compute_at(strips)
    transform.apply_dce to %y_loop : !transform.any_op
    %reduction4_tile, %unused.2 = transform.structured.fuse_into_containing_op %reduction4 into %y_loop : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.apply_dce to %y_loop : !transform.any_op
    %fill3_tile, %unused.3 = transform.structured.fuse_into_containing_op %fill3 into %y_loop : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.annotate %fill3_tile "tt.small" : !transform.any_op
    // The target's own choice of vectors.
    %reduction4_tile.2, %x_loop.2 = transform.structured.fuse %reduction4_tile tile_sizes [1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %lanes, %reduction4_tile.3, %unused.4, %k_loop = transform.structured.tile_reduction_using_for %reduction4_tile.2 by tile_sizes = [0, 32] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.annotate %lanes "tt.small" : !transform.any_op
    // softmax.py:11: stage.compute_at(strips)
    transform.apply_dce to %y_loop : !transform.any_op
    transform.apply_cse to %y_loop : !transform.any_op
    transform.apply_dce to %y_loop : !transform.any_op
    %elementwise2_tile, %unused.5 = transform.structured.fuse_into_containing_op %elementwise2 into %y_loop : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.include @write_into_buffer failures(propagate) (%elementwise2_tile) : (!transform.any_op) -> ()
    // The target's own choice of vectors.
    %elementwise2_tile.2, %y_loop.3, %x_loop.3 = transform.structured.tile_using_for %elementwise2_tile tile_sizes [1, 32] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    // softmax.py:11: stage.compute_at(strips)
    transform.apply_dce to %y_loop : !transform.any_op
    %reduction1_tile, %unused.6 = transform.structured.fuse_into_containing_op %reduction1 into %y_loop : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.apply_dce to %y_loop : !transform.any_op
    %fill0_tile, %unused.7 = transform.structured.fuse_into_containing_op %fill0 into %y_loop : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.annotate %fill0_tile "tt.small" : !transform.any_op
    // The target's own choice of vectors.
    %reduction1_tile.2, %x_loop.4 = transform.structured.fuse %reduction1_tile tile_sizes [1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %lanes.2, %reduction1_tile.3, %unused.8, %k_loop.2 = transform.structured.tile_reduction_using_for %reduction1_tile.2 by tile_sizes = [0, 32] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.annotate %lanes.2 "tt.small" : !transform.any_op
    // Vectors and register blocks are made from ops with no loops of one trip.
    transform.include @drop_unit_loops failures(propagate) (%y_loop) : (!transform.any_op) -> ()
    // The nest is whole.
    transform.include @tidy failures(propagate) (%y_loop) : (!transform.any_op) -> ()
    %0 = transform.param.constant 0 : i64 -> !transform.any_param
    transform.annotate %y_loop "tt.step" = %0 : !transform.any_op, !transform.any_param
    %1 = transform.param.constant 9 : i64 -> !transform.any_param
    transform.annotate %y_loop "tt.line" = %1 : !transform.any_op, !transform.any_param
    transform.include @begin_dispatch failures(propagate) (%y_loop) : (!transform.any_op) -> ()
    transform.include @fold_glue failures(propagate) (%module) : (!transform.any_op) -> ()
    transform.apply_dce to %module : !transform.any_op
    // What follows the steps on the target cpu.
    transform.include @finish failures(propagate) (%module) : (!transform.any_op) -> ()
    transform.yield 
  }

  transform.named_sequence @has_no_inputs(%arg0: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %arg0 ["linalg.generic"] : !transform.any_op
    %0 = transform.match.structured failures(suppress) %arg0 : (!transform.any_op) -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.match.structured.input %arg1[0] : !transform.any_op
      %1 = transform.match.structured.result %arg1[0] any : (!transform.any_op) -> !transform.any_op
      transform.match.structured.yield %1 : !transform.any_op
    }
    transform.match.operation_empty %0 : !transform.any_op
    transform.yield %arg0 : !transform.any_op
  }

  transform.named_sequence @computes_a_tensor(%arg0: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %arg0 ["linalg.generic"] : !transform.any_op
    transform.match.structured failures(propagate) %arg0 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.match.structured.dim %arg1[0] : !transform.any_op
    }
    %0 = transform.match.structured failures(suppress) %arg0 : (!transform.any_op) -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.match.structured.body %arg1 passthrough : !transform.any_op
      %1 = transform.match.structured.result %arg1[0] any : (!transform.any_op) -> !transform.any_op
      transform.match.structured.yield %1 : !transform.any_op
    }
    transform.match.operation_empty %0 : !transform.any_op
    transform.yield %arg0 : !transform.any_op
  }

  transform.named_sequence @rereads_input_0(%arg0: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %arg0 ["linalg.generic"] : !transform.any_op
    transform.match.structured failures(propagate) %arg0 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %3 = transform.match.structured.input %arg1[0] : (!transform.any_op) -> !transform.any_op
    }
    %0 = transform.get_producer_of_operand %arg0[0] : (!transform.any_op) -> !transform.any_op
    %1 = transform.include @computes_a_tensor failures(propagate) (%0) : (!transform.any_op) -> !transform.any_op
    %2 = transform.match.structured failures(suppress) %arg0 : (!transform.any_op) -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.match.structured.input %arg1[0] permutation : !transform.any_op
      %3 = transform.match.structured.result %arg1[0] any : (!transform.any_op) -> !transform.any_op
      transform.match.structured.yield %3 : !transform.any_op
    }
    transform.match.operation_empty %2 : !transform.any_op
    transform.yield %arg0 : !transform.any_op
  }

  transform.named_sequence @rereads_input_1(%arg0: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %arg0 ["linalg.generic"] : !transform.any_op
    transform.match.structured failures(propagate) %arg0 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %3 = transform.match.structured.input %arg1[1] : (!transform.any_op) -> !transform.any_op
    }
    %0 = transform.get_producer_of_operand %arg0[1] : (!transform.any_op) -> !transform.any_op
    %1 = transform.include @computes_a_tensor failures(propagate) (%0) : (!transform.any_op) -> !transform.any_op
    %2 = transform.match.structured failures(suppress) %arg0 : (!transform.any_op) -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.match.structured.input %arg1[1] permutation : !transform.any_op
      %3 = transform.match.structured.result %arg1[0] any : (!transform.any_op) -> !transform.any_op
      transform.match.structured.yield %3 : !transform.any_op
    }
    transform.match.operation_empty %2 : !transform.any_op
    transform.yield %arg0 : !transform.any_op
  }

  transform.named_sequence @rereads_input_2(%arg0: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %arg0 ["linalg.generic"] : !transform.any_op
    transform.match.structured failures(propagate) %arg0 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %3 = transform.match.structured.input %arg1[2] : (!transform.any_op) -> !transform.any_op
    }
    %0 = transform.get_producer_of_operand %arg0[2] : (!transform.any_op) -> !transform.any_op
    %1 = transform.include @computes_a_tensor failures(propagate) (%0) : (!transform.any_op) -> !transform.any_op
    %2 = transform.match.structured failures(suppress) %arg0 : (!transform.any_op) -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.match.structured.input %arg1[2] permutation : !transform.any_op
      %3 = transform.match.structured.result %arg1[0] any : (!transform.any_op) -> !transform.any_op
      transform.match.structured.yield %3 : !transform.any_op
    }
    transform.match.operation_empty %2 : !transform.any_op
    transform.yield %arg0 : !transform.any_op
  }

  // Tidies what frontends produce, as was done before tracing.
  transform.named_sequence @normalise(%arg0: !transform.any_op {transform.consumed}) -> !transform.any_op {
    %0 = transform.structured.match ops{["iree_linalg_ext.attention"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %function, %call = transform.loop.outline %0 func_name = "sheltered" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %1 = transform.param.constant "private" -> !transform.any_param
    transform.annotate %function "sym_visibility" = %1 : !transform.any_op, !transform.any_param
    %2 = transform.structured.match ops{["linalg.softmax", "iree_linalg_ext.attention"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %3 = transform.structured.decompose_interface %2 : (!transform.any_op) -> !transform.any_op
    %4 = transform.apply_registered_pass "linalg-fold-unit-extent-dims" to %function : (!transform.any_op) -> !transform.any_op
    %5 = transform.apply_registered_pass "inline" to %arg0 : (!transform.any_op) -> !transform.any_op
    %6 = transform.apply_registered_pass "cse" to %5 : (!transform.any_op) -> !transform.any_op
    %7 = transform.apply_registered_pass "canonicalize" to %6 : (!transform.any_op) -> !transform.any_op
    %8 = transform.apply_registered_pass "symbol-dce" to %7 : (!transform.any_op) -> !transform.any_op
    %9 = transform.structured.match ops{["func.func", "util.func"]} in %8 : (!transform.any_op) -> !transform.any_op
    %10 = transform.param.constant "util.global private @tt.other = #hal.device.target<\22other\22, [#hal.executable.target<\22other\22, \22other\22>]> : !hal.device" -> !transform.any_param
    transform.util.deserialize_module %10 into %8 : !transform.any_param, !transform.any_op
    transform.foreach %9 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %15 = transform.structured.match ops{["linalg.transpose", "linalg.broadcast"]} in %arg1 : (!transform.any_op) -> !transform.any_op
      %16 = transform.structured.generalize %15 : (!transform.any_op) -> !transform.any_op
      %17 = transform.collect_matching @rereads_input_0 in %arg1 : (!transform.any_op) -> !transform.any_op
      %18 = transform.iree.copy_tensor_operand %17[0] : (!transform.any_op) -> !transform.any_op
      transform.annotate %18 "tt.barrier" : !transform.any_op
      %19 = transform.collect_matching @rereads_input_1 in %arg1 : (!transform.any_op) -> !transform.any_op
      %20 = transform.iree.copy_tensor_operand %19[1] : (!transform.any_op) -> !transform.any_op
      transform.annotate %20 "tt.barrier" : !transform.any_op
      %21 = transform.collect_matching @rereads_input_2 in %arg1 : (!transform.any_op) -> !transform.any_op
      %22 = transform.iree.copy_tensor_operand %21[2] : (!transform.any_op) -> !transform.any_op
      transform.annotate %22 "tt.barrier" : !transform.any_op
      %23 = transform.apply_registered_pass "iree-dispatch-creation-elementwise-op-fusion" with options = {"fuse-truncate-ops" = true} to %arg1 : (!transform.any_op) -> !transform.any_op
      %24 = transform.structured.match ops{["linalg.copy"]} attributes {tt.barrier} in %23 : (!transform.any_op) -> !transform.any_op
      %25 = transform.structured.generalize %24 : (!transform.any_op) -> !transform.any_op
      %26 = transform.apply_registered_pass "canonicalize" to %23 : (!transform.any_op) -> !transform.any_op
      transform.sequence %26 : !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %28 = collect_matching @has_no_inputs in %arg2 : (!transform.any_op) -> !transform.any_op
        %29 = transform.structured.specialize %28 : (!transform.any_op) -> !transform.any_op
      }
      %27 = transform.apply_registered_pass "iree-dispatch-creation-sink-reshapes" to %26 : (!transform.any_op) -> !transform.any_op
    }
    %11 = transform.apply_registered_pass "inline" to %8 : (!transform.any_op) -> !transform.any_op
    %12 = transform.apply_registered_pass "cse" to %11 : (!transform.any_op) -> !transform.any_op
    %13 = transform.apply_registered_pass "canonicalize" to %12 : (!transform.any_op) -> !transform.any_op
    %14 = transform.apply_registered_pass "symbol-dce" to %13 : (!transform.any_op) -> !transform.any_op
    transform.yield %14 : !transform.any_op
  }
  util.func private @buffer_1(%arg0: tensor<?x?xf32>) -> tensor<?x?xf32> {
    %alloc = memref.alloc() : memref<4x1024xf32, #iree_codegen.workgroup_local>
    %memspacecast = memref.memory_space_cast %alloc : memref<4x1024xf32, #iree_codegen.workgroup_local> to memref<4x1024xf32>
    %0 = bufferization.to_tensor %memspacecast restrict writable : memref<4x1024xf32> to tensor<4x1024xf32>
    %c0 = arith.constant 0 : index
    %dim = tensor.dim %arg0, %c0 : tensor<?x?xf32>
    %c1 = arith.constant 1 : index
    %dim_0 = tensor.dim %arg0, %c1 : tensor<?x?xf32>
    %extracted_slice = tensor.extract_slice %0[0, 0] [%dim, %dim_0] [1, 1] : tensor<4x1024xf32> to tensor<?x?xf32>
    util.return %extracted_slice : tensor<?x?xf32>
  }

  // Has each tile written into @buffer_1.
  transform.named_sequence @write_into_buffer(%arg0: !transform.any_op {transform.readonly}) {
    transform.foreach %arg0 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %0 = transform.iree.copy_tensor_operand %arg1[2] : (!transform.any_op) -> !transform.any_op
      %1 = transform.get_operand %0[0] : (!transform.any_op) -> !transform.any_value
      %2 = transform.get_result %0[0] : (!transform.any_op) -> !transform.any_value
      %3 = transform.util.lookup_nearest_symbol_from_self @buffer_1 : !transform.any_op
      transform.util.cast_and_call inline_call %3(%1) -> %2 before %0 {
        transform.type_conversion.tensor.cast_shape_dynamic_dims ignore_dynamic_info
      } : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.yield 
  }

  // Drops the dimensions of size 1 in a nest.
  transform.named_sequence @drop_unit_loops(%arg0: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match interface{LinalgOp} in %arg0 : (!transform.any_op) -> !transform.any_op
    transform.foreach %0 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.sequence %arg1 : !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        sequence %arg1 : !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %4 = select "linalg.copy" in %arg1 : (!transform.any_op) -> !transform.any_op
          %5 = select "linalg.fill" in %arg1 : (!transform.any_op) -> !transform.any_op
          %6 = merge_handles deduplicate %4, %5 : !transform.any_op
          transform.match.operation_empty %6 : !transform.any_op
          annotate %arg1 "tt.named" : !transform.any_op
        }
      }
    }
    %1 = transform.structured.match ops{["linalg.fill"]} attributes {tt.small} in %arg0 : (!transform.any_op) -> !transform.any_op
    transform.foreach %1 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %4 = transform.get_consumers_of_result %arg1[0] : (!transform.any_op) -> !transform.any_op
      %5 = transform.select "linalg.copy" in %4 : (!transform.any_op) -> !transform.any_op
      %6 = transform.merge_handles deduplicate %arg1, %5 : !transform.any_op
      transform.annotate %6 "tt.named" : !transform.any_op
    }
    %2 = transform.structured.match attributes {tt.named} in %arg0 : (!transform.any_op) -> !transform.any_op
    %3 = transform.structured.generalize %2 : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %arg0 {
      transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
      transform.apply_patterns.linalg.erase_unnecessary_inputs
      transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
    } {transform.silence_tracking_failures} : !transform.any_op
    transform.yield 
  }

  // Folds what tiling left in a loop.
  transform.named_sequence @tidy(%arg0: !transform.any_op {transform.readonly}) {
    transform.include @fold_glue failures(propagate) (%arg0) : (!transform.any_op) -> ()
    transform.apply_patterns to %arg0 {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.scf.for_loop_canonicalization
      transform.apply_patterns.tensor.fold_tensor_empty
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
      transform.apply_patterns.tensor.fold_tensor_subset_ops
    } apply_cse {transform.silence_tracking_failures} : !transform.any_op
    transform.yield 
  }

  // Lets the copies that only steered fusion fold away.
  transform.named_sequence @fold_glue(%arg0: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match attributes {tt.glue} in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.generalize %0 : (!transform.any_op) -> !transform.any_op
    transform.yield 
  }

  // Leads IREE to form one dispatch for a loop, which @finish then moves into it.
  transform.named_sequence @begin_dispatch(%arg0: !transform.any_op {transform.consumed}) {
    %0 = transform.param.constant #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{}>, translation_info = <pipeline = #iree_codegen.pass_pipeline<"iree-codegen-generic-vectorization{enable-vector-masking=true use-configured-vector-sizes=false max-vector-size=1025},canonicalize,cse,iree-codegen-optimize-tensor-insert-extract-slices,canonicalize,cse,iree-codegen-llvmcpu-bufferization-pipeline,iree-codegen-remove-single-iteration-loop,iree-codegen-llvmcpu-vector-lowering-pipeline,lower-affine,iree-codegen-pad-dynamic-alloc">>> -> !transform.any_param
    transform.annotate %arg0 "compilation_info" = %0 : !transform.any_op, !transform.any_param
    transform.annotate %arg0 "tt.vectors" : !transform.any_op
    %function, %call = transform.loop.outline %arg0 func_name = "tt.group_1" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %1 = transform.param.constant "private" -> !transform.any_param
    transform.annotate %function "sym_visibility" = %1 : !transform.any_op, !transform.any_param
    %2 = transform.structured.match ops{["func.return"]} in %function : (!transform.any_op) -> !transform.any_op
    %3 = transform.iree.copy_tensor_operand %2[0] : (!transform.any_op) -> !transform.any_op
    transform.annotate %3 "tt.seed" : !transform.any_op
    %function_0, %call_1 = transform.loop.outline %3 func_name = "tt.group_2" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %4 = transform.param.constant "private" -> !transform.any_param
    transform.annotate %function_0 "sym_visibility" = %4 : !transform.any_op, !transform.any_param
    %5 = transform.apply_registered_pass "iree-dispatch-creation-form-dispatch-regions" to %function_0 : (!transform.any_op) -> !transform.any_op
    %6 = transform.get_parent_op %call : (!transform.any_op) -> !transform.any_op
    %7 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
    %8 = transform.foreach %7 : !transform.any_value -> !transform.any_op {
    ^bb0(%arg1: !transform.any_value):
      %21 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %22 = get_defining_op %arg1 : (!transform.any_value) -> !transform.any_op
        yield %22 : !transform.any_op
      }
      transform.yield %21 : !transform.any_op
    }
    %9 = transform.merge_handles deduplicate %8 : !transform.any_op
    %10 = transform.select "tensor.extract_slice" in %9 : (!transform.any_op) -> !transform.any_op
    %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %10 into %6 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %11 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
    %12 = transform.foreach %11 : !transform.any_value -> !transform.any_op {
    ^bb0(%arg1: !transform.any_value):
      %21 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %22 = get_defining_op %arg1 : (!transform.any_value) -> !transform.any_op
        yield %22 : !transform.any_op
      }
      transform.yield %21 : !transform.any_op
    }
    %13 = transform.merge_handles deduplicate %12 : !transform.any_op
    %14 = transform.select "tensor.empty" in %13 : (!transform.any_op) -> !transform.any_op
    %fused_op_2, %new_containing_op_3 = transform.structured.fuse_into_containing_op %14 into %6 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %15 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
    %16 = transform.foreach %15 : !transform.any_value -> !transform.any_op {
    ^bb0(%arg1: !transform.any_value):
      %21 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %22 = get_defining_op %arg1 : (!transform.any_value) -> !transform.any_op
        yield %22 : !transform.any_op
      }
      transform.yield %21 : !transform.any_op
    }
    %17 = transform.merge_handles deduplicate %16 : !transform.any_op
    %18 = transform.select "arith.constant" in %17 : (!transform.any_op) -> !transform.any_op
    %fused_op_4, %new_containing_op_5 = transform.structured.fuse_into_containing_op %18 into %6 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %19 = transform.structured.match ops{["tensor.extract_slice", "arith.constant"]} in %6 : (!transform.any_op) -> !transform.any_op
    transform.annotate %19 "tt.inward" : !transform.any_op
    %function_6, %call_7 = transform.loop.outline %6 func_name = "tt.group_3" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %20 = transform.param.constant "private" -> !transform.any_param
    transform.annotate %function_6 "sym_visibility" = %20 : !transform.any_op, !transform.any_param
    transform.annotate %function_6 "no_inline" : !transform.any_op
    transform.annotate %function_6 "tt.shelter" : !transform.any_op
    transform.yield 
  }

  // Readies the scheduled program for the rest of the compiler.
  transform.named_sequence @finish(%arg0: !transform.any_op {transform.consumed}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.foreach %0 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %26 = transform.structured.match ops{["math.exp"]} filter_result_type = f32 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %26 : !transform.any_op
    }
    transform.foreach %1 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %26 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %27 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %28 = transform.util.lookup_nearest_symbol_from_self @tt.math.exp_1 : !transform.any_op
      transform.util.cast_and_call inline_call %28(%26) -> %27 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.apply_dce to %arg0 : !transform.any_op
    %2 = transform.apply_registered_pass "inline" to %arg0 : (!transform.any_op) -> !transform.any_op
    %3 = transform.structured.match attributes {tt.seed} in %2 : (!transform.any_op) -> !transform.any_op
    transform.foreach %3 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %26 = transform.get_parent_op %arg1 <op_name = "flow.dispatch.region"> : (!transform.any_op) -> !transform.any_op
      %27 = transform.structured.match ops{["linalg.copy"]} in %26 : (!transform.any_op) -> !transform.any_op
      %28 = transform.structured.match ops{["tensor.empty"]} in %26 : (!transform.any_op) -> !transform.any_op
      transform.annotate %28 "tt.apart" : !transform.any_op
      %29 = transform.get_producer_of_operand %arg1[0] : (!transform.any_op) -> !transform.any_op
      %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %29 into %26 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %30 = transform.structured.generalize %27 : (!transform.any_op) -> !transform.any_op
      transform.apply_cse to %26 : !transform.any_op
      %31 = transform.structured.match ops{["scf.forall"]} in %26 : (!transform.any_op) -> !transform.any_op
      %32 = transform.get_operand %31[all] : (!transform.any_op) -> !transform.any_value
      %33 = transform.foreach %32 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg2: !transform.any_value):
        %36 = transform.sequence %31 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %37 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
          yield %37 : !transform.any_op
        }
        transform.yield %36 : !transform.any_op
      }
      %34 = transform.merge_handles deduplicate %33 : !transform.any_op
      %35 = transform.select "tensor.empty" in %34 : (!transform.any_op) -> !transform.any_op
      %fused_op_0, %new_containing_op_1 = transform.structured.fuse_into_containing_op %35 into %26 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    }
    %4 = transform.structured.match attributes {tt.shelter} in %2 : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %4 {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } {transform.silence_tracking_failures} : !transform.any_op
    %5 = transform.structured.match attributes {tt.inward} in %2 : (!transform.any_op) -> !transform.any_op
    transform.foreach %5 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %26 = transform.get_parent_op %arg1 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
      %27 = transform.structured.match ops{["flow.dispatch.region"]} in %26 : (!transform.any_op) -> !transform.any_op
      transform.sequence %arg1 : !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %arg2 into %27 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      }
    }
    %6 = transform.param.constant false -> !transform.any_param
    transform.annotate %4 "no_inline" = %6 : !transform.any_op, !transform.any_param
    %7 = transform.apply_registered_pass "iree-dispatch-creation-clone-producers-into-dispatch-regions" to %4 : (!transform.any_op) -> !transform.any_op
    %8 = transform.apply_registered_pass "iree-dispatch-creation-convert-dispatch-regions-to-workgroups" to %7 : (!transform.any_op) -> !transform.any_op
    %9 = transform.apply_registered_pass "canonicalize" to %8 : (!transform.any_op) -> !transform.any_op
    %10 = transform.apply_registered_pass "iree-dispatch-creation-materialize-default-workgroup-count-region" to %9 : (!transform.any_op) -> !transform.any_op
    %11 = transform.apply_registered_pass "iree-flow-capture-dynamic-dims" to %10 : (!transform.any_op) -> !transform.any_op
    %12 = transform.apply_registered_pass "iree-flow-outline-dispatch-regions" to %2 : (!transform.any_op) -> !transform.any_op
    %13 = transform.structured.match attributes {tt.vectors} in %12 : (!transform.any_op) -> !transform.any_op
    %14 = transform.util.create_serialized_module {
    ^bb0(%arg1: !transform.any_op):
      %26 = transform.util.import_symbol @lower_dispatch into %arg1 : (!transform.any_op) -> !transform.any_op
      transform.annotate %arg1 "transform.with_named_sequence" : !transform.any_op
    } -> !transform.any_param
    %15 = transform.get_parent_op %13 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
    transform.annotate %15 "iree_codegen_external_symbols" = %14 : !transform.any_op, !transform.any_param
    %16 = transform.param.constant #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{lowering_strategy = "lower_dispatch"}>, translation_info = <pipeline = #iree_codegen.pass_pipeline<"iree-codegen-lowering-config-interpreter,canonicalize,lower-affine,iree-codegen-pad-dynamic-alloc">>> -> !transform.any_param
    transform.annotate %13 "compilation_info" = %16 : !transform.any_op, !transform.any_param
    %17 = transform.get_parent_op %13 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
    %18 = transform.apply_registered_pass "iree-codegen-generic-vectorization" with options = {"enable-vector-masking" = "true", "max-vector-size" = "1025", "use-configured-vector-sizes" = "false"} to %17 : (!transform.any_op) -> !transform.any_op
    %19 = transform.apply_registered_pass "canonicalize" to %18 : (!transform.any_op) -> !transform.any_op
    %20 = transform.apply_registered_pass "cse" to %19 : (!transform.any_op) -> !transform.any_op
    %21 = transform.apply_registered_pass "iree-codegen-optimize-tensor-insert-extract-slices" to %20 : (!transform.any_op) -> !transform.any_op
    %22 = transform.structured.match ops{["func.call"]} in %12 : (!transform.any_op) -> !transform.any_op
    %23 = transform.get_parent_op %22 <isolated_from_above, deduplicate> : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %23 {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } {transform.silence_tracking_failures} : !transform.any_op
    %24 = transform.apply_registered_pass "inline" with options = {"default-pipeline" = ""} to %12 : (!transform.any_op) -> !transform.any_op
    %25 = transform.apply_registered_pass "symbol-dce" to %24 : (!transform.any_op) -> !transform.any_op
    transform.include @isolate_partial_reads failures(propagate) (%25) : (!transform.any_op) -> ()
    transform.yield 
  }
  util.func private @tt.math.exp_1(%arg0: f32) -> f32 {
    %cst = arith.constant -87.3365478 : f32
    %0 = arith.cmpf ogt, %cst, %arg0 : f32
    %1 = arith.select %0, %cst, %arg0 : f32
    %cst_0 = arith.constant 88.8961258 : f32
    %2 = arith.cmpf olt, %cst_0, %1 : f32
    %3 = arith.select %2, %cst_0, %1 : f32
    %cst_1 = arith.constant 1.44269502 : f32
    %4 = arith.mulf %3, %cst_1 : f32
    %cst_2 = arith.constant 0x4B40007E : f32
    %5 = arith.addf %4, %cst_2 : f32
    %cst_3 = arith.constant 0x4B40007E : f32
    %6 = arith.subf %5, %cst_3 : f32
    %7 = arith.bitcast %5 : f32 to i32
    %c23_i32 = arith.constant 23 : i32
    %8 = arith.shli %7, %c23_i32 : i32
    %9 = arith.bitcast %8 : i32 to f32
    %cst_4 = arith.constant -0.693147182 : f32
    %10 = arith.mulf %6, %cst_4 : f32
    %11 = arith.addf %10, %3 : f32
    %cst_5 = arith.constant 0.0165804587 : f32
    %12 = arith.mulf %cst_5, %11 : f32
    %cst_6 = arith.constant 0.0837967843 : f32
    %13 = arith.addf %12, %cst_6 : f32
    %14 = arith.mulf %13, %11 : f32
    %cst_7 = arith.constant 0.333352804 : f32
    %15 = arith.addf %14, %cst_7 : f32
    %16 = arith.mulf %15, %11 : f32
    %cst_8 = arith.constant 0.999982893 : f32
    %17 = arith.addf %16, %cst_8 : f32
    %18 = arith.mulf %17, %11 : f32
    %cst_9 = arith.constant 1.9999994 : f32
    %19 = arith.addf %18, %cst_9 : f32
    %20 = arith.mulf %19, %11 : f32
    %cst_10 = arith.constant 2.000000e+00 : f32
    %21 = arith.addf %20, %cst_10 : f32
    %22 = arith.mulf %21, %9 : f32
    util.return %22 : f32
  }

  // Each executable runs this later, to bufferize and to lower its vectors.
  transform.named_sequence @lower_dispatch(%arg0: !transform.any_op {transform.readonly}) {
    transform.apply_patterns to %arg0 {
      transform.apply_patterns.tensor.reassociative_reshape_folding
      transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
    } {transform.silence_tracking_failures} : !transform.any_op
    transform.apply_patterns to %arg0 {
      transform.apply_patterns.vector.elementwise_to_vector
    } {transform.silence_tracking_failures} : !transform.any_op
    %0 = transform.get_parent_op %arg0 <isolated_from_above, deduplicate> : (!transform.any_op) -> !transform.any_op
    %1 = transform.apply_registered_pass "canonicalize" to %0 : (!transform.any_op) -> !transform.any_op
    %2 = transform.apply_registered_pass "cse" to %1 : (!transform.any_op) -> !transform.any_op
    %3 = transform.apply_registered_pass "iree-codegen-llvmcpu-bufferization-pipeline" to %2 : (!transform.any_op) -> !transform.any_op
    %4 = transform.apply_registered_pass "iree-codegen-remove-single-iteration-loop" to %3 : (!transform.any_op) -> !transform.any_op
    %5 = transform.structured.match ops{["linalg.fill", "linalg.copy"]} in %4 : (!transform.any_op) -> !transform.any_op
    %6 = transform.structured.generalize %5 : (!transform.any_op) -> !transform.any_op
    %7 = transform.structured.match ops{["linalg.generic"]} in %4 : (!transform.any_op) -> !transform.any_op
    transform.foreach %7 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %16 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %25 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %26 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %27 = num_associations %26 : (!transform.any_op) -> !transform.param<i64>
          %28 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %27, %28 : !transform.param<i64>
          %29 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %30 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %31 = transform.param.constant 1 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %30, %31 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %32 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %32 : !transform.param<i64>
          }
          yield %arg3 : !transform.any_op
        }
        yield %25 : !transform.any_op
      }
      %17 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %25 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %26 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %27 = num_associations %26 : (!transform.any_op) -> !transform.param<i64>
          %28 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %27, %28 : !transform.param<i64>
          %29 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %33 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %34 = transform.param.constant 2 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %33, %34 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %35 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %35 : !transform.param<i64>
          }
          %30 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %33 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %34 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %29, %34 : !transform.param<i64>
              %35 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %29, %35 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %33 : !transform.any_op
          }
          %31 = num_associations %30 : (!transform.any_op) -> !transform.param<i64>
          %32 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %31, %32 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %25 : !transform.any_op
      }
      %18 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %25 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %26 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %27 = num_associations %26 : (!transform.any_op) -> !transform.param<i64>
          %28 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %27, %28 : !transform.param<i64>
          %29 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %33 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %34 = transform.param.constant 2 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %33, %34 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %35 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %35 : !transform.param<i64>
          }
          %30 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %33 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %34 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %29, %34 : !transform.param<i64>
              %35 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %29, %35 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %33 : !transform.any_op
          }
          %31 = num_associations %30 : (!transform.any_op) -> !transform.param<i64>
          %32 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %31, %32 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %25 : !transform.any_op
      }
      %19 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %25 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %26 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %27 = num_associations %26 : (!transform.any_op) -> !transform.param<i64>
          %28 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %27, %28 : !transform.param<i64>
          %29 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %33 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %34 = transform.param.constant 3 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %33, %34 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %35 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %35 : !transform.param<i64>
          }
          %30 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %33 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %34 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %29, %34 : !transform.param<i64>
              %35 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %29, %35 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %33 : !transform.any_op
          }
          %31 = num_associations %30 : (!transform.any_op) -> !transform.param<i64>
          %32 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %31, %32 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %25 : !transform.any_op
      }
      %20 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %25 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %26 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %27 = num_associations %26 : (!transform.any_op) -> !transform.param<i64>
          %28 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %27, %28 : !transform.param<i64>
          %29 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %33 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %34 = transform.param.constant 3 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %33, %34 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %35 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %35 : !transform.param<i64>
          }
          %30 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %33 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %34 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %29, %34 : !transform.param<i64>
              %35 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %29, %35 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %33 : !transform.any_op
          }
          %31 = num_associations %30 : (!transform.any_op) -> !transform.param<i64>
          %32 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %31, %32 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %25 : !transform.any_op
      }
      %21 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %25 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %26 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %27 = num_associations %26 : (!transform.any_op) -> !transform.param<i64>
          %28 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %27, %28 : !transform.param<i64>
          %29 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %33 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %34 = transform.param.constant 4 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %33, %34 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %35 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %35 : !transform.param<i64>
          }
          %30 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %33 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %34 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %29, %34 : !transform.param<i64>
              %35 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %29, %35 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %33 : !transform.any_op
          }
          %31 = num_associations %30 : (!transform.any_op) -> !transform.param<i64>
          %32 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %31, %32 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %25 : !transform.any_op
      }
      %22 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %25 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %26 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %27 = num_associations %26 : (!transform.any_op) -> !transform.param<i64>
          %28 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %27, %28 : !transform.param<i64>
          %29 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %33 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %34 = transform.param.constant 4 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %33, %34 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %35 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %35 : !transform.param<i64>
          }
          %30 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %33 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %34 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %29, %34 : !transform.param<i64>
              %35 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %29, %35 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %33 : !transform.any_op
          }
          %31 = num_associations %30 : (!transform.any_op) -> !transform.param<i64>
          %32 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %31, %32 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %25 : !transform.any_op
      }
      %23 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %25 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %26 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %27 = num_associations %26 : (!transform.any_op) -> !transform.param<i64>
          %28 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %27, %28 : !transform.param<i64>
          %29 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %33 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %34 = transform.param.constant 5 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %33, %34 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %35 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %35 : !transform.param<i64>
          }
          %30 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %33 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %34 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %29, %34 : !transform.param<i64>
              %35 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %29, %35 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %33 : !transform.any_op
          }
          %31 = num_associations %30 : (!transform.any_op) -> !transform.param<i64>
          %32 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %31, %32 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %25 : !transform.any_op
      }
      %24 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %25 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %26 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %27 = num_associations %26 : (!transform.any_op) -> !transform.param<i64>
          %28 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %27, %28 : !transform.param<i64>
          %29 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %33 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %34 = transform.param.constant 5 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %33, %34 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %35 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %35 : !transform.param<i64>
          }
          %30 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %33 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %34 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %29, %34 : !transform.param<i64>
              %35 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %29, %35 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %33 : !transform.any_op
          }
          %31 = num_associations %30 : (!transform.any_op) -> !transform.param<i64>
          %32 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %31, %32 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %25 : !transform.any_op
      }
      transform.foreach %16 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops = transform.structured.tile_using_for %arg2 tile_sizes [16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %25 = transform.sequence %loops : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %26 = transform.foreach %25 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %26 tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %27 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %28 = transform.foreach %27 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
      }
      transform.foreach %17 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:2 = transform.structured.tile_using_for %arg2 tile_sizes [1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
        %25 = transform.sequence %loops#1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %26 = transform.foreach %25 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %26 tile_sizes [0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %27 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %28 = transform.foreach %27 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
      }
      transform.foreach %18 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops = transform.structured.tile_using_for %arg2 tile_sizes [16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %25 = transform.sequence %loops : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %26 = transform.foreach %25 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %26 tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %27 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %28 = transform.foreach %27 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
      }
      transform.foreach %19 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:3 = transform.structured.tile_using_for %arg2 tile_sizes [1, 1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
        %25 = transform.sequence %loops#2 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %26 = transform.foreach %25 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %26 tile_sizes [0, 0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %27 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %28 = transform.foreach %27 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
      }
      transform.foreach %20 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:2 = transform.structured.tile_using_for %arg2 tile_sizes [1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
        %25 = transform.sequence %loops#1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %26 = transform.foreach %25 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %26 tile_sizes [0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %27 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %28 = transform.foreach %27 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
      }
      transform.foreach %21 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:4 = transform.structured.tile_using_for %arg2 tile_sizes [1, 1, 1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
        %25 = transform.sequence %loops#3 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %26 = transform.foreach %25 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %26 tile_sizes [0, 0, 0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %27 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %28 = transform.foreach %27 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
      }
      transform.foreach %22 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:3 = transform.structured.tile_using_for %arg2 tile_sizes [1, 1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
        %25 = transform.sequence %loops#2 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %26 = transform.foreach %25 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %26 tile_sizes [0, 0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %27 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %28 = transform.foreach %27 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
      }
      transform.foreach %23 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:5 = transform.structured.tile_using_for %arg2 tile_sizes [1, 1, 1, 1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
        %25 = transform.sequence %loops#4 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %26 = transform.foreach %25 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %26 tile_sizes [0, 0, 0, 0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %27 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %28 = transform.foreach %27 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
      }
      transform.foreach %24 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:4 = transform.structured.tile_using_for %arg2 tile_sizes [1, 1, 1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
        %25 = transform.sequence %loops#3 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %26 = transform.foreach %25 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %26 tile_sizes [0, 0, 0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %27 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %29 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %30 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %30 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %29 : !transform.any_op
        }
        %28 = transform.foreach %27 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %29 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %29 : !transform.any_op
        }
      }
    }
    %8 = transform.apply_registered_pass "canonicalize" to %4 : (!transform.any_op) -> !transform.any_op
    %9 = transform.apply_registered_pass "iree-codegen-generic-vectorization" with options = {"max-vector-size" = 65 : i64, "use-configured-vector-sizes" = false} to %8 : (!transform.any_op) -> !transform.any_op
    %10 = transform.structured.match attributes {tt.narrow} in %9 : (!transform.any_op) -> !transform.any_op
    %11 = transform.get_parent_op %10 <isolated_from_above, deduplicate> : (!transform.any_op) -> !transform.any_op
    %12 = transform.sequence %9 : !transform.any_op -> !transform.any_op failures(suppress) {
    ^bb0(%arg1: !transform.any_op):
      %16 = sequence %arg1 : !transform.any_op -> !transform.any_op failures(propagate) {
      ^bb0(%arg2: !transform.any_op):
        transform.match.operation_empty %11 : !transform.any_op
        yield %arg2 : !transform.any_op
      }
      yield %16 : !transform.any_op
    }
    transform.apply_patterns to %11 {
      transform.apply_patterns.vector.cast_away_vector_leading_one_dim
    } {transform.silence_tracking_failures} : !transform.any_op
    transform.apply_patterns to %11 {
      transform.apply_patterns.vector.flatten_vector_transfer_ops
    } {transform.silence_tracking_failures} : !transform.any_op
    %13 = transform.apply_registered_pass "iree-llvmgpu-vector-flattening" to %11 : (!transform.any_op) -> !transform.any_op
    %14 = transform.merge_handles deduplicate %13, %12 : !transform.any_op
    %15 = transform.apply_registered_pass "iree-codegen-llvmcpu-vector-lowering-pipeline" to %14 : (!transform.any_op) -> !transform.any_op
    transform.yield 
  }

  // Keeps IREE's multi-use fusion from computing only a part of a result.
  transform.named_sequence @isolate_partial_reads(%arg0: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["util.func"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    transform.foreach %0 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %4 = transform.structured.match ops{["linalg.generic"]} in %arg1 : (!transform.any_op) -> !transform.any_op
      %5 = transform.foreach %4 : !transform.any_op -> !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %7 = transform.sequence %arg2 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %8 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            transform.match.structured failures(propagate) %arg4 : !transform.any_op {
            ^bb0(%arg5: !transform.any_op):
              transform.match.structured.dim %arg5[all] parallel : !transform.any_op
            }
            %9 = transform.match.structured failures(suppress) %arg4 : (!transform.any_op) -> !transform.param<i64> {
            ^bb0(%arg5: !transform.any_op):
              transform.match.structured.input %arg5[all] projected_permutation : !transform.any_op
              %23 = transform.match.structured.rank %arg5 : (!transform.any_op) -> !transform.param<i64>
              transform.match.structured.yield %23 : !transform.param<i64>
            }
            %10 = num_associations %9 : (!transform.param<i64>) -> !transform.param<i64>
            %11 = transform.param.constant 0 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %10, %11 : !transform.param<i64>
            %12 = get_operand %arg4[all] : (!transform.any_op) -> !transform.any_value
            %13 = foreach %12 : !transform.any_value -> !transform.any_op {
            ^bb0(%arg5: !transform.any_value):
              %23 = transform.sequence %arg4 : !transform.any_op -> !transform.any_op failures(suppress) {
              ^bb0(%arg6: !transform.any_op):
                %24 = get_defining_op %arg5 : (!transform.any_value) -> !transform.any_op
                yield %24 : !transform.any_op
              }
              transform.yield %23 : !transform.any_op
            }
            %14 = merge_handles deduplicate %13 : !transform.any_op
            %15 = select "hal.tensor.import" in %14 : (!transform.any_op) -> !transform.any_op
            %16 = select "util.global.load" in %14 : (!transform.any_op) -> !transform.any_op
            %17 = select "arith.constant" in %14 : (!transform.any_op) -> !transform.any_op
            %18 = select "tensor.empty" in %14 : (!transform.any_op) -> !transform.any_op
            %19 = select "linalg.fill" in %14 : (!transform.any_op) -> !transform.any_op
            %20 = merge_handles deduplicate %15, %16, %17, %18, %19 : !transform.any_op
            %21 = num_associations %14 : (!transform.any_op) -> !transform.param<i64>
            %22 = num_associations %20 : (!transform.any_op) -> !transform.param<i64>
            transform.match.param.cmpi gt %21, %22 : !transform.param<i64>
            yield %arg4 : !transform.any_op
          }
          yield %8 : !transform.any_op
        }
        transform.yield %7 : !transform.any_op
      }
      %function, %call = transform.loop.outline %5 func_name = "tt.part" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %6 = transform.param.constant "private" -> !transform.any_param
      transform.annotate %function "sym_visibility" = %6 : !transform.any_op, !transform.any_param
      transform.annotate %function "tt.part" : !transform.any_op
    }
    %1 = transform.structured.match ops{["func.func"]} attributes {tt.part} in %arg0 : (!transform.any_op) -> !transform.any_op
    %2 = transform.get_parent_op %1 <deduplicate> : (!transform.any_op) -> !transform.any_op
    transform.foreach %1 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.apply_patterns to %arg1 {
        transform.apply_patterns.linalg.fold_unit_extent_dims_via_reshapes
      } {transform.silence_tracking_failures} : !transform.any_op
      %4 = transform.structured.match ops{["linalg.generic"]} in %arg1 : (!transform.any_op) -> !transform.any_op
      %5 = transform.foreach %4 : !transform.any_op -> !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %8 = transform.sequence %arg2 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %9 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            transform.match.structured failures(propagate) %arg4 : !transform.any_op {
            ^bb0(%arg5: !transform.any_op):
              transform.match.structured.dim %arg5[all] parallel : !transform.any_op
            }
            %10 = transform.match.structured failures(suppress) %arg4 : (!transform.any_op) -> !transform.param<i64> {
            ^bb0(%arg5: !transform.any_op):
              transform.match.structured.input %arg5[all] projected_permutation : !transform.any_op
              %13 = transform.match.structured.rank %arg5 : (!transform.any_op) -> !transform.param<i64>
              transform.match.structured.yield %13 : !transform.param<i64>
            }
            %11 = num_associations %10 : (!transform.param<i64>) -> !transform.param<i64>
            %12 = transform.param.constant 0 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %11, %12 : !transform.param<i64>
            yield %arg4 : !transform.any_op
          }
          yield %9 : !transform.any_op
        }
        transform.yield %8 : !transform.any_op
      }
      %6 = transform.get_parent_op %5 <isolated_from_above, deduplicate> : (!transform.any_op) -> !transform.any_op
      %7 = transform.apply_registered_pass "iree-dispatch-creation-form-dispatch-regions" to %6 : (!transform.any_op) -> !transform.any_op
    }
    %3 = transform.apply_registered_pass "inline" with options = {"default-pipeline" = ""} to %2 : (!transform.any_op) -> !transform.any_op
    transform.yield 
  }

  // Finds the ops by position, and fails on a payload that the steps were not made for.
  transform.named_sequence @find_ops(%arg0: !transform.any_op {transform.readonly}) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op) {
    %0 = transform.structured.match ops{["linalg.fill", "linalg.generic"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %1:6 = transform.split_handle %0 pass_through_empty_handle = false {tt.error = "this script was made for another payload, which had 6 ops: 2 linalg.fill, 4 linalg.generic"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    %2 = transform.merge_handles %1#0, %1#3 : !transform.any_op
    %3 = transform.foreach %2 : !transform.any_op -> !transform.any_value {
    ^bb0(%arg1: !transform.any_op):
      transform.match.operation_name %arg1 ["linalg.fill"] {tt.error = "this script was made for another payload: op #0 was a linalg.fill"} : !transform.any_op
      %38 = transform.get_operand %arg1[all] : (!transform.any_op) -> !transform.any_value
      %39:2 = transform.split_handle %38 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #0 was a linalg.fill of 2 operands"} : (!transform.any_value) -> (!transform.any_value, !transform.any_value)
      %40 = transform.structured.match ops{["linalg.fill"]} filter_result_type = tensor<1024xf32> filter_operand_types = [f32, tensor<1024xf32>] in %arg1 : (!transform.any_op) -> !transform.any_op
      %41 = transform.split_handle %40 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #0 was of other sizes or types: f32, 1024xf32 -> 1024xf32"} : (!transform.any_op) -> !transform.any_op
      %42 = transform.structured.match ops{["linalg.fill"]} attributes {operandSegmentSizes = array<i32: 1, 1>} in %arg1 : (!transform.any_op) -> !transform.any_op
      %43 = transform.split_handle %42 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #0 was a linalg.fill with other index maps or attributes"} : (!transform.any_op) -> !transform.any_op
      %44 = transform.get_producer_of_operand %arg1[1] {tt.error = "this script was made for another payload: op #0 was given an empty tensor as operand 1"} : (!transform.any_op) -> !transform.any_op
      transform.match.operation_name %44 ["tensor.empty"] {tt.error = "this script was made for another payload: op #0 was given an empty tensor as operand 1"} : !transform.any_op
      %45 = transform.get_operand %44[all] : (!transform.any_op) -> !transform.any_value
      %inputs, %outputs = transform.iree.match.cast_compatible_dag_from_root %arg1 attributes {tt.error = "this script was made for another payload: op #0 was a linalg.fill with another body: its scalar ops, their operands or a constant differ"} {
      ^bb0(%arg2: f32, %arg3: tensor<1024xf32>):
        %47 = linalg.fill ins(%arg2 : f32) outs(%arg3 : tensor<1024xf32>) -> tensor<1024xf32>
      } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
      %46 = transform.merge_handles %38, %45 : !transform.any_value
      transform.yield %46 : !transform.any_value
    }
    %4:4 = transform.split_handle %3 pass_through_empty_handle = false : (!transform.any_value) -> (!transform.any_value, !transform.any_value, !transform.any_value, !transform.any_value)
    %5 = transform.foreach %1#1 : !transform.any_op -> !transform.any_value {
    ^bb0(%arg1: !transform.any_op):
      transform.match.operation_name %arg1 ["linalg.generic"] {tt.error = "this script was made for another payload: op #1 was a linalg.generic"} : !transform.any_op
      %38 = transform.get_operand %arg1[all] : (!transform.any_op) -> !transform.any_value
      %39:2 = transform.split_handle %38 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #1 was a linalg.generic of 2 operands"} : (!transform.any_value) -> (!transform.any_value, !transform.any_value)
      %40 = transform.structured.match ops{["linalg.generic"]} filter_result_type = tensor<1024xf32> filter_operand_types = [tensor<1024x1024xf32>, tensor<1024xf32>] in %arg1 : (!transform.any_op) -> !transform.any_op
      %41 = transform.split_handle %40 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #1 was of other sizes or types: 1024x1024xf32, 1024xf32 -> 1024xf32"} : (!transform.any_op) -> !transform.any_op
      %42 = transform.structured.match ops{["linalg.generic"]} attributes {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>], operandSegmentSizes = array<i32: 1, 1>} in %arg1 : (!transform.any_op) -> !transform.any_op
      %43 = transform.split_handle %42 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #1 was a linalg.generic with other index maps or attributes"} : (!transform.any_op) -> !transform.any_op
      %inputs, %outputs = transform.iree.match.cast_compatible_dag_from_root %arg1 attributes {tt.error = "this script was made for another payload: op #1 was a linalg.generic with another body: its scalar ops, their operands or a constant differ"} {
      ^bb0(%arg2: tensor<1024x1024xf32>, %arg3: tensor<1024xf32>):
        %45 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg2 : tensor<1024x1024xf32>) outs(%arg3 : tensor<1024xf32>) {
        ^bb0(%in: f32, %out: f32):
          %46 = arith.maximumf %out, %in : f32
          linalg.yield %46 : f32
        } -> tensor<1024xf32>
      } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
      %44 = transform.merge_handles %38 : !transform.any_value
      transform.yield %44 : !transform.any_value
    }
    %6:2 = transform.split_handle %5 pass_through_empty_handle = false : (!transform.any_value) -> (!transform.any_value, !transform.any_value)
    %7 = transform.foreach %1#2 : !transform.any_op -> !transform.any_value {
    ^bb0(%arg1: !transform.any_op):
      transform.match.operation_name %arg1 ["linalg.generic"] {tt.error = "this script was made for another payload: op #2 was a linalg.generic"} : !transform.any_op
      %38 = transform.get_operand %arg1[all] : (!transform.any_op) -> !transform.any_value
      %39:3 = transform.split_handle %38 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #2 was a linalg.generic of 3 operands"} : (!transform.any_value) -> (!transform.any_value, !transform.any_value, !transform.any_value)
      %40 = transform.structured.match ops{["linalg.generic"]} filter_result_type = tensor<1024x1024xf32> filter_operand_types = [tensor<1024x1024xf32>, tensor<1024xf32>, tensor<1024x1024xf32>] in %arg1 : (!transform.any_op) -> !transform.any_op
      %41 = transform.split_handle %40 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #2 was of other sizes or types: 1024x1024xf32, 1024xf32, 1024x1024xf32 -> 1024x1024xf32"} : (!transform.any_op) -> !transform.any_op
      %42 = transform.structured.match ops{["linalg.generic"]} attributes {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 2, 1>} in %arg1 : (!transform.any_op) -> !transform.any_op
      %43 = transform.split_handle %42 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #2 was a linalg.generic with other index maps or attributes"} : (!transform.any_op) -> !transform.any_op
      %44 = transform.get_producer_of_operand %arg1[2] {tt.error = "this script was made for another payload: op #2 was given an empty tensor as operand 2"} : (!transform.any_op) -> !transform.any_op
      transform.match.operation_name %44 ["tensor.empty"] {tt.error = "this script was made for another payload: op #2 was given an empty tensor as operand 2"} : !transform.any_op
      %45 = transform.get_operand %44[all] : (!transform.any_op) -> !transform.any_value
      %inputs, %outputs = transform.iree.match.cast_compatible_dag_from_root %arg1 attributes {tt.error = "this script was made for another payload: op #2 was a linalg.generic with another body: its scalar ops, their operands or a constant differ"} {
      ^bb0(%arg2: tensor<1024x1024xf32>, %arg3: tensor<1024xf32>, %arg4: tensor<1024x1024xf32>):
        %47 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg2, %arg3 : tensor<1024x1024xf32>, tensor<1024xf32>) outs(%arg4 : tensor<1024x1024xf32>) {
        ^bb0(%in: f32, %in_0: f32, %out: f32):
          %48 = arith.subf %in, %in_0 : f32
          %49 = math.exp %48 : f32
          linalg.yield %49 : f32
        } -> tensor<1024x1024xf32>
      } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
      %46 = transform.merge_handles %38, %45 : !transform.any_value
      transform.yield %46 : !transform.any_value
    }
    %8:3 = transform.split_handle %7 pass_through_empty_handle = false : (!transform.any_value) -> (!transform.any_value, !transform.any_value, !transform.any_value)
    %9 = transform.foreach %1#4 : !transform.any_op -> !transform.any_value {
    ^bb0(%arg1: !transform.any_op):
      transform.match.operation_name %arg1 ["linalg.generic"] {tt.error = "this script was made for another payload: op #4 was a linalg.generic"} : !transform.any_op
      %38 = transform.get_operand %arg1[all] : (!transform.any_op) -> !transform.any_value
      %39:2 = transform.split_handle %38 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #4 was a linalg.generic of 2 operands"} : (!transform.any_value) -> (!transform.any_value, !transform.any_value)
      %40 = transform.structured.match ops{["linalg.generic"]} filter_result_type = tensor<1024xf32> filter_operand_types = [tensor<1024x1024xf32>, tensor<1024xf32>] in %arg1 : (!transform.any_op) -> !transform.any_op
      %41 = transform.split_handle %40 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #4 was of other sizes or types: 1024x1024xf32, 1024xf32 -> 1024xf32"} : (!transform.any_op) -> !transform.any_op
      %42 = transform.structured.match ops{["linalg.generic"]} attributes {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>], operandSegmentSizes = array<i32: 1, 1>} in %arg1 : (!transform.any_op) -> !transform.any_op
      %43 = transform.split_handle %42 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #4 was a linalg.generic with other index maps or attributes"} : (!transform.any_op) -> !transform.any_op
      %inputs, %outputs = transform.iree.match.cast_compatible_dag_from_root %arg1 attributes {tt.error = "this script was made for another payload: op #4 was a linalg.generic with another body: its scalar ops, their operands or a constant differ"} {
      ^bb0(%arg2: tensor<1024x1024xf32>, %arg3: tensor<1024xf32>):
        %45 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg2 : tensor<1024x1024xf32>) outs(%arg3 : tensor<1024xf32>) {
        ^bb0(%in: f32, %out: f32):
          %46 = arith.addf %out, %in : f32
          linalg.yield %46 : f32
        } -> tensor<1024xf32>
      } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
      %44 = transform.merge_handles %38 : !transform.any_value
      transform.yield %44 : !transform.any_value
    }
    %10:2 = transform.split_handle %9 pass_through_empty_handle = false : (!transform.any_value) -> (!transform.any_value, !transform.any_value)
    %11 = transform.foreach %1#5 : !transform.any_op -> !transform.any_value {
    ^bb0(%arg1: !transform.any_op):
      transform.match.operation_name %arg1 ["linalg.generic"] {tt.error = "this script was made for another payload: op #5 was a linalg.generic"} : !transform.any_op
      %38 = transform.get_operand %arg1[all] : (!transform.any_op) -> !transform.any_value
      %39:3 = transform.split_handle %38 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #5 was a linalg.generic of 3 operands"} : (!transform.any_value) -> (!transform.any_value, !transform.any_value, !transform.any_value)
      %40 = transform.structured.match ops{["linalg.generic"]} filter_result_type = tensor<1024x1024xf32> filter_operand_types = [tensor<1024x1024xf32>, tensor<1024xf32>, tensor<1024x1024xf32>] in %arg1 : (!transform.any_op) -> !transform.any_op
      %41 = transform.split_handle %40 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #5 was of other sizes or types: 1024x1024xf32, 1024xf32, 1024x1024xf32 -> 1024x1024xf32"} : (!transform.any_op) -> !transform.any_op
      %42 = transform.structured.match ops{["linalg.generic"]} attributes {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 2, 1>} in %arg1 : (!transform.any_op) -> !transform.any_op
      %43 = transform.split_handle %42 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #5 was a linalg.generic with other index maps or attributes"} : (!transform.any_op) -> !transform.any_op
      %44 = transform.get_producer_of_operand %arg1[2] {tt.error = "this script was made for another payload: op #5 was given an empty tensor as operand 2"} : (!transform.any_op) -> !transform.any_op
      transform.match.operation_name %44 ["tensor.empty"] {tt.error = "this script was made for another payload: op #5 was given an empty tensor as operand 2"} : !transform.any_op
      %45 = transform.get_operand %44[all] : (!transform.any_op) -> !transform.any_value
      %inputs, %outputs = transform.iree.match.cast_compatible_dag_from_root %arg1 attributes {tt.error = "this script was made for another payload: op #5 was a linalg.generic with another body: its scalar ops, their operands or a constant differ"} {
      ^bb0(%arg2: tensor<1024x1024xf32>, %arg3: tensor<1024xf32>, %arg4: tensor<1024x1024xf32>):
        %47 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg2, %arg3 : tensor<1024x1024xf32>, tensor<1024xf32>) outs(%arg4 : tensor<1024x1024xf32>) {
        ^bb0(%in: f32, %in_0: f32, %out: f32):
          %48 = arith.divf %in, %in_0 : f32
          linalg.yield %48 : f32
        } -> tensor<1024x1024xf32>
      } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
      %46 = transform.merge_handles %38, %45 : !transform.any_value
      transform.yield %46 : !transform.any_value
    }
    %12:3 = transform.split_handle %11 pass_through_empty_handle = false : (!transform.any_value) -> (!transform.any_value, !transform.any_value, !transform.any_value)
    %13 = transform.merge_handles %1#0, %1#1, %1#2, %1#3, %1#4, %1#5 : !transform.any_op
    %14 = transform.get_result %13[all] : (!transform.any_op) -> !transform.any_value
    %15:6 = transform.split_handle %14 pass_through_empty_handle = false : (!transform.any_value) -> (!transform.any_value, !transform.any_value, !transform.any_value, !transform.any_value, !transform.any_value, !transform.any_value)
    transform.foreach %6#1, %15#0 : !transform.any_value, !transform.any_value {
    ^bb0(%arg1: !transform.any_value, %arg2: !transform.any_value):
      %38 = transform.merge_handles deduplicate %arg1, %arg2 : !transform.any_value
      %39 = transform.split_handle %38 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #1 had other operands, or had them in another order"} : (!transform.any_value) -> !transform.any_value
    }
    %16 = transform.merge_handles %8#0, %8#1 : !transform.any_value
    %17 = transform.merge_handles %6#0, %15#1 : !transform.any_value
    transform.foreach %16, %17 : !transform.any_value, !transform.any_value {
    ^bb0(%arg1: !transform.any_value, %arg2: !transform.any_value):
      %38 = transform.merge_handles deduplicate %arg1, %arg2 : !transform.any_value
      %39 = transform.split_handle %38 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #2 had other operands, or had them in another order"} : (!transform.any_value) -> !transform.any_value
    }
    transform.foreach %4#3, %4#1 : !transform.any_value, !transform.any_value {
    ^bb0(%arg1: !transform.any_value, %arg2: !transform.any_value):
      %38 = transform.merge_handles deduplicate %arg1, %arg2 : !transform.any_value
      %39 = transform.split_handle %38 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #3 had other operands, or had them in another order"} : (!transform.any_value) -> !transform.any_value
    }
    %18 = transform.merge_handles %10#0, %10#1 : !transform.any_value
    %19 = transform.merge_handles %15#2, %15#3 : !transform.any_value
    transform.foreach %18, %19 : !transform.any_value, !transform.any_value {
    ^bb0(%arg1: !transform.any_value, %arg2: !transform.any_value):
      %38 = transform.merge_handles deduplicate %arg1, %arg2 : !transform.any_value
      %39 = transform.split_handle %38 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #4 had other operands, or had them in another order"} : (!transform.any_value) -> !transform.any_value
    }
    %20 = transform.merge_handles %12#0, %12#1, %12#2 : !transform.any_value
    %21 = transform.merge_handles %15#2, %15#4, %8#2 : !transform.any_value
    transform.foreach %20, %21 : !transform.any_value, !transform.any_value {
    ^bb0(%arg1: !transform.any_value, %arg2: !transform.any_value):
      %38 = transform.merge_handles deduplicate %arg1, %arg2 : !transform.any_value
      %39 = transform.split_handle %38 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #5 had other operands, or had them in another order"} : (!transform.any_value) -> !transform.any_value
    }
    %22 = transform.merge_handles deduplicate %15#0, %15#1, %15#2, %15#3, %15#4, %15#5, %4#1, %6#0, %8#2 : !transform.any_value
    %23 = transform.num_associations %22 : (!transform.any_value) -> !transform.param<i64>
    %24 = transform.param.constant 9 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %23, %24 {tt.error = "this script was made for another payload: two operands that were different tensors are now the same one"} : !transform.param<i64>
    %25 = transform.get_defining_op %4#2 {tt.error = "this script was made for another payload: op #3 read another constant, 0.000000e+00 : f32"} : (!transform.any_value) -> !transform.any_op
    %26 = transform.structured.match ops{["arith.constant"]} attributes {value = 0.000000e+00 : f32} in %25 : (!transform.any_op) -> !transform.any_op
    %27 = transform.split_handle %26 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #3 read another constant, 0.000000e+00 : f32"} : (!transform.any_op) -> !transform.any_op
    %28 = transform.get_defining_op %4#0 {tt.error = "this script was made for another payload: op #0 read another constant, 0xFF800000 : f32"} : (!transform.any_value) -> !transform.any_op
    %29 = transform.structured.match ops{["arith.constant"]} attributes {value = 0xFF800000 : f32} in %28 : (!transform.any_op) -> !transform.any_op
    %30 = transform.split_handle %29 pass_through_empty_handle = false {tt.error = "this script was made for another payload: op #0 read another constant, 0xFF800000 : f32"} : (!transform.any_op) -> !transform.any_op
    %31 = transform.merge_handles %1#0, %1#1, %1#2, %1#3, %1#4 : !transform.any_op
    %32 = transform.foreach %31 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %38 = transform.get_consumers_of_result %arg1[0] : (!transform.any_op) -> !transform.any_op
      transform.yield %38 : !transform.any_op
    }
    %33 = transform.select "tensor.dim" in %32 : (!transform.any_op) -> !transform.any_op
    %34 = transform.merge_handles deduplicate %1#0, %1#1, %1#2, %1#3, %1#4, %1#5, %33 : !transform.any_op
    %35 = transform.merge_handles deduplicate %34, %32 : !transform.any_op
    %36 = transform.num_associations %35 : (!transform.any_op) -> !transform.param<i64>
    %37 = transform.num_associations %34 : (!transform.any_op) -> !transform.param<i64>
    transform.match.param.cmpi eq %36, %37 {tt.error = "this script was made for another payload: a result that only scheduled ops read now has another user"} : !transform.param<i64>
    transform.yield %1#0, %1#1, %1#2, %1#3, %1#4, %1#5 : !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op
  }
}
