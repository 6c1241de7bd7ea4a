#map = affine_map<(d0, d1, d2) -> (d0, d2)>
#map1 = affine_map<(d0, d1, d2) -> (d2, d1)>
#map2 = affine_map<(d0, d1, d2) -> (d0, d1)>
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
  transform.named_sequence @__transform_main(%arg0: !transform.any_op {transform.consumed}) {
    %0 = transform.include @normalise failures(propagate) (%arg0) : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.match ops{["linalg.fill", "linalg.matmul"]} in %0 : (!transform.any_op) -> !transform.any_op
    %2 = transform.num_associations %1 : (!transform.any_op) -> !transform.param<i64>
    %3 = transform.param.constant 2 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %2, %3 {tt.error = "this script was made for another payload, which had 2 ops"} : !transform.param<i64>
    %4:2 = transform.split_handle %1 : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.sequence %0 : !transform.any_op failures(propagate) {
    ^bb0(%arg1: !transform.any_op):
      %11 = transform.structured.match ops{["linalg.matmul"]} attributes {indexing_maps = [#map, #map1, #map2], operandSegmentSizes = array<i32: 2, 1>} filter_result_type = tensor<64x64xf32> filter_operand_types = [tensor<64x96xf32>, tensor<96x64xf32>, tensor<64x64xf32>] in %4#1 : (!transform.any_op) -> !transform.any_op
      %12 = num_associations %11 : (!transform.any_op) -> !transform.param<i64>
      %13 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %12, %13 {tt.error = "this script was made for another payload: op #1 differs"} : !transform.param<i64>
      %14 = get_producer_of_operand %4#1[2] : (!transform.any_op) -> !transform.any_op
      %15 = merge_handles deduplicate %14, %4#0 : !transform.any_op
      %16 = num_associations %15 : (!transform.any_op) -> !transform.param<i64>
      %17 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %16, %17 {tt.error = "this script was made for another payload: op #1 differs"} : !transform.param<i64>
      %18 = get_consumers_of_result %4#1[0] : (!transform.any_op) -> !transform.any_op
      %19 = num_associations %18 : (!transform.any_op) -> !transform.param<i64>
      %20 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %19, %20 {tt.error = "this script was made for another payload: op #1 differs"} : !transform.param<i64>
      %21 = transform.structured.match ops{["linalg.fill"]} attributes {operandSegmentSizes = array<i32: 1, 1>} filter_result_type = tensor<64x64xf32> filter_operand_types = [f32, tensor<64x64xf32>] in %4#0 : (!transform.any_op) -> !transform.any_op
      %22 = num_associations %21 : (!transform.any_op) -> !transform.param<i64>
      %23 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %22, %23 {tt.error = "this script was made for another payload: op #0 differs"} : !transform.param<i64>
      %24 = get_producer_of_operand %4#0[1] : (!transform.any_op) -> !transform.any_op
      transform.match.operation_name %24 ["tensor.empty"] {tt.error = "this script was made for another payload: op #0 differs"} : !transform.any_op
      %25 = get_consumers_of_result %4#0[0] : (!transform.any_op) -> !transform.any_op
      %26 = num_associations %25 : (!transform.any_op) -> !transform.param<i64>
      %27 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %26, %27 {tt.error = "this script was made for another payload: op #0 differs"} : !transform.param<i64>
      %28 = get_producer_of_operand %4#0[0] : (!transform.any_op) -> !transform.any_op
      %29 = transform.structured.match ops{["arith.constant"]} attributes {value = 0.000000e+00 : f32} filter_result_type = f32 filter_operand_types = [] in %28 : (!transform.any_op) -> !transform.any_op
      %30 = num_associations %29 : (!transform.any_op) -> !transform.param<i64>
      %31 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %30, %31 {tt.error = "this script was made for another payload: op #0 differs"} : !transform.param<i64>
    }
    %tiled_op, %forall_op = transform.structured.tile_using_forall %4#1 tile_sizes [32, 32](mapping = [#iree_codegen.local_mapping<1>, #iree_codegen.local_mapping<0>]) : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.apply_dce to %forall_op : !transform.any_op
    %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %4#0 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %5 = transform.structured.match attributes {tt.glue} in %forall_op : (!transform.any_op) -> !transform.any_op
    %6 = transform.structured.generalize %5 : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %forall_op {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.scf.for_loop_canonicalization
      transform.apply_patterns.tensor.fold_tensor_empty
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } apply_cse {transform.silence_tracking_failures} : !transform.any_op
    %7 = transform.param.constant 0 : i64 -> !transform.any_param
    transform.annotate %forall_op "tt.step" = %7 : !transform.any_op, !transform.any_param
    %8 = transform.param.constant 67 : i64 -> !transform.any_param
    transform.annotate %forall_op "tt.line" = %8 : !transform.any_op, !transform.any_param
    %9 = transform.structured.match attributes {tt.glue} in %0 : (!transform.any_op) -> !transform.any_op
    %10 = transform.structured.generalize %9 : (!transform.any_op) -> !transform.any_op
    transform.apply_dce to %0 : !transform.any_op
    transform.yield 
  }
}
