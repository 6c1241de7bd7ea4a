#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1) -> (d0)>
#translation = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<"iree-codegen-generic-vectorization{enable-vector-masking=true use-configured-vector-sizes=false max-vector-size=1025},canonicalize,cse,iree-codegen-optimize-tensor-insert-extract-slices,canonicalize,cse,iree-codegen-llvmcpu-bufferization-pipeline,iree-codegen-remove-single-iteration-loop,iree-codegen-llvmcpu-vector-lowering-pipeline,lower-affine,iree-codegen-pad-dynamic-alloc">>
#translation1 = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<"iree-codegen-lowering-config-interpreter,canonicalize,cse,iree-codegen-llvmcpu-bufferization-pipeline,iree-codegen-remove-single-iteration-loop,iree-codegen-llvmcpu-vector-lowering-pipeline,lower-affine,iree-codegen-pad-dynamic-alloc">>
#compilation = #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{}>, translation_info = #translation>
#compilation1 = #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{lowering_strategy = "undo_reshapes"}>, translation_info = #translation1>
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
  transform.named_sequence @undo_reshapes(%arg0: !transform.any_op {transform.readonly}) {
    transform.apply_patterns to %arg0 {
      transform.apply_patterns.tensor.reassociative_reshape_folding
    } {transform.silence_tracking_failures} : !transform.any_op
    transform.yield 
  }
  transform.named_sequence @__transform_main(%arg0: !transform.any_op {transform.consumed}) {
    %0 = transform.include @normalise failures(propagate) (%arg0) : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.match ops{["linalg.fill", "linalg.generic"]} in %0 : (!transform.any_op) -> !transform.any_op
    %2 = transform.num_associations %1 : (!transform.any_op) -> !transform.param<i64>
    %3 = transform.param.constant 6 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %2, %3 {tt.error = "this script was made for another payload, which had 6 ops"} : !transform.param<i64>
    %4:6 = transform.split_handle %1 : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.sequence %0 : !transform.any_op failures(propagate) {
    ^bb0(%arg1: !transform.any_op):
      %59 = transform.structured.match ops{["linalg.generic"]} attributes {indexing_maps = [#map, #map1, #map], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 2, 1>} filter_result_type = tensor<1024x1024xf32> filter_operand_types = [tensor<1024x1024xf32>, tensor<1024xf32>, tensor<1024x1024xf32>] in %4#5 : (!transform.any_op) -> !transform.any_op
      %60 = num_associations %59 : (!transform.any_op) -> !transform.param<i64>
      %61 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %60, %61 {tt.error = "this script was made for another payload: op #5 differs"} : !transform.param<i64>
      %62 = transform.structured.match in %4#5 : (!transform.any_op) -> !transform.any_op
      %63 = num_associations %62 : (!transform.any_op) -> !transform.param<i64>
      %64 = transform.param.constant 3 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %63, %64 {tt.error = "this script was made for another payload: op #5 differs"} : !transform.param<i64>
      %65 = transform.structured.match ops{["linalg.yield"]} in %4#5 : (!transform.any_op) -> !transform.any_op
      %66 = get_producer_of_operand %65[0] : (!transform.any_op) -> !transform.any_op
      %inputs, %outputs = transform.iree.match.cast_compatible_dag_from_root %66 attributes {tt.error = "this script was made for another payload: op #5 differs"} {
      ^bb0(%arg2: f32, %arg3: f32):
        %151 = arith.divf %arg3, %arg2 : f32
      } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
      %67 = get_producer_of_operand %4#5[0] : (!transform.any_op) -> !transform.any_op
      %68 = merge_handles deduplicate %67, %4#2 : !transform.any_op
      %69 = num_associations %68 : (!transform.any_op) -> !transform.param<i64>
      %70 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %69, %70 {tt.error = "this script was made for another payload: op #5 differs"} : !transform.param<i64>
      %71 = get_producer_of_operand %4#5[1] : (!transform.any_op) -> !transform.any_op
      %72 = merge_handles deduplicate %71, %4#4 : !transform.any_op
      %73 = num_associations %72 : (!transform.any_op) -> !transform.param<i64>
      %74 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %73, %74 {tt.error = "this script was made for another payload: op #5 differs"} : !transform.param<i64>
      %75 = get_producer_of_operand %4#5[2] : (!transform.any_op) -> !transform.any_op
      transform.match.operation_name %75 ["tensor.empty"] {tt.error = "this script was made for another payload: op #5 differs"} : !transform.any_op
      %76 = get_consumers_of_result %4#5[0] : (!transform.any_op) -> !transform.any_op
      %77 = num_associations %76 : (!transform.any_op) -> !transform.param<i64>
      %78 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %77, %78 {tt.error = "this script was made for another payload: op #5 differs"} : !transform.param<i64>
      %79 = transform.structured.match ops{["linalg.generic"]} attributes {indexing_maps = [#map, #map1], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>], operandSegmentSizes = array<i32: 1, 1>} filter_result_type = tensor<1024xf32> filter_operand_types = [tensor<1024x1024xf32>, tensor<1024xf32>] in %4#4 : (!transform.any_op) -> !transform.any_op
      %80 = num_associations %79 : (!transform.any_op) -> !transform.param<i64>
      %81 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %80, %81 {tt.error = "this script was made for another payload: op #4 differs"} : !transform.param<i64>
      %82 = transform.structured.match in %4#4 : (!transform.any_op) -> !transform.any_op
      %83 = num_associations %82 : (!transform.any_op) -> !transform.param<i64>
      %84 = transform.param.constant 3 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %83, %84 {tt.error = "this script was made for another payload: op #4 differs"} : !transform.param<i64>
      %85 = transform.structured.match ops{["linalg.yield"]} in %4#4 : (!transform.any_op) -> !transform.any_op
      %86 = get_producer_of_operand %85[0] : (!transform.any_op) -> !transform.any_op
      %inputs_29, %outputs_30 = transform.iree.match.cast_compatible_dag_from_root %86 attributes {tt.error = "this script was made for another payload: op #4 differs"} {
      ^bb0(%arg2: f32, %arg3: f32):
        %151 = arith.addf %arg3, %arg2 : f32
      } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
      %87 = get_producer_of_operand %4#4[0] : (!transform.any_op) -> !transform.any_op
      %88 = merge_handles deduplicate %87, %4#2 : !transform.any_op
      %89 = num_associations %88 : (!transform.any_op) -> !transform.param<i64>
      %90 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %89, %90 {tt.error = "this script was made for another payload: op #4 differs"} : !transform.param<i64>
      %91 = get_producer_of_operand %4#4[1] : (!transform.any_op) -> !transform.any_op
      %92 = merge_handles deduplicate %91, %4#3 : !transform.any_op
      %93 = num_associations %92 : (!transform.any_op) -> !transform.param<i64>
      %94 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %93, %94 {tt.error = "this script was made for another payload: op #4 differs"} : !transform.param<i64>
      %95 = get_consumers_of_result %4#4[0] : (!transform.any_op) -> !transform.any_op
      %96 = num_associations %95 : (!transform.any_op) -> !transform.param<i64>
      %97 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %96, %97 {tt.error = "this script was made for another payload: op #4 differs"} : !transform.param<i64>
      %98 = transform.structured.match ops{["linalg.fill"]} attributes {operandSegmentSizes = array<i32: 1, 1>} filter_result_type = tensor<1024xf32> filter_operand_types = [f32, tensor<1024xf32>] in %4#3 : (!transform.any_op) -> !transform.any_op
      %99 = num_associations %98 : (!transform.any_op) -> !transform.param<i64>
      %100 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %99, %100 {tt.error = "this script was made for another payload: op #3 differs"} : !transform.param<i64>
      %101 = get_producer_of_operand %4#3[1] : (!transform.any_op) -> !transform.any_op
      transform.match.operation_name %101 ["tensor.empty"] {tt.error = "this script was made for another payload: op #3 differs"} : !transform.any_op
      %102 = get_consumers_of_result %4#3[0] : (!transform.any_op) -> !transform.any_op
      %103 = num_associations %102 : (!transform.any_op) -> !transform.param<i64>
      %104 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %103, %104 {tt.error = "this script was made for another payload: op #3 differs"} : !transform.param<i64>
      %105 = get_producer_of_operand %4#3[0] : (!transform.any_op) -> !transform.any_op
      %106 = transform.structured.match ops{["arith.constant"]} attributes {value = 0.000000e+00 : f32} filter_result_type = f32 filter_operand_types = [] in %105 : (!transform.any_op) -> !transform.any_op
      %107 = num_associations %106 : (!transform.any_op) -> !transform.param<i64>
      %108 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %107, %108 {tt.error = "this script was made for another payload: op #3 differs"} : !transform.param<i64>
      %109 = transform.structured.match ops{["linalg.generic"]} attributes {indexing_maps = [#map, #map1, #map], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 2, 1>} filter_result_type = tensor<1024x1024xf32> filter_operand_types = [tensor<1024x1024xf32>, tensor<1024xf32>, tensor<1024x1024xf32>] in %4#2 : (!transform.any_op) -> !transform.any_op
      %110 = num_associations %109 : (!transform.any_op) -> !transform.param<i64>
      %111 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %110, %111 {tt.error = "this script was made for another payload: op #2 differs"} : !transform.param<i64>
      %112 = transform.structured.match in %4#2 : (!transform.any_op) -> !transform.any_op
      %113 = num_associations %112 : (!transform.any_op) -> !transform.param<i64>
      %114 = transform.param.constant 4 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %113, %114 {tt.error = "this script was made for another payload: op #2 differs"} : !transform.param<i64>
      %115 = transform.structured.match ops{["linalg.yield"]} in %4#2 : (!transform.any_op) -> !transform.any_op
      %116 = get_producer_of_operand %115[0] : (!transform.any_op) -> !transform.any_op
      %inputs_31, %outputs_32 = transform.iree.match.cast_compatible_dag_from_root %116 attributes {tt.error = "this script was made for another payload: op #2 differs"} {
      ^bb0(%arg2: f32, %arg3: f32):
        %151 = arith.subf %arg3, %arg2 : f32
        %152 = math.exp %151 : f32
      } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
      %117 = get_producer_of_operand %4#2[1] : (!transform.any_op) -> !transform.any_op
      %118 = merge_handles deduplicate %117, %4#1 : !transform.any_op
      %119 = num_associations %118 : (!transform.any_op) -> !transform.param<i64>
      %120 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %119, %120 {tt.error = "this script was made for another payload: op #2 differs"} : !transform.param<i64>
      %121 = get_producer_of_operand %4#2[2] : (!transform.any_op) -> !transform.any_op
      transform.match.operation_name %121 ["tensor.empty"] {tt.error = "this script was made for another payload: op #2 differs"} : !transform.any_op
      %122 = get_consumers_of_result %4#2[0] : (!transform.any_op) -> !transform.any_op
      %123 = num_associations %122 : (!transform.any_op) -> !transform.param<i64>
      %124 = transform.param.constant 2 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %123, %124 {tt.error = "this script was made for another payload: op #2 differs"} : !transform.param<i64>
      %125 = transform.structured.match ops{["linalg.generic"]} attributes {indexing_maps = [#map, #map1], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>], operandSegmentSizes = array<i32: 1, 1>} filter_result_type = tensor<1024xf32> filter_operand_types = [tensor<1024x1024xf32>, tensor<1024xf32>] in %4#1 : (!transform.any_op) -> !transform.any_op
      %126 = num_associations %125 : (!transform.any_op) -> !transform.param<i64>
      %127 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %126, %127 {tt.error = "this script was made for another payload: op #1 differs"} : !transform.param<i64>
      %128 = transform.structured.match in %4#1 : (!transform.any_op) -> !transform.any_op
      %129 = num_associations %128 : (!transform.any_op) -> !transform.param<i64>
      %130 = transform.param.constant 3 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %129, %130 {tt.error = "this script was made for another payload: op #1 differs"} : !transform.param<i64>
      %131 = transform.structured.match ops{["linalg.yield"]} in %4#1 : (!transform.any_op) -> !transform.any_op
      %132 = get_producer_of_operand %131[0] : (!transform.any_op) -> !transform.any_op
      %inputs_33, %outputs_34 = transform.iree.match.cast_compatible_dag_from_root %132 attributes {tt.error = "this script was made for another payload: op #1 differs"} {
      ^bb0(%arg2: f32, %arg3: f32):
        %151 = arith.maximumf %arg3, %arg2 : f32
      } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
      %133 = get_producer_of_operand %4#1[1] : (!transform.any_op) -> !transform.any_op
      %134 = merge_handles deduplicate %133, %4#0 : !transform.any_op
      %135 = num_associations %134 : (!transform.any_op) -> !transform.param<i64>
      %136 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %135, %136 {tt.error = "this script was made for another payload: op #1 differs"} : !transform.param<i64>
      %137 = get_consumers_of_result %4#1[0] : (!transform.any_op) -> !transform.any_op
      %138 = num_associations %137 : (!transform.any_op) -> !transform.param<i64>
      %139 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %138, %139 {tt.error = "this script was made for another payload: op #1 differs"} : !transform.param<i64>
      %140 = transform.structured.match ops{["linalg.fill"]} attributes {operandSegmentSizes = array<i32: 1, 1>} filter_result_type = tensor<1024xf32> filter_operand_types = [f32, tensor<1024xf32>] in %4#0 : (!transform.any_op) -> !transform.any_op
      %141 = num_associations %140 : (!transform.any_op) -> !transform.param<i64>
      %142 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %141, %142 {tt.error = "this script was made for another payload: op #0 differs"} : !transform.param<i64>
      %143 = get_producer_of_operand %4#0[1] : (!transform.any_op) -> !transform.any_op
      transform.match.operation_name %143 ["tensor.empty"] {tt.error = "this script was made for another payload: op #0 differs"} : !transform.any_op
      %144 = get_consumers_of_result %4#0[0] : (!transform.any_op) -> !transform.any_op
      %145 = num_associations %144 : (!transform.any_op) -> !transform.param<i64>
      %146 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %145, %146 {tt.error = "this script was made for another payload: op #0 differs"} : !transform.param<i64>
      %147 = get_producer_of_operand %4#0[0] : (!transform.any_op) -> !transform.any_op
      %148 = transform.structured.match ops{["arith.constant"]} attributes {value = 0xFF800000 : f32} filter_result_type = f32 filter_operand_types = [] in %147 : (!transform.any_op) -> !transform.any_op
      %149 = num_associations %148 : (!transform.any_op) -> !transform.param<i64>
      %150 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %149, %150 {tt.error = "this script was made for another payload: op #0 differs"} : !transform.param<i64>
    }
    %5 = transform.iree.copy_tensor_operand %4#5[2] : (!transform.any_op) -> !transform.any_op
    transform.annotate %5 "tt.glue" : !transform.any_op
    %tiled_op, %forall_op = transform.structured.tile_using_forall %4#5 tile_sizes [4](mapping = [#iree_linalg_ext.split_reduction_mapping<0>]) : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %5 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %transformed, %loops:2 = transform.structured.fuse %tiled_op tile_sizes [1, 32] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.apply_dce to %forall_op : !transform.any_op
    %fused_op_0, %new_containing_op_1 = transform.structured.fuse_into_containing_op %4#4 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.apply_dce to %forall_op : !transform.any_op
    %fused_op_2, %new_containing_op_3 = transform.structured.fuse_into_containing_op %4#3 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %transformed_4, %loops_5 = transform.structured.fuse %fused_op_0 tile_sizes [1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %tiled_linalg_op, %loops_6 = transform.structured.tile_using_for %transformed_4 tile_sizes [0, 32] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.apply_dce to %forall_op : !transform.any_op
    transform.apply_cse to %forall_op : !transform.any_op
    transform.apply_dce to %forall_op : !transform.any_op
    %fused_op_7, %new_containing_op_8 = transform.structured.fuse_into_containing_op %4#2 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.foreach %fused_op_7 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %59 = transform.iree.copy_tensor_operand %arg1[2] : (!transform.any_op) -> !transform.any_op
      %60 = transform.get_operand %59[0] : (!transform.any_op) -> !transform.any_value
      %61 = transform.get_result %59[0] : (!transform.any_op) -> !transform.any_value
      %62 = transform.util.lookup_nearest_symbol_from_self @buffer_1 : !transform.any_op
      transform.util.cast_and_call inline_call %62(%60) -> %61 before %59 {
        transform.type_conversion.tensor.cast_shape_dynamic_dims ignore_dynamic_info
      } : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    %tiled_linalg_op_9, %loops_10:2 = transform.structured.tile_using_for %fused_op_7 tile_sizes [1, 32] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.apply_dce to %forall_op : !transform.any_op
    %fused_op_11, %new_containing_op_12 = transform.structured.fuse_into_containing_op %4#1 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.apply_dce to %forall_op : !transform.any_op
    %fused_op_13, %new_containing_op_14 = transform.structured.fuse_into_containing_op %4#0 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %transformed_15, %loops_16 = transform.structured.fuse %fused_op_11 tile_sizes [1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %tiled_linalg_op_17, %loops_18 = transform.structured.tile_using_for %transformed_15 tile_sizes [0, 32] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %6 = transform.structured.match interface{LinalgOp} in %forall_op : (!transform.any_op) -> !transform.any_op
    transform.foreach %6 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.sequence %arg1 : !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        sequence %arg1 : !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %59 = select "linalg.copy" in %arg1 : (!transform.any_op) -> !transform.any_op
          %60 = num_associations %59 : (!transform.any_op) -> !transform.param<i64>
          %61 = get_producer_of_operand %59[0] : (!transform.any_op) -> !transform.any_op
          %62 = select "linalg.fill" in %61 : (!transform.any_op) -> !transform.any_op
          %63 = num_associations %62 : (!transform.any_op) -> !transform.param<i64>
          transform.match.param.cmpi eq %60, %63 : !transform.param<i64>
          annotate %arg1 "tt.named" : !transform.any_op
        }
      }
    }
    %7 = transform.structured.match attributes {tt.named} in %forall_op : (!transform.any_op) -> !transform.any_op
    %8 = transform.structured.generalize %7 : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %forall_op {
      transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
      transform.apply_patterns.linalg.erase_unnecessary_inputs
      transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
    } {transform.silence_tracking_failures} : !transform.any_op
    %9 = transform.structured.match attributes {tt.glue} in %forall_op : (!transform.any_op) -> !transform.any_op
    %10 = transform.structured.generalize %9 : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %forall_op {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.scf.for_loop_canonicalization
      transform.apply_patterns.tensor.fold_tensor_empty
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
      transform.apply_patterns.tensor.fold_tensor_subset_ops
    } apply_cse {transform.silence_tracking_failures} : !transform.any_op
    %11 = transform.param.constant 0 : i64 -> !transform.any_param
    transform.annotate %forall_op "tt.step" = %11 : !transform.any_op, !transform.any_param
    %12 = transform.param.constant 9 : i64 -> !transform.any_param
    transform.annotate %forall_op "tt.line" = %12 : !transform.any_op, !transform.any_param
    %13 = transform.param.constant #compilation -> !transform.any_param
    transform.annotate %forall_op "compilation_info" = %13 : !transform.any_op, !transform.any_param
    transform.annotate %forall_op "tt.vectors" : !transform.any_op
    %function, %call = transform.loop.outline %forall_op func_name = "tt.group_1" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %14 = transform.param.constant "private" -> !transform.any_param
    transform.annotate %function "sym_visibility" = %14 : !transform.any_op, !transform.any_param
    %15 = transform.structured.match ops{["func.return"]} in %function : (!transform.any_op) -> !transform.any_op
    %16 = transform.iree.copy_tensor_operand %15[0] : (!transform.any_op) -> !transform.any_op
    transform.annotate %16 "tt.seed" : !transform.any_op
    %function_19, %call_20 = transform.loop.outline %16 func_name = "tt.group_2" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %17 = transform.param.constant "private" -> !transform.any_param
    transform.annotate %function_19 "sym_visibility" = %17 : !transform.any_op, !transform.any_param
    %18 = transform.apply_registered_pass "iree-dispatch-creation-form-dispatch-regions" to %function_19 : (!transform.any_op) -> !transform.any_op
    %19 = transform.get_parent_op %call : (!transform.any_op) -> !transform.any_op
    %20 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
    %21 = transform.foreach %20 : !transform.any_value -> !transform.any_op {
    ^bb0(%arg1: !transform.any_value):
      %59 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %60 = get_defining_op %arg1 : (!transform.any_value) -> !transform.any_op
        yield %60 : !transform.any_op
      }
      transform.yield %59 : !transform.any_op
    }
    %22 = transform.merge_handles deduplicate %21 : !transform.any_op
    %23 = transform.select "tensor.extract_slice" in %22 : (!transform.any_op) -> !transform.any_op
    %fused_op_21, %new_containing_op_22 = transform.structured.fuse_into_containing_op %23 into %19 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %24 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
    %25 = transform.foreach %24 : !transform.any_value -> !transform.any_op {
    ^bb0(%arg1: !transform.any_value):
      %59 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %60 = get_defining_op %arg1 : (!transform.any_value) -> !transform.any_op
        yield %60 : !transform.any_op
      }
      transform.yield %59 : !transform.any_op
    }
    %26 = transform.merge_handles deduplicate %25 : !transform.any_op
    %27 = transform.select "tensor.empty" in %26 : (!transform.any_op) -> !transform.any_op
    %fused_op_23, %new_containing_op_24 = transform.structured.fuse_into_containing_op %27 into %19 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %28 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
    %29 = transform.foreach %28 : !transform.any_value -> !transform.any_op {
    ^bb0(%arg1: !transform.any_value):
      %59 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %60 = get_defining_op %arg1 : (!transform.any_value) -> !transform.any_op
        yield %60 : !transform.any_op
      }
      transform.yield %59 : !transform.any_op
    }
    %30 = transform.merge_handles deduplicate %29 : !transform.any_op
    %31 = transform.select "arith.constant" in %30 : (!transform.any_op) -> !transform.any_op
    %fused_op_25, %new_containing_op_26 = transform.structured.fuse_into_containing_op %31 into %19 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %32 = transform.structured.match ops{["tensor.extract_slice", "arith.constant"]} in %19 : (!transform.any_op) -> !transform.any_op
    transform.annotate %32 "tt.inward" : !transform.any_op
    %function_27, %call_28 = transform.loop.outline %19 func_name = "tt.group_3" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %33 = transform.param.constant "private" -> !transform.any_param
    transform.annotate %function_27 "sym_visibility" = %33 : !transform.any_op, !transform.any_param
    transform.annotate %function_27 "no_inline" : !transform.any_op
    transform.annotate %function_27 "tt.shelter" : !transform.any_op
    %34 = transform.structured.match attributes {tt.glue} in %0 : (!transform.any_op) -> !transform.any_op
    %35 = transform.structured.generalize %34 : (!transform.any_op) -> !transform.any_op
    transform.apply_dce to %0 : !transform.any_op
    %36 = transform.apply_registered_pass "inline" to %0 : (!transform.any_op) -> !transform.any_op
    %37 = transform.structured.match attributes {tt.seed} in %36 : (!transform.any_op) -> !transform.any_op
    transform.foreach %37 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %59 = transform.get_parent_op %arg1 <op_name = "flow.dispatch.region"> : (!transform.any_op) -> !transform.any_op
      %60 = transform.structured.match ops{["linalg.copy"]} in %59 : (!transform.any_op) -> !transform.any_op
      %61 = transform.get_producer_of_operand %arg1[0] : (!transform.any_op) -> !transform.any_op
      %fused_op_29, %new_containing_op_30 = transform.structured.fuse_into_containing_op %61 into %59 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %62 = transform.structured.generalize %60 : (!transform.any_op) -> !transform.any_op
      transform.apply_cse to %59 : !transform.any_op
      %63 = transform.structured.match ops{["scf.forall"]} in %59 : (!transform.any_op) -> !transform.any_op
      %64 = transform.get_operand %63[all] : (!transform.any_op) -> !transform.any_value
      %65 = transform.foreach %64 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg2: !transform.any_value):
        %68 = transform.sequence %63 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %69 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
          yield %69 : !transform.any_op
        }
        transform.yield %68 : !transform.any_op
      }
      %66 = transform.merge_handles deduplicate %65 : !transform.any_op
      %67 = transform.select "tensor.empty" in %66 : (!transform.any_op) -> !transform.any_op
      %fused_op_31, %new_containing_op_32 = transform.structured.fuse_into_containing_op %67 into %59 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    }
    %38 = transform.structured.match attributes {tt.shelter} in %36 : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %38 {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } {transform.silence_tracking_failures} : !transform.any_op
    %39 = transform.structured.match attributes {tt.inward} in %36 : (!transform.any_op) -> !transform.any_op
    transform.foreach %39 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %59 = transform.get_parent_op %arg1 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
      %60 = transform.structured.match ops{["flow.dispatch.region"]} in %59 : (!transform.any_op) -> !transform.any_op
      transform.sequence %arg1 : !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %fused_op_29, %new_containing_op_30 = transform.structured.fuse_into_containing_op %arg2 into %60 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      }
    }
    %40 = transform.param.constant false -> !transform.any_param
    transform.annotate %38 "no_inline" = %40 : !transform.any_op, !transform.any_param
    %41 = transform.apply_registered_pass "iree-dispatch-creation-convert-dispatch-regions-to-workgroups" to %38 : (!transform.any_op) -> !transform.any_op
    %42 = transform.apply_registered_pass "canonicalize" to %41 : (!transform.any_op) -> !transform.any_op
    %43 = transform.apply_registered_pass "iree-dispatch-creation-materialize-default-workgroup-count-region" to %42 : (!transform.any_op) -> !transform.any_op
    %44 = transform.apply_registered_pass "iree-flow-capture-dynamic-dims" to %43 : (!transform.any_op) -> !transform.any_op
    %45 = transform.apply_registered_pass "iree-flow-outline-dispatch-regions" to %36 : (!transform.any_op) -> !transform.any_op
    %46 = transform.structured.match attributes {tt.vectors} in %45 : (!transform.any_op) -> !transform.any_op
    %47 = transform.util.create_serialized_module {
    ^bb0(%arg1: !transform.any_op):
      %59 = transform.util.import_symbol @undo_reshapes into %arg1 : (!transform.any_op) -> !transform.any_op
      transform.annotate %arg1 "transform.with_named_sequence" : !transform.any_op
    } -> !transform.any_param
    %48 = transform.get_parent_op %46 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
    transform.annotate %48 "iree_codegen_external_symbols" = %47 : !transform.any_op, !transform.any_param
    %49 = transform.param.constant #compilation1 -> !transform.any_param
    transform.annotate %46 "compilation_info" = %49 : !transform.any_op, !transform.any_param
    %50 = transform.get_parent_op %46 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
    %51 = transform.apply_registered_pass "iree-codegen-generic-vectorization" with options = {"enable-vector-masking" = "true", "max-vector-size" = "1025", "use-configured-vector-sizes" = "false"} to %50 : (!transform.any_op) -> !transform.any_op
    %52 = transform.apply_registered_pass "canonicalize" to %51 : (!transform.any_op) -> !transform.any_op
    %53 = transform.apply_registered_pass "cse" to %52 : (!transform.any_op) -> !transform.any_op
    %54 = transform.apply_registered_pass "iree-codegen-optimize-tensor-insert-extract-slices" to %53 : (!transform.any_op) -> !transform.any_op
    %55 = transform.structured.match ops{["func.call"]} in %45 : (!transform.any_op) -> !transform.any_op
    %56 = transform.get_parent_op %55 <isolated_from_above, deduplicate> : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %56 {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } {transform.silence_tracking_failures} : !transform.any_op
    %57 = transform.apply_registered_pass "inline" with options = {"default-pipeline" = ""} to %45 : (!transform.any_op) -> !transform.any_op
    %58 = transform.apply_registered_pass "symbol-dce" to %57 : (!transform.any_op) -> !transform.any_op
    transform.yield 
  }
}
