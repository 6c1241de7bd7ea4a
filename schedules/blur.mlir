#translation = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<"iree-codegen-generic-vectorization{enable-vector-masking=true use-configured-vector-sizes=false max-vector-size=1025},canonicalize,cse,iree-codegen-optimize-tensor-insert-extract-slices,canonicalize,cse,iree-codegen-llvmcpu-bufferization-pipeline,iree-codegen-remove-single-iteration-loop,iree-codegen-llvmcpu-vector-lowering-pipeline,lower-affine,iree-codegen-pad-dynamic-alloc">>
#translation1 = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<"iree-codegen-lowering-config-interpreter,canonicalize,cse,iree-codegen-llvmcpu-bufferization-pipeline,iree-codegen-remove-single-iteration-loop,iree-codegen-llvmcpu-vector-lowering-pipeline,lower-affine,iree-codegen-pad-dynamic-alloc">>
#compilation = #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{}>, translation_info = #translation>
#compilation1 = #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{lowering_strategy = "undo_reshapes"}>, translation_info = #translation1>
module attributes {transform.with_named_sequence, tt.format = 1 : i64} {
  transform.named_sequence @has_loops_4_2(%arg0: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.structured failures(propagate) %arg0 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %0 = transform.match.structured.rank %arg1 : (!transform.any_op) -> !transform.param<i64>
      %1 = transform.param.constant 6 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %0, %1 : !transform.param<i64>
      %2 = transform.match.structured.num_inits %arg1 : (!transform.any_op) -> !transform.param<i64>
      %3 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %2, %3 : !transform.param<i64>
      %4 = transform.match.structured.num_inputs %arg1 : (!transform.any_op) -> !transform.param<i64>
      %5 = transform.param.constant 2 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %4, %5 : !transform.param<i64>
      transform.match.structured.dim %arg1[0, 1, 2, 3] parallel : !transform.any_op
      transform.match.structured.dim %arg1[except(0, 1, 2, 3)] reduction : !transform.any_op
      transform.match.structured.init %arg1[all] projected_permutation : !transform.any_op
    }
    transform.yield %arg0 : !transform.any_op
  }
  transform.named_sequence @slides_a_window(%arg0: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.structured failures(propagate) %arg0 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %batch, %output_image, %output_channel, %filter_loop, %input_channel, %depth, %strides, %dilations = transform.match.structured.classify_convolution_dims %arg1 : (!transform.any_op) -> (!transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>)
      %0 = transform.merge_handles %batch, %output_image, %filter_loop, %input_channel, %depth : !transform.param<i64>
      %1 = transform.num_associations %0 : (!transform.param<i64>) -> !transform.param<i64>
      %2 = transform.match.structured.rank %arg1 : (!transform.any_op) -> !transform.param<i64>
      transform.match.param.cmpi eq %1, %2 : !transform.param<i64>
      transform.match.structured.input %arg1[1] projected_permutation : !transform.any_op
    }
    transform.yield %arg0 : !transform.any_op
  }
  transform.named_sequence @is_named_convolution(%arg0: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %arg0 ["linalg.conv_2d_nhwc_hwcf", "linalg.conv_2d_nhwc_fhwc"] : !transform.any_op
    transform.yield %arg0 : !transform.any_op
  }
  transform.named_sequence @reads_in_step(%arg0: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.structured failures(propagate) %arg0 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.match.structured.input %arg1[all] projected_permutation : !transform.any_op
    }
    transform.yield %arg0 : !transform.any_op
  }
  transform.named_sequence @undo_reshapes(%arg0: !transform.any_op {transform.readonly}) {
    transform.apply_patterns to %arg0 {
      transform.apply_patterns.tensor.reassociative_reshape_folding
    } {transform.silence_tracking_failures} : !transform.any_op
    transform.yield 
  }
  transform.named_sequence @__transform_main(%arg0: !transform.any_op {transform.consumed}) {
    %0 = transform.structured.match interface{LinalgOp} attributes {separable_blur = true} in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.match interface{LinalgOp} attributes {separable_blur} in %arg0 : (!transform.any_op) -> !transform.any_op
    %2 = transform.structured.match interface{LinalgOp} attributes {mhlo.frontend_attributes = {separable_blur = "true"}} in %arg0 : (!transform.any_op) -> !transform.any_op
    %3 = transform.merge_handles deduplicate %0, %1, %2 : !transform.any_op
    transform.foreach %3 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.sequence %arg1 : !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        sequence %arg1 : !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %39 = transform.structured.match attributes {tt.second = "pairs_1"} in %arg1 : (!transform.any_op) -> !transform.any_op
          transform.match.operation_empty %39 : !transform.any_op
          %40 = transform.param.constant "pairs_1" -> !transform.any_param
          annotate %arg1 "tt.first" = %40 : !transform.any_op, !transform.any_param
          %41 = get_consumers_of_result %arg1[0] : (!transform.any_op) -> !transform.any_op
          %42 = transform.param.constant "pairs_1" -> !transform.any_param
          annotate %41 "tt.second" = %42 : !transform.any_op, !transform.any_param
          %43 = select "tensor.pad" in %41 : (!transform.any_op) -> !transform.any_op
          %44 = get_consumers_of_result %43[0] : (!transform.any_op) -> !transform.any_op
          %45 = transform.param.constant "pairs_1" -> !transform.any_param
          annotate %44 "tt.second" = %45 : !transform.any_op, !transform.any_param
        }
      }
    }
    %4 = transform.structured.match attributes {tt.first = "pairs_1"} in %arg0 : (!transform.any_op) -> !transform.any_op
    %5 = transform.collect_matching @has_loops_4_2 in %4 : (!transform.any_op) -> !transform.any_op
    %6 = transform.collect_matching @slides_a_window in %5 : (!transform.any_op) -> !transform.any_op
    %7 = transform.collect_matching @is_named_convolution in %5 : (!transform.any_op) -> !transform.any_op
    %8 = transform.collect_matching @reads_in_step in %5 : (!transform.any_op) -> !transform.any_op
    %9 = transform.merge_handles deduplicate %6, %7, %8 : !transform.any_op
    %10 = transform.merge_handles deduplicate %9 : !transform.any_op
    %11 = transform.num_associations %10 : (!transform.any_op) -> !transform.param<i64>
    %12 = transform.num_associations %4 : (!transform.any_op) -> !transform.param<i64>
    %13 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi gt %12, %13 {tt.error = "the payload has no op tagged separable_blur"} : !transform.param<i64>
    %14 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi gt %11, %14 {tt.error = "no op tagged separable_blur has loops that this script knows: emit the script with the payload at hand"} : !transform.param<i64>
    %15 = transform.num_associations %4 : (!transform.any_op) -> !transform.param<i64>
    transform.match.param.cmpi eq %11, %15 {tt.error = "one op tagged separable_blur has loops that this script does not know: emit the script with the payload at hand"} : !transform.param<i64>
    transform.foreach %9 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %39 = transform.get_consumers_of_result %arg1[0] : (!transform.any_op) -> !transform.any_op
      %40 = transform.num_associations %39 : (!transform.any_op) -> !transform.param<i64>
      %41 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %40, %41 {tt.error = "an op to be fused has several users: emit the script with the payload at hand"} : !transform.param<i64>
      %42 = transform.select "tensor.pad" in %39 : (!transform.any_op) -> !transform.any_op
      %43 = transform.get_consumers_of_result %42[0] : (!transform.any_op) -> !transform.any_op
      %44 = transform.num_associations %43 : (!transform.any_op) -> !transform.param<i64>
      %45 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi le %44, %45 {tt.error = "a pad to be fused has several users: emit the script with the payload at hand"} : !transform.param<i64>
      %46 = transform.merge_handles deduplicate %39, %43 : !transform.any_op
      %47 = transform.collect_matching @has_loops_4_2 in %46 : (!transform.any_op) -> !transform.any_op
      %48 = transform.collect_matching @slides_a_window in %47 : (!transform.any_op) -> !transform.any_op
      %49 = transform.collect_matching @is_named_convolution in %47 : (!transform.any_op) -> !transform.any_op
      %50 = transform.collect_matching @reads_in_step in %47 : (!transform.any_op) -> !transform.any_op
      %51 = transform.merge_handles deduplicate %48, %49, %50 : !transform.any_op
      %52 = transform.num_associations %51 : (!transform.any_op) -> !transform.param<i64>
      %53 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %52, %53 {tt.error = "a match has no consumer with the loops n y x c ky kx: emit the script with the payload at hand"} : !transform.param<i64>
      %54 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %103 = get_producer_of_operand %arg2[0] : (!transform.any_op) -> !transform.any_op
        yield %103 : !transform.any_op
      }
      %55 = transform.select "tensor.pad" in %54 : (!transform.any_op) -> !transform.any_op
      %56 = transform.match.structured failures(propagate) %51 : (!transform.any_op) -> !transform.param<i64> {
      ^bb0(%arg2: !transform.any_op):
        %103 = transform.match.structured.dim %arg2[4] : (!transform.any_op) -> !transform.param<i64>
        transform.match.structured.yield %103 : !transform.param<i64>
      }
      %57 = transform.match.structured failures(propagate) %51 : (!transform.any_op) -> !transform.param<i64> {
      ^bb0(%arg2: !transform.any_op):
        %103 = transform.match.structured.dim %arg2[5] : (!transform.any_op) -> !transform.param<i64>
        transform.match.structured.yield %103 : !transform.param<i64>
      }
      %58 = transform.match.structured failures(propagate) %arg1 : (!transform.any_op) -> !transform.param<i64> {
      ^bb0(%arg2: !transform.any_op):
        %103 = transform.match.structured.dim %arg2[4] : (!transform.any_op) -> !transform.param<i64>
        transform.match.structured.yield %103 : !transform.param<i64>
      }
      %59 = transform.match.structured failures(propagate) %arg1 : (!transform.any_op) -> !transform.param<i64> {
      ^bb0(%arg2: !transform.any_op):
        %103 = transform.match.structured.dim %arg2[5] : (!transform.any_op) -> !transform.param<i64>
        transform.match.structured.yield %103 : !transform.param<i64>
      }
      %60 = transform.sequence %51 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %103 = get_producer_of_operand %arg2[2] : (!transform.any_op) -> !transform.any_op
        yield %103 : !transform.any_op
      }
      %61 = transform.select "linalg.fill" in %60 : (!transform.any_op) -> !transform.any_op
      %62 = transform.iree.copy_tensor_operand %51[2] : (!transform.any_op) -> !transform.any_op
      %tiled_op, %forall_op = transform.structured.tile_using_forall %51 tile_sizes [1, 32, 32, 1](mapping = [#iree_linalg_ext.split_reduction_mapping<3>, #iree_linalg_ext.split_reduction_mapping<2>, #iree_linalg_ext.split_reduction_mapping<1>, #iree_linalg_ext.split_reduction_mapping<0>]) : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %62 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.apply_dce to %forall_op : !transform.any_op
      %fused_op_0, %new_containing_op_1 = transform.structured.fuse_into_containing_op %61 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.annotate %fused_op_0 "tt.small" : !transform.any_op
      %transformed, %loops:2 = transform.structured.fuse %tiled_op tile_sizes [0, 4, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
      %transformed_2, %loops_3:2 = transform.structured.fuse %transformed tile_sizes [0, 4, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
      %tiled_linalg_op, %loops_4:2 = transform.structured.tile_using_for %transformed_2 tile_sizes [0, 0, 0, 0, 1, 1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
      transform.apply_dce to %forall_op : !transform.any_op
      %fused_op_5, %new_containing_op_6 = transform.structured.fuse_into_containing_op %42 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %63 = transform.get_parent_op %fused_op_5 : (!transform.any_op) -> !transform.any_op
      %64 = transform.select "scf.if" in %63 : (!transform.any_op) -> !transform.any_op
      transform.apply_patterns to %64 {
        transform.apply_patterns.linalg.tiling_canonicalization
      } {transform.silence_tracking_failures} : !transform.any_op
      transform.scf.take_assumed_branch %64 take_else_branch : (!transform.any_op) -> ()
      %65 = transform.structured.rewrite_in_destination_passing_style %fused_op_5 : (!transform.any_op) -> !transform.any_op
      %66 = transform.get_producer_of_operand %65[1] : (!transform.any_op) -> !transform.any_op
      %67 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %103 = get_producer_of_operand %arg2[2] : (!transform.any_op) -> !transform.any_op
        yield %103 : !transform.any_op
      }
      %68 = transform.select "linalg.fill" in %67 : (!transform.any_op) -> !transform.any_op
      transform.apply_dce to %forall_op : !transform.any_op
      %fused_op_7, %new_containing_op_8 = transform.structured.fuse_into_containing_op %arg1 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.apply_dce to %forall_op : !transform.any_op
      %fused_op_9, %new_containing_op_10 = transform.structured.fuse_into_containing_op %68 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.annotate %fused_op_9 "tt.small" : !transform.any_op
      %transformed_11, %loops_12:3 = transform.structured.fuse %fused_op_7 tile_sizes [1, 1, 32, 0, 0, 0] interchange [1, 2, 0, 3, 4, 5] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
      %transformed_13, %loops_14:2 = transform.structured.fuse %transformed_11 tile_sizes [0, 0, 32, 1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
      %tiled_linalg_op_15, %loops_16:2 = transform.structured.tile_using_for %transformed_13 tile_sizes [0, 0, 0, 0, 1, 1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
      transform.apply_dce to %forall_op : !transform.any_op
      %fused_op_17, %new_containing_op_18 = transform.structured.fuse_into_containing_op %55 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %69 = transform.get_parent_op %fused_op_17 : (!transform.any_op) -> !transform.any_op
      %70 = transform.select "scf.if" in %69 : (!transform.any_op) -> !transform.any_op
      transform.apply_patterns to %70 {
        transform.apply_patterns.linalg.tiling_canonicalization
      } {transform.silence_tracking_failures} : !transform.any_op
      transform.scf.take_assumed_branch %70 take_else_branch : (!transform.any_op) -> ()
      %71 = transform.structured.rewrite_in_destination_passing_style %fused_op_17 : (!transform.any_op) -> !transform.any_op
      %72 = transform.get_producer_of_operand %71[1] : (!transform.any_op) -> !transform.any_op
      %allocated_buffer, %new_ops = transform.structured.bufferize_to_allocation %72 <memory_space = #iree_codegen.workgroup_local, bufferize_destination_only> : !transform.any_op
      %73 = transform.structured.match interface{LinalgOp} in %forall_op : (!transform.any_op) -> !transform.any_op
      transform.foreach %73 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        transform.sequence %arg2 : !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          sequence %arg2 : !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %103 = select "linalg.copy" in %arg2 : (!transform.any_op) -> !transform.any_op
            %104 = select "linalg.fill" in %arg2 : (!transform.any_op) -> !transform.any_op
            %105 = merge_handles deduplicate %103, %104 : !transform.any_op
            transform.match.operation_empty %105 : !transform.any_op
            annotate %arg2 "tt.named" : !transform.any_op
          }
        }
      }
      %74 = transform.structured.match ops{["linalg.fill"]} attributes {tt.small} in %forall_op : (!transform.any_op) -> !transform.any_op
      transform.foreach %74 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %103 = transform.get_consumers_of_result %arg2[0] : (!transform.any_op) -> !transform.any_op
        %104 = transform.select "linalg.copy" in %103 : (!transform.any_op) -> !transform.any_op
        %105 = transform.merge_handles deduplicate %arg2, %104 : !transform.any_op
        transform.annotate %105 "tt.named" : !transform.any_op
      }
      %75 = transform.structured.match attributes {tt.named} in %forall_op : (!transform.any_op) -> !transform.any_op
      %76 = transform.structured.generalize %75 : (!transform.any_op) -> !transform.any_op
      transform.apply_patterns to %forall_op {
        transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
        transform.apply_patterns.linalg.erase_unnecessary_inputs
        transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
      } {transform.silence_tracking_failures} : !transform.any_op
      transform.foreach %loops_16#1 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        transform.sequence %arg2 : !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          sequence %arg3 : !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %103 = transform.param.constant 32 : i64 -> !transform.param<i64>
            transform.match.param.cmpi le %59, %103 : !transform.param<i64>
            transform.loop.unroll_full %arg4 : !transform.any_op
          }
        }
      }
      transform.foreach %loops_16#0 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        transform.sequence %arg2 : !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          sequence %arg3 : !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %103 = transform.param.constant 32 : i64 -> !transform.param<i64>
            transform.match.param.cmpi le %58, %103 : !transform.param<i64>
            transform.loop.unroll_full %arg4 : !transform.any_op
          }
        }
      }
      transform.foreach %loops_12#1 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        transform.sequence %arg2 : !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %103 = cast %arg3 : !transform.any_op to !transform.op<"scf.for">
          %peeled_loop, %remainder_loop = transform.loop.peel %103 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
        }
      }
      transform.foreach %loops_4#1 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        transform.sequence %arg2 : !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          sequence %arg3 : !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %103 = transform.param.constant 32 : i64 -> !transform.param<i64>
            transform.match.param.cmpi le %57, %103 : !transform.param<i64>
            transform.loop.unroll_full %arg4 : !transform.any_op
          }
        }
      }
      transform.foreach %loops_4#0 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        transform.sequence %arg2 : !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          sequence %arg3 : !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %103 = transform.param.constant 32 : i64 -> !transform.param<i64>
            transform.match.param.cmpi le %56, %103 : !transform.param<i64>
            transform.loop.unroll_full %arg4 : !transform.any_op
          }
        }
      }
      transform.foreach %loops#1 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        transform.sequence %arg2 : !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %103 = cast %arg3 : !transform.any_op to !transform.op<"scf.for">
          %peeled_loop, %remainder_loop = transform.loop.peel %103 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
        }
      }
      transform.foreach %loops#0 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        transform.sequence %arg2 : !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %103 = cast %arg3 : !transform.any_op to !transform.op<"scf.for">
          %peeled_loop, %remainder_loop = transform.loop.peel %103 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
        }
      }
      %77 = transform.structured.match attributes {tt.glue} in %forall_op : (!transform.any_op) -> !transform.any_op
      %78 = transform.structured.generalize %77 : (!transform.any_op) -> !transform.any_op
      transform.apply_patterns to %forall_op {
        transform.apply_patterns.canonicalization
        transform.apply_patterns.scf.for_loop_canonicalization
        transform.apply_patterns.tensor.fold_tensor_empty
        transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
        transform.apply_patterns.tensor.fold_tensor_subset_ops
      } apply_cse {transform.silence_tracking_failures} : !transform.any_op
      %79 = transform.param.constant 2 : i64 -> !transform.any_param
      transform.annotate %forall_op "tt.step" = %79 : !transform.any_op, !transform.any_param
      %80 = transform.param.constant #compilation -> !transform.any_param
      transform.annotate %forall_op "compilation_info" = %80 : !transform.any_op, !transform.any_param
      transform.annotate %forall_op "tt.vectors" : !transform.any_op
      %function, %call = transform.loop.outline %forall_op func_name = "tt.group_1" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %81 = transform.param.constant "private" -> !transform.any_param
      transform.annotate %function "sym_visibility" = %81 : !transform.any_op, !transform.any_param
      %82 = transform.structured.match ops{["func.return"]} in %function : (!transform.any_op) -> !transform.any_op
      %83 = transform.iree.copy_tensor_operand %82[0] : (!transform.any_op) -> !transform.any_op
      transform.annotate %83 "tt.seed" : !transform.any_op
      %function_19, %call_20 = transform.loop.outline %83 func_name = "tt.group_2" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %84 = transform.param.constant "private" -> !transform.any_param
      transform.annotate %function_19 "sym_visibility" = %84 : !transform.any_op, !transform.any_param
      %85 = transform.apply_registered_pass "iree-dispatch-creation-form-dispatch-regions" to %function_19 : (!transform.any_op) -> !transform.any_op
      %86 = transform.get_parent_op %call : (!transform.any_op) -> !transform.any_op
      %87 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
      %88 = transform.foreach %87 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg2: !transform.any_value):
        %103 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %104 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
          yield %104 : !transform.any_op
        }
        transform.yield %103 : !transform.any_op
      }
      %89 = transform.merge_handles deduplicate %88 : !transform.any_op
      %90 = transform.select "tensor.extract_slice" in %89 : (!transform.any_op) -> !transform.any_op
      %fused_op_21, %new_containing_op_22 = transform.structured.fuse_into_containing_op %90 into %86 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %91 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
      %92 = transform.foreach %91 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg2: !transform.any_value):
        %103 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %104 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
          yield %104 : !transform.any_op
        }
        transform.yield %103 : !transform.any_op
      }
      %93 = transform.merge_handles deduplicate %92 : !transform.any_op
      %94 = transform.select "tensor.empty" in %93 : (!transform.any_op) -> !transform.any_op
      %fused_op_23, %new_containing_op_24 = transform.structured.fuse_into_containing_op %94 into %86 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %95 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
      %96 = transform.foreach %95 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg2: !transform.any_value):
        %103 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %104 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
          yield %104 : !transform.any_op
        }
        transform.yield %103 : !transform.any_op
      }
      %97 = transform.merge_handles deduplicate %96 : !transform.any_op
      %98 = transform.select "arith.constant" in %97 : (!transform.any_op) -> !transform.any_op
      %fused_op_25, %new_containing_op_26 = transform.structured.fuse_into_containing_op %98 into %86 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %99 = transform.structured.match ops{["tensor.extract_slice", "arith.constant"]} in %86 : (!transform.any_op) -> !transform.any_op
      transform.annotate %99 "tt.inward" : !transform.any_op
      %function_27, %call_28 = transform.loop.outline %86 func_name = "tt.group_3" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %100 = transform.param.constant "private" -> !transform.any_param
      transform.annotate %function_27 "sym_visibility" = %100 : !transform.any_op, !transform.any_param
      transform.annotate %function_27 "no_inline" : !transform.any_op
      transform.annotate %function_27 "tt.shelter" : !transform.any_op
      %101 = transform.structured.match attributes {tt.glue} in %arg0 : (!transform.any_op) -> !transform.any_op
      %102 = transform.structured.generalize %101 : (!transform.any_op) -> !transform.any_op
    }
    transform.apply_dce to %arg0 : !transform.any_op
    %16 = transform.apply_registered_pass "inline" to %arg0 : (!transform.any_op) -> !transform.any_op
    %17 = transform.structured.match attributes {tt.seed} in %16 : (!transform.any_op) -> !transform.any_op
    transform.foreach %17 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %39 = transform.get_parent_op %arg1 <op_name = "flow.dispatch.region"> : (!transform.any_op) -> !transform.any_op
      %40 = transform.structured.match ops{["linalg.copy"]} in %39 : (!transform.any_op) -> !transform.any_op
      %41 = transform.structured.match ops{["tensor.empty"]} in %39 : (!transform.any_op) -> !transform.any_op
      transform.annotate %41 "tt.apart" : !transform.any_op
      %42 = transform.get_producer_of_operand %arg1[0] : (!transform.any_op) -> !transform.any_op
      %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %42 into %39 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %43 = transform.structured.generalize %40 : (!transform.any_op) -> !transform.any_op
      transform.apply_cse to %39 : !transform.any_op
      %44 = transform.structured.match ops{["scf.forall"]} in %39 : (!transform.any_op) -> !transform.any_op
      %45 = transform.get_operand %44[all] : (!transform.any_op) -> !transform.any_value
      %46 = transform.foreach %45 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg2: !transform.any_value):
        %49 = transform.sequence %44 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %50 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
          yield %50 : !transform.any_op
        }
        transform.yield %49 : !transform.any_op
      }
      %47 = transform.merge_handles deduplicate %46 : !transform.any_op
      %48 = transform.select "tensor.empty" in %47 : (!transform.any_op) -> !transform.any_op
      %fused_op_0, %new_containing_op_1 = transform.structured.fuse_into_containing_op %48 into %39 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    }
    %18 = transform.structured.match attributes {tt.shelter} in %16 : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %18 {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } {transform.silence_tracking_failures} : !transform.any_op
    %19 = transform.structured.match attributes {tt.inward} in %16 : (!transform.any_op) -> !transform.any_op
    transform.foreach %19 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %39 = transform.get_parent_op %arg1 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
      %40 = transform.structured.match ops{["flow.dispatch.region"]} in %39 : (!transform.any_op) -> !transform.any_op
      transform.sequence %arg1 : !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %arg2 into %40 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      }
    }
    %20 = transform.param.constant false -> !transform.any_param
    transform.annotate %18 "no_inline" = %20 : !transform.any_op, !transform.any_param
    %21 = transform.apply_registered_pass "iree-dispatch-creation-convert-dispatch-regions-to-workgroups" to %18 : (!transform.any_op) -> !transform.any_op
    %22 = transform.apply_registered_pass "canonicalize" to %21 : (!transform.any_op) -> !transform.any_op
    %23 = transform.apply_registered_pass "iree-dispatch-creation-materialize-default-workgroup-count-region" to %22 : (!transform.any_op) -> !transform.any_op
    %24 = transform.apply_registered_pass "iree-flow-capture-dynamic-dims" to %23 : (!transform.any_op) -> !transform.any_op
    %25 = transform.apply_registered_pass "iree-flow-outline-dispatch-regions" to %16 : (!transform.any_op) -> !transform.any_op
    %26 = transform.structured.match attributes {tt.vectors} in %25 : (!transform.any_op) -> !transform.any_op
    %27 = transform.util.create_serialized_module {
    ^bb0(%arg1: !transform.any_op):
      %39 = transform.util.import_symbol @undo_reshapes into %arg1 : (!transform.any_op) -> !transform.any_op
      transform.annotate %arg1 "transform.with_named_sequence" : !transform.any_op
    } -> !transform.any_param
    %28 = transform.get_parent_op %26 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
    transform.annotate %28 "iree_codegen_external_symbols" = %27 : !transform.any_op, !transform.any_param
    %29 = transform.param.constant #compilation1 -> !transform.any_param
    transform.annotate %26 "compilation_info" = %29 : !transform.any_op, !transform.any_param
    %30 = transform.get_parent_op %26 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
    %31 = transform.apply_registered_pass "iree-codegen-generic-vectorization" with options = {"enable-vector-masking" = "true", "max-vector-size" = "1025", "use-configured-vector-sizes" = "false"} to %30 : (!transform.any_op) -> !transform.any_op
    %32 = transform.apply_registered_pass "canonicalize" to %31 : (!transform.any_op) -> !transform.any_op
    %33 = transform.apply_registered_pass "cse" to %32 : (!transform.any_op) -> !transform.any_op
    %34 = transform.apply_registered_pass "iree-codegen-optimize-tensor-insert-extract-slices" to %33 : (!transform.any_op) -> !transform.any_op
    %35 = transform.structured.match ops{["func.call"]} in %25 : (!transform.any_op) -> !transform.any_op
    %36 = transform.get_parent_op %35 <isolated_from_above, deduplicate> : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %36 {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } {transform.silence_tracking_failures} : !transform.any_op
    %37 = transform.apply_registered_pass "inline" with options = {"default-pipeline" = ""} to %25 : (!transform.any_op) -> !transform.any_op
    %38 = transform.apply_registered_pass "symbol-dce" to %37 : (!transform.any_op) -> !transform.any_op
    transform.yield 
  }
}
