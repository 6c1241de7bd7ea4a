#map = affine_map<(d0, d1, d2) -> (d0, d2)>
#map1 = affine_map<(d0, d1, d2) -> (d2, d1)>
#map2 = affine_map<(d0, d1, d2) -> (d0, d1)>
#translation = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<"iree-codegen-generic-vectorization{enable-vector-masking=true use-configured-vector-sizes=false max-vector-size=1025},canonicalize,cse,iree-codegen-optimize-tensor-insert-extract-slices,canonicalize,cse,iree-codegen-llvmcpu-bufferization-pipeline,iree-codegen-remove-single-iteration-loop,iree-codegen-llvmcpu-vector-lowering-pipeline,lower-affine,iree-codegen-pad-dynamic-alloc">>
#translation1 = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<"iree-codegen-lowering-config-interpreter,canonicalize,cse,iree-codegen-llvmcpu-bufferization-pipeline,iree-codegen-remove-single-iteration-loop,iree-codegen-llvmcpu-vector-lowering-pipeline,lower-affine,iree-codegen-pad-dynamic-alloc">>
#compilation = #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{}>, translation_info = #translation>
#compilation1 = #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{lowering_strategy = "undo_reshapes"}>, translation_info = #translation1>
module {
  module attributes {tt.payload = 1 : i64} {
    util.func public @main(%arg0: tensor<64x96xf32>, %arg1: tensor<96x64xf32>) -> tensor<64x64xf32> {
      %cst = arith.constant 0.000000e+00 : f32
      %0 = tensor.empty() : tensor<64x64xf32>
      %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<64x64xf32>) -> tensor<64x64xf32>
      %2 = linalg.matmul ins(%arg0, %arg1 : tensor<64x96xf32>, tensor<96x64xf32>) outs(%1 : tensor<64x64xf32>) -> tensor<64x64xf32>
      util.return %2 : tensor<64x64xf32>
    }
  }
  module attributes {transform.with_named_sequence, tt.format = 1 : i64} {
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
      transform.foreach %9 : !transform.any_op {
      ^bb0(%arg1: !transform.any_op):
        %14 = transform.structured.match ops{["linalg.transpose", "linalg.broadcast"]} in %arg1 : (!transform.any_op) -> !transform.any_op
        %15 = transform.structured.generalize %14 : (!transform.any_op) -> !transform.any_op
        %16 = transform.collect_matching @rereads_input_0 in %arg1 : (!transform.any_op) -> !transform.any_op
        %17 = transform.iree.copy_tensor_operand %16[0] : (!transform.any_op) -> !transform.any_op
        transform.annotate %17 "tt.barrier" : !transform.any_op
        %18 = transform.collect_matching @rereads_input_1 in %arg1 : (!transform.any_op) -> !transform.any_op
        %19 = transform.iree.copy_tensor_operand %18[1] : (!transform.any_op) -> !transform.any_op
        transform.annotate %19 "tt.barrier" : !transform.any_op
        %20 = transform.collect_matching @rereads_input_2 in %arg1 : (!transform.any_op) -> !transform.any_op
        %21 = transform.iree.copy_tensor_operand %20[2] : (!transform.any_op) -> !transform.any_op
        transform.annotate %21 "tt.barrier" : !transform.any_op
        %22 = transform.apply_registered_pass "iree-dispatch-creation-elementwise-op-fusion" with options = {"fuse-truncate-ops" = true} to %arg1 : (!transform.any_op) -> !transform.any_op
        %23 = transform.structured.match ops{["linalg.copy"]} attributes {tt.barrier} in %22 : (!transform.any_op) -> !transform.any_op
        %24 = transform.structured.generalize %23 : (!transform.any_op) -> !transform.any_op
        %25 = transform.apply_registered_pass "canonicalize" to %22 : (!transform.any_op) -> !transform.any_op
        transform.sequence %25 : !transform.any_op failures(suppress) {
        ^bb0(%arg2: !transform.any_op):
          %27 = collect_matching @has_no_inputs in %arg2 : (!transform.any_op) -> !transform.any_op
          %28 = transform.structured.specialize %27 : (!transform.any_op) -> !transform.any_op
        }
        %26 = transform.apply_registered_pass "iree-dispatch-creation-sink-reshapes" to %25 : (!transform.any_op) -> !transform.any_op
      }
      %10 = transform.apply_registered_pass "inline" to %8 : (!transform.any_op) -> !transform.any_op
      %11 = transform.apply_registered_pass "cse" to %10 : (!transform.any_op) -> !transform.any_op
      %12 = transform.apply_registered_pass "canonicalize" to %11 : (!transform.any_op) -> !transform.any_op
      %13 = transform.apply_registered_pass "symbol-dce" to %12 : (!transform.any_op) -> !transform.any_op
      transform.yield %13 : !transform.any_op
    }
    transform.named_sequence @undo_reshapes(%arg0: !transform.any_op {transform.readonly}) {
      transform.apply_patterns to %arg0 {
        transform.apply_patterns.tensor.reassociative_reshape_folding
      } {transform.silence_tracking_failures} : !transform.any_op
      transform.yield 
    }
    transform.named_sequence @__transform_main(%arg0: !transform.any_op {transform.readonly}) {
      %0 = transform.structured.match attributes {tt.payload = 1 : i64} in %arg0 : (!transform.any_op) -> !transform.any_op
      %1 = transform.include @normalise failures(propagate) (%0) : (!transform.any_op) -> !transform.any_op
      %2 = transform.structured.match ops{["linalg.fill", "linalg.matmul"]} in %1 : (!transform.any_op) -> !transform.any_op
      %3 = transform.num_associations %2 : (!transform.any_op) -> !transform.param<i64>
      %4 = transform.param.constant 2 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %3, %4 {tt.error = "this script was made for another payload, which had 2 ops"} : !transform.param<i64>
      %5:2 = transform.split_handle %2 : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.sequence %1 : !transform.any_op failures(propagate) {
      ^bb0(%arg1: !transform.any_op):
        %60 = transform.structured.match ops{["linalg.matmul"]} attributes {indexing_maps = [#map, #map1, #map2], operandSegmentSizes = array<i32: 2, 1>} filter_result_type = tensor<64x64xf32> filter_operand_types = [tensor<64x96xf32>, tensor<96x64xf32>, tensor<64x64xf32>] in %5#1 : (!transform.any_op) -> !transform.any_op
        %61 = num_associations %60 : (!transform.any_op) -> !transform.param<i64>
        %62 = transform.param.constant 1 : i64 -> !transform.param<i64>
        transform.match.param.cmpi eq %61, %62 {tt.error = "this script was made for another payload: op #1 differs"} : !transform.param<i64>
        %63 = get_producer_of_operand %5#1[2] : (!transform.any_op) -> !transform.any_op
        %64 = merge_handles deduplicate %63, %5#0 : !transform.any_op
        %65 = num_associations %64 : (!transform.any_op) -> !transform.param<i64>
        %66 = transform.param.constant 1 : i64 -> !transform.param<i64>
        transform.match.param.cmpi eq %65, %66 {tt.error = "this script was made for another payload: op #1 differs"} : !transform.param<i64>
        %67 = get_consumers_of_result %5#1[0] : (!transform.any_op) -> !transform.any_op
        %68 = num_associations %67 : (!transform.any_op) -> !transform.param<i64>
        %69 = transform.param.constant 1 : i64 -> !transform.param<i64>
        transform.match.param.cmpi eq %68, %69 {tt.error = "this script was made for another payload: op #1 differs"} : !transform.param<i64>
        %70 = transform.structured.match ops{["linalg.fill"]} attributes {operandSegmentSizes = array<i32: 1, 1>} filter_result_type = tensor<64x64xf32> filter_operand_types = [f32, tensor<64x64xf32>] in %5#0 : (!transform.any_op) -> !transform.any_op
        %71 = num_associations %70 : (!transform.any_op) -> !transform.param<i64>
        %72 = transform.param.constant 1 : i64 -> !transform.param<i64>
        transform.match.param.cmpi eq %71, %72 {tt.error = "this script was made for another payload: op #0 differs"} : !transform.param<i64>
        %73 = get_producer_of_operand %5#0[1] : (!transform.any_op) -> !transform.any_op
        transform.match.operation_name %73 ["tensor.empty"] {tt.error = "this script was made for another payload: op #0 differs"} : !transform.any_op
        %74 = get_consumers_of_result %5#0[0] : (!transform.any_op) -> !transform.any_op
        %75 = num_associations %74 : (!transform.any_op) -> !transform.param<i64>
        %76 = transform.param.constant 1 : i64 -> !transform.param<i64>
        transform.match.param.cmpi eq %75, %76 {tt.error = "this script was made for another payload: op #0 differs"} : !transform.param<i64>
        %77 = get_producer_of_operand %5#0[0] : (!transform.any_op) -> !transform.any_op
        %78 = transform.structured.match ops{["arith.constant"]} attributes {value = 0.000000e+00 : f32} filter_result_type = f32 filter_operand_types = [] in %77 : (!transform.any_op) -> !transform.any_op
        %79 = num_associations %78 : (!transform.any_op) -> !transform.param<i64>
        %80 = transform.param.constant 1 : i64 -> !transform.param<i64>
        transform.match.param.cmpi eq %79, %80 {tt.error = "this script was made for another payload: op #0 differs"} : !transform.param<i64>
      }
      %tiled_op, %forall_op = transform.structured.tile_using_forall %5#1 tile_sizes [32, 32](mapping = [#iree_linalg_ext.split_reduction_mapping<1>, #iree_linalg_ext.split_reduction_mapping<0>]) : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.apply_dce to %forall_op : !transform.any_op
      %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %5#0 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.annotate %fused_op "tt.small" : !transform.any_op
      %transformed, %loops = transform.structured.fuse %tiled_op tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %tiled_linalg_op, %loops_0 = transform.structured.tile_using_for %transformed tile_sizes [0, 0, 1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %6 = transform.structured.match interface{LinalgOp} in %forall_op : (!transform.any_op) -> !transform.any_op
      transform.foreach %6 : !transform.any_op {
      ^bb0(%arg1: !transform.any_op):
        transform.sequence %arg1 : !transform.any_op failures(suppress) {
        ^bb0(%arg2: !transform.any_op):
          sequence %arg1 : !transform.any_op failures(propagate) {
          ^bb0(%arg3: !transform.any_op):
            %60 = select "linalg.copy" in %arg1 : (!transform.any_op) -> !transform.any_op
            %61 = select "linalg.fill" in %arg1 : (!transform.any_op) -> !transform.any_op
            %62 = merge_handles deduplicate %60, %61 : !transform.any_op
            transform.match.operation_empty %62 : !transform.any_op
            annotate %arg1 "tt.named" : !transform.any_op
          }
        }
      }
      %7 = transform.structured.match ops{["linalg.fill"]} attributes {tt.small} in %forall_op : (!transform.any_op) -> !transform.any_op
      transform.foreach %7 : !transform.any_op {
      ^bb0(%arg1: !transform.any_op):
        %60 = transform.get_consumers_of_result %arg1[0] : (!transform.any_op) -> !transform.any_op
        %61 = transform.select "linalg.copy" in %60 : (!transform.any_op) -> !transform.any_op
        %62 = transform.merge_handles deduplicate %arg1, %61 : !transform.any_op
        transform.annotate %62 "tt.named" : !transform.any_op
      }
      %8 = transform.structured.match attributes {tt.named} in %forall_op : (!transform.any_op) -> !transform.any_op
      %9 = transform.structured.generalize %8 : (!transform.any_op) -> !transform.any_op
      transform.apply_patterns to %forall_op {
        transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
        transform.apply_patterns.linalg.erase_unnecessary_inputs
        transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
      } {transform.silence_tracking_failures} : !transform.any_op
      %10 = transform.structured.match attributes {tt.glue} in %forall_op : (!transform.any_op) -> !transform.any_op
      %11 = transform.structured.generalize %10 : (!transform.any_op) -> !transform.any_op
      transform.apply_patterns to %forall_op {
        transform.apply_patterns.canonicalization
        transform.apply_patterns.scf.for_loop_canonicalization
        transform.apply_patterns.tensor.fold_tensor_empty
        transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
        transform.apply_patterns.tensor.fold_tensor_subset_ops
      } apply_cse {transform.silence_tracking_failures} : !transform.any_op
      %12 = transform.param.constant 0 : i64 -> !transform.any_param
      transform.annotate %forall_op "tt.step" = %12 : !transform.any_op, !transform.any_param
      %13 = transform.param.constant 6 : i64 -> !transform.any_param
      transform.annotate %forall_op "tt.line" = %13 : !transform.any_op, !transform.any_param
      %14 = transform.param.constant #compilation -> !transform.any_param
      transform.annotate %forall_op "compilation_info" = %14 : !transform.any_op, !transform.any_param
      transform.annotate %forall_op "tt.vectors" : !transform.any_op
      %function, %call = transform.loop.outline %forall_op func_name = "tt.group_1" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %15 = transform.param.constant "private" -> !transform.any_param
      transform.annotate %function "sym_visibility" = %15 : !transform.any_op, !transform.any_param
      %16 = transform.structured.match ops{["func.return"]} in %function : (!transform.any_op) -> !transform.any_op
      %17 = transform.iree.copy_tensor_operand %16[0] : (!transform.any_op) -> !transform.any_op
      transform.annotate %17 "tt.seed" : !transform.any_op
      %function_1, %call_2 = transform.loop.outline %17 func_name = "tt.group_2" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %18 = transform.param.constant "private" -> !transform.any_param
      transform.annotate %function_1 "sym_visibility" = %18 : !transform.any_op, !transform.any_param
      %19 = transform.apply_registered_pass "iree-dispatch-creation-form-dispatch-regions" to %function_1 : (!transform.any_op) -> !transform.any_op
      %20 = transform.get_parent_op %call : (!transform.any_op) -> !transform.any_op
      %21 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
      %22 = transform.foreach %21 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg1: !transform.any_value):
        %60 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg2: !transform.any_op):
          %61 = get_defining_op %arg1 : (!transform.any_value) -> !transform.any_op
          yield %61 : !transform.any_op
        }
        transform.yield %60 : !transform.any_op
      }
      %23 = transform.merge_handles deduplicate %22 : !transform.any_op
      %24 = transform.select "tensor.extract_slice" in %23 : (!transform.any_op) -> !transform.any_op
      %fused_op_3, %new_containing_op_4 = transform.structured.fuse_into_containing_op %24 into %20 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %25 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
      %26 = transform.foreach %25 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg1: !transform.any_value):
        %60 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg2: !transform.any_op):
          %61 = get_defining_op %arg1 : (!transform.any_value) -> !transform.any_op
          yield %61 : !transform.any_op
        }
        transform.yield %60 : !transform.any_op
      }
      %27 = transform.merge_handles deduplicate %26 : !transform.any_op
      %28 = transform.select "tensor.empty" in %27 : (!transform.any_op) -> !transform.any_op
      %fused_op_5, %new_containing_op_6 = transform.structured.fuse_into_containing_op %28 into %20 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %29 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
      %30 = transform.foreach %29 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg1: !transform.any_value):
        %60 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg2: !transform.any_op):
          %61 = get_defining_op %arg1 : (!transform.any_value) -> !transform.any_op
          yield %61 : !transform.any_op
        }
        transform.yield %60 : !transform.any_op
      }
      %31 = transform.merge_handles deduplicate %30 : !transform.any_op
      %32 = transform.select "arith.constant" in %31 : (!transform.any_op) -> !transform.any_op
      %fused_op_7, %new_containing_op_8 = transform.structured.fuse_into_containing_op %32 into %20 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %33 = transform.structured.match ops{["tensor.extract_slice", "arith.constant"]} in %20 : (!transform.any_op) -> !transform.any_op
      transform.annotate %33 "tt.inward" : !transform.any_op
      %function_9, %call_10 = transform.loop.outline %20 func_name = "tt.group_3" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %34 = transform.param.constant "private" -> !transform.any_param
      transform.annotate %function_9 "sym_visibility" = %34 : !transform.any_op, !transform.any_param
      transform.annotate %function_9 "no_inline" : !transform.any_op
      transform.annotate %function_9 "tt.shelter" : !transform.any_op
      %35 = transform.structured.match attributes {tt.glue} in %1 : (!transform.any_op) -> !transform.any_op
      %36 = transform.structured.generalize %35 : (!transform.any_op) -> !transform.any_op
      transform.apply_dce to %1 : !transform.any_op
      %37 = transform.apply_registered_pass "inline" to %1 : (!transform.any_op) -> !transform.any_op
      %38 = transform.structured.match attributes {tt.seed} in %37 : (!transform.any_op) -> !transform.any_op
      transform.foreach %38 : !transform.any_op {
      ^bb0(%arg1: !transform.any_op):
        %60 = transform.get_parent_op %arg1 <op_name = "flow.dispatch.region"> : (!transform.any_op) -> !transform.any_op
        %61 = transform.structured.match ops{["linalg.copy"]} in %60 : (!transform.any_op) -> !transform.any_op
        %62 = transform.structured.match ops{["tensor.empty"]} in %60 : (!transform.any_op) -> !transform.any_op
        transform.annotate %62 "tt.apart" : !transform.any_op
        %63 = transform.get_producer_of_operand %arg1[0] : (!transform.any_op) -> !transform.any_op
        %fused_op_11, %new_containing_op_12 = transform.structured.fuse_into_containing_op %63 into %60 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
        %64 = transform.structured.generalize %61 : (!transform.any_op) -> !transform.any_op
        transform.apply_cse to %60 : !transform.any_op
        %65 = transform.structured.match ops{["scf.forall"]} in %60 : (!transform.any_op) -> !transform.any_op
        %66 = transform.get_operand %65[all] : (!transform.any_op) -> !transform.any_value
        %67 = transform.foreach %66 : !transform.any_value -> !transform.any_op {
        ^bb0(%arg2: !transform.any_value):
          %70 = transform.sequence %65 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg3: !transform.any_op):
            %71 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
            yield %71 : !transform.any_op
          }
          transform.yield %70 : !transform.any_op
        }
        %68 = transform.merge_handles deduplicate %67 : !transform.any_op
        %69 = transform.select "tensor.empty" in %68 : (!transform.any_op) -> !transform.any_op
        %fused_op_13, %new_containing_op_14 = transform.structured.fuse_into_containing_op %69 into %60 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      }
      %39 = transform.structured.match attributes {tt.shelter} in %37 : (!transform.any_op) -> !transform.any_op
      transform.apply_patterns to %39 {
        transform.apply_patterns.canonicalization
        transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
      } {transform.silence_tracking_failures} : !transform.any_op
      %40 = transform.structured.match attributes {tt.inward} in %37 : (!transform.any_op) -> !transform.any_op
      transform.foreach %40 : !transform.any_op {
      ^bb0(%arg1: !transform.any_op):
        %60 = transform.get_parent_op %arg1 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
        %61 = transform.structured.match ops{["flow.dispatch.region"]} in %60 : (!transform.any_op) -> !transform.any_op
        transform.sequence %arg1 : !transform.any_op failures(suppress) {
        ^bb0(%arg2: !transform.any_op):
          %fused_op_11, %new_containing_op_12 = transform.structured.fuse_into_containing_op %arg2 into %61 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
        }
      }
      %41 = transform.param.constant false -> !transform.any_param
      transform.annotate %39 "no_inline" = %41 : !transform.any_op, !transform.any_param
      %42 = transform.apply_registered_pass "iree-dispatch-creation-convert-dispatch-regions-to-workgroups" to %39 : (!transform.any_op) -> !transform.any_op
      %43 = transform.apply_registered_pass "canonicalize" to %42 : (!transform.any_op) -> !transform.any_op
      %44 = transform.apply_registered_pass "iree-dispatch-creation-materialize-default-workgroup-count-region" to %43 : (!transform.any_op) -> !transform.any_op
      %45 = transform.apply_registered_pass "iree-flow-capture-dynamic-dims" to %44 : (!transform.any_op) -> !transform.any_op
      %46 = transform.apply_registered_pass "iree-flow-outline-dispatch-regions" to %37 : (!transform.any_op) -> !transform.any_op
      %47 = transform.structured.match attributes {tt.vectors} in %46 : (!transform.any_op) -> !transform.any_op
      %48 = transform.util.create_serialized_module {
      ^bb0(%arg1: !transform.any_op):
        %60 = transform.util.import_symbol @undo_reshapes into %arg1 : (!transform.any_op) -> !transform.any_op
        transform.annotate %arg1 "transform.with_named_sequence" : !transform.any_op
      } -> !transform.any_param
      %49 = transform.get_parent_op %47 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
      transform.annotate %49 "iree_codegen_external_symbols" = %48 : !transform.any_op, !transform.any_param
      %50 = transform.param.constant #compilation1 -> !transform.any_param
      transform.annotate %47 "compilation_info" = %50 : !transform.any_op, !transform.any_param
      %51 = transform.get_parent_op %47 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
      %52 = transform.apply_registered_pass "iree-codegen-generic-vectorization" with options = {"enable-vector-masking" = "true", "max-vector-size" = "1025", "use-configured-vector-sizes" = "false"} to %51 : (!transform.any_op) -> !transform.any_op
      %53 = transform.apply_registered_pass "canonicalize" to %52 : (!transform.any_op) -> !transform.any_op
      %54 = transform.apply_registered_pass "cse" to %53 : (!transform.any_op) -> !transform.any_op
      %55 = transform.apply_registered_pass "iree-codegen-optimize-tensor-insert-extract-slices" to %54 : (!transform.any_op) -> !transform.any_op
      %56 = transform.structured.match ops{["func.call"]} in %46 : (!transform.any_op) -> !transform.any_op
      %57 = transform.get_parent_op %56 <isolated_from_above, deduplicate> : (!transform.any_op) -> !transform.any_op
      transform.apply_patterns to %57 {
        transform.apply_patterns.canonicalization
        transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
      } {transform.silence_tracking_failures} : !transform.any_op
      %58 = transform.apply_registered_pass "inline" with options = {"default-pipeline" = ""} to %46 : (!transform.any_op) -> !transform.any_op
      %59 = transform.apply_registered_pass "symbol-dce" to %58 : (!transform.any_op) -> !transform.any_op
      transform.yield 
    }
  }
}
