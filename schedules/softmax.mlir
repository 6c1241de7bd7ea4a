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
      %62 = transform.structured.match ops{["linalg.generic"]} attributes {indexing_maps = [#map, #map1, #map], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 2, 1>} filter_result_type = tensor<1024x1024xf32> filter_operand_types = [tensor<1024x1024xf32>, tensor<1024xf32>, tensor<1024x1024xf32>] in %4#5 : (!transform.any_op) -> !transform.any_op
      %63 = num_associations %62 : (!transform.any_op) -> !transform.param<i64>
      %64 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %63, %64 {tt.error = "this script was made for another payload: op #5 differs"} : !transform.param<i64>
      %65 = transform.structured.match in %4#5 : (!transform.any_op) -> !transform.any_op
      %66 = num_associations %65 : (!transform.any_op) -> !transform.param<i64>
      %67 = transform.param.constant 3 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %66, %67 {tt.error = "this script was made for another payload: op #5 differs"} : !transform.param<i64>
      %68 = transform.structured.match ops{["linalg.yield"]} in %4#5 : (!transform.any_op) -> !transform.any_op
      %69 = get_producer_of_operand %68[0] : (!transform.any_op) -> !transform.any_op
      %inputs, %outputs = transform.iree.match.cast_compatible_dag_from_root %69 attributes {tt.error = "this script was made for another payload: op #5 differs"} {
      ^bb0(%arg2: f32, %arg3: f32):
        %154 = arith.divf %arg3, %arg2 : f32
      } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
      %70 = get_producer_of_operand %4#5[0] : (!transform.any_op) -> !transform.any_op
      %71 = merge_handles deduplicate %70, %4#2 : !transform.any_op
      %72 = num_associations %71 : (!transform.any_op) -> !transform.param<i64>
      %73 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %72, %73 {tt.error = "this script was made for another payload: op #5 differs"} : !transform.param<i64>
      %74 = get_producer_of_operand %4#5[1] : (!transform.any_op) -> !transform.any_op
      %75 = merge_handles deduplicate %74, %4#4 : !transform.any_op
      %76 = num_associations %75 : (!transform.any_op) -> !transform.param<i64>
      %77 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %76, %77 {tt.error = "this script was made for another payload: op #5 differs"} : !transform.param<i64>
      %78 = get_producer_of_operand %4#5[2] : (!transform.any_op) -> !transform.any_op
      transform.match.operation_name %78 ["tensor.empty"] {tt.error = "this script was made for another payload: op #5 differs"} : !transform.any_op
      %79 = get_consumers_of_result %4#5[0] : (!transform.any_op) -> !transform.any_op
      %80 = num_associations %79 : (!transform.any_op) -> !transform.param<i64>
      %81 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %80, %81 {tt.error = "this script was made for another payload: op #5 differs"} : !transform.param<i64>
      %82 = transform.structured.match ops{["linalg.generic"]} attributes {indexing_maps = [#map, #map1], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>], operandSegmentSizes = array<i32: 1, 1>} filter_result_type = tensor<1024xf32> filter_operand_types = [tensor<1024x1024xf32>, tensor<1024xf32>] in %4#4 : (!transform.any_op) -> !transform.any_op
      %83 = num_associations %82 : (!transform.any_op) -> !transform.param<i64>
      %84 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %83, %84 {tt.error = "this script was made for another payload: op #4 differs"} : !transform.param<i64>
      %85 = transform.structured.match in %4#4 : (!transform.any_op) -> !transform.any_op
      %86 = num_associations %85 : (!transform.any_op) -> !transform.param<i64>
      %87 = transform.param.constant 3 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %86, %87 {tt.error = "this script was made for another payload: op #4 differs"} : !transform.param<i64>
      %88 = transform.structured.match ops{["linalg.yield"]} in %4#4 : (!transform.any_op) -> !transform.any_op
      %89 = get_producer_of_operand %88[0] : (!transform.any_op) -> !transform.any_op
      %inputs_29, %outputs_30 = transform.iree.match.cast_compatible_dag_from_root %89 attributes {tt.error = "this script was made for another payload: op #4 differs"} {
      ^bb0(%arg2: f32, %arg3: f32):
        %154 = arith.addf %arg3, %arg2 : f32
      } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
      %90 = get_producer_of_operand %4#4[0] : (!transform.any_op) -> !transform.any_op
      %91 = merge_handles deduplicate %90, %4#2 : !transform.any_op
      %92 = num_associations %91 : (!transform.any_op) -> !transform.param<i64>
      %93 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %92, %93 {tt.error = "this script was made for another payload: op #4 differs"} : !transform.param<i64>
      %94 = get_producer_of_operand %4#4[1] : (!transform.any_op) -> !transform.any_op
      %95 = merge_handles deduplicate %94, %4#3 : !transform.any_op
      %96 = num_associations %95 : (!transform.any_op) -> !transform.param<i64>
      %97 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %96, %97 {tt.error = "this script was made for another payload: op #4 differs"} : !transform.param<i64>
      %98 = get_consumers_of_result %4#4[0] : (!transform.any_op) -> !transform.any_op
      %99 = num_associations %98 : (!transform.any_op) -> !transform.param<i64>
      %100 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %99, %100 {tt.error = "this script was made for another payload: op #4 differs"} : !transform.param<i64>
      %101 = transform.structured.match ops{["linalg.fill"]} attributes {operandSegmentSizes = array<i32: 1, 1>} filter_result_type = tensor<1024xf32> filter_operand_types = [f32, tensor<1024xf32>] in %4#3 : (!transform.any_op) -> !transform.any_op
      %102 = num_associations %101 : (!transform.any_op) -> !transform.param<i64>
      %103 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %102, %103 {tt.error = "this script was made for another payload: op #3 differs"} : !transform.param<i64>
      %104 = get_producer_of_operand %4#3[1] : (!transform.any_op) -> !transform.any_op
      transform.match.operation_name %104 ["tensor.empty"] {tt.error = "this script was made for another payload: op #3 differs"} : !transform.any_op
      %105 = get_consumers_of_result %4#3[0] : (!transform.any_op) -> !transform.any_op
      %106 = num_associations %105 : (!transform.any_op) -> !transform.param<i64>
      %107 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %106, %107 {tt.error = "this script was made for another payload: op #3 differs"} : !transform.param<i64>
      %108 = get_producer_of_operand %4#3[0] : (!transform.any_op) -> !transform.any_op
      %109 = transform.structured.match ops{["arith.constant"]} attributes {value = 0.000000e+00 : f32} filter_result_type = f32 filter_operand_types = [] in %108 : (!transform.any_op) -> !transform.any_op
      %110 = num_associations %109 : (!transform.any_op) -> !transform.param<i64>
      %111 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %110, %111 {tt.error = "this script was made for another payload: op #3 differs"} : !transform.param<i64>
      %112 = transform.structured.match ops{["linalg.generic"]} attributes {indexing_maps = [#map, #map1, #map], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 2, 1>} filter_result_type = tensor<1024x1024xf32> filter_operand_types = [tensor<1024x1024xf32>, tensor<1024xf32>, tensor<1024x1024xf32>] in %4#2 : (!transform.any_op) -> !transform.any_op
      %113 = num_associations %112 : (!transform.any_op) -> !transform.param<i64>
      %114 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %113, %114 {tt.error = "this script was made for another payload: op #2 differs"} : !transform.param<i64>
      %115 = transform.structured.match in %4#2 : (!transform.any_op) -> !transform.any_op
      %116 = num_associations %115 : (!transform.any_op) -> !transform.param<i64>
      %117 = transform.param.constant 4 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %116, %117 {tt.error = "this script was made for another payload: op #2 differs"} : !transform.param<i64>
      %118 = transform.structured.match ops{["linalg.yield"]} in %4#2 : (!transform.any_op) -> !transform.any_op
      %119 = get_producer_of_operand %118[0] : (!transform.any_op) -> !transform.any_op
      %inputs_31, %outputs_32 = transform.iree.match.cast_compatible_dag_from_root %119 attributes {tt.error = "this script was made for another payload: op #2 differs"} {
      ^bb0(%arg2: f32, %arg3: f32):
        %154 = arith.subf %arg3, %arg2 : f32
        %155 = math.exp %154 : f32
      } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
      %120 = get_producer_of_operand %4#2[1] : (!transform.any_op) -> !transform.any_op
      %121 = merge_handles deduplicate %120, %4#1 : !transform.any_op
      %122 = num_associations %121 : (!transform.any_op) -> !transform.param<i64>
      %123 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %122, %123 {tt.error = "this script was made for another payload: op #2 differs"} : !transform.param<i64>
      %124 = get_producer_of_operand %4#2[2] : (!transform.any_op) -> !transform.any_op
      transform.match.operation_name %124 ["tensor.empty"] {tt.error = "this script was made for another payload: op #2 differs"} : !transform.any_op
      %125 = get_consumers_of_result %4#2[0] : (!transform.any_op) -> !transform.any_op
      %126 = num_associations %125 : (!transform.any_op) -> !transform.param<i64>
      %127 = transform.param.constant 2 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %126, %127 {tt.error = "this script was made for another payload: op #2 differs"} : !transform.param<i64>
      %128 = transform.structured.match ops{["linalg.generic"]} attributes {indexing_maps = [#map, #map1], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>], operandSegmentSizes = array<i32: 1, 1>} filter_result_type = tensor<1024xf32> filter_operand_types = [tensor<1024x1024xf32>, tensor<1024xf32>] in %4#1 : (!transform.any_op) -> !transform.any_op
      %129 = num_associations %128 : (!transform.any_op) -> !transform.param<i64>
      %130 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %129, %130 {tt.error = "this script was made for another payload: op #1 differs"} : !transform.param<i64>
      %131 = transform.structured.match in %4#1 : (!transform.any_op) -> !transform.any_op
      %132 = num_associations %131 : (!transform.any_op) -> !transform.param<i64>
      %133 = transform.param.constant 3 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %132, %133 {tt.error = "this script was made for another payload: op #1 differs"} : !transform.param<i64>
      %134 = transform.structured.match ops{["linalg.yield"]} in %4#1 : (!transform.any_op) -> !transform.any_op
      %135 = get_producer_of_operand %134[0] : (!transform.any_op) -> !transform.any_op
      %inputs_33, %outputs_34 = transform.iree.match.cast_compatible_dag_from_root %135 attributes {tt.error = "this script was made for another payload: op #1 differs"} {
      ^bb0(%arg2: f32, %arg3: f32):
        %154 = arith.maximumf %arg3, %arg2 : f32
      } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
      %136 = get_producer_of_operand %4#1[1] : (!transform.any_op) -> !transform.any_op
      %137 = merge_handles deduplicate %136, %4#0 : !transform.any_op
      %138 = num_associations %137 : (!transform.any_op) -> !transform.param<i64>
      %139 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %138, %139 {tt.error = "this script was made for another payload: op #1 differs"} : !transform.param<i64>
      %140 = get_consumers_of_result %4#1[0] : (!transform.any_op) -> !transform.any_op
      %141 = num_associations %140 : (!transform.any_op) -> !transform.param<i64>
      %142 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %141, %142 {tt.error = "this script was made for another payload: op #1 differs"} : !transform.param<i64>
      %143 = transform.structured.match ops{["linalg.fill"]} attributes {operandSegmentSizes = array<i32: 1, 1>} filter_result_type = tensor<1024xf32> filter_operand_types = [f32, tensor<1024xf32>] in %4#0 : (!transform.any_op) -> !transform.any_op
      %144 = num_associations %143 : (!transform.any_op) -> !transform.param<i64>
      %145 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %144, %145 {tt.error = "this script was made for another payload: op #0 differs"} : !transform.param<i64>
      %146 = get_producer_of_operand %4#0[1] : (!transform.any_op) -> !transform.any_op
      transform.match.operation_name %146 ["tensor.empty"] {tt.error = "this script was made for another payload: op #0 differs"} : !transform.any_op
      %147 = get_consumers_of_result %4#0[0] : (!transform.any_op) -> !transform.any_op
      %148 = num_associations %147 : (!transform.any_op) -> !transform.param<i64>
      %149 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %148, %149 {tt.error = "this script was made for another payload: op #0 differs"} : !transform.param<i64>
      %150 = get_producer_of_operand %4#0[0] : (!transform.any_op) -> !transform.any_op
      %151 = transform.structured.match ops{["arith.constant"]} attributes {value = 0xFF800000 : f32} filter_result_type = f32 filter_operand_types = [] in %150 : (!transform.any_op) -> !transform.any_op
      %152 = num_associations %151 : (!transform.any_op) -> !transform.param<i64>
      %153 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %152, %153 {tt.error = "this script was made for another payload: op #0 differs"} : !transform.param<i64>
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
    transform.annotate %fused_op_2 "tt.small" : !transform.any_op
    %transformed_4, %loops_5 = transform.structured.fuse %fused_op_0 tile_sizes [1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %tiled_linalg_op, %loops_6 = transform.structured.tile_using_for %transformed_4 tile_sizes [0, 32] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.apply_dce to %forall_op : !transform.any_op
    transform.apply_cse to %forall_op : !transform.any_op
    transform.apply_dce to %forall_op : !transform.any_op
    %fused_op_7, %new_containing_op_8 = transform.structured.fuse_into_containing_op %4#2 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.foreach %fused_op_7 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %62 = transform.iree.copy_tensor_operand %arg1[2] : (!transform.any_op) -> !transform.any_op
      %63 = transform.get_operand %62[0] : (!transform.any_op) -> !transform.any_value
      %64 = transform.get_result %62[0] : (!transform.any_op) -> !transform.any_value
      %65 = transform.util.lookup_nearest_symbol_from_self @buffer_1 : !transform.any_op
      transform.util.cast_and_call inline_call %65(%63) -> %64 before %62 {
        transform.type_conversion.tensor.cast_shape_dynamic_dims ignore_dynamic_info
      } : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    %tiled_linalg_op_9, %loops_10:2 = transform.structured.tile_using_for %fused_op_7 tile_sizes [1, 32] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.apply_dce to %forall_op : !transform.any_op
    %fused_op_11, %new_containing_op_12 = transform.structured.fuse_into_containing_op %4#1 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.apply_dce to %forall_op : !transform.any_op
    %fused_op_13, %new_containing_op_14 = transform.structured.fuse_into_containing_op %4#0 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.annotate %fused_op_13 "tt.small" : !transform.any_op
    %transformed_15, %loops_16 = transform.structured.fuse %fused_op_11 tile_sizes [1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %tiled_linalg_op_17, %loops_18 = transform.structured.tile_using_for %transformed_15 tile_sizes [0, 32] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %6 = transform.structured.match interface{LinalgOp} in %forall_op : (!transform.any_op) -> !transform.any_op
    transform.foreach %6 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.sequence %arg1 : !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        sequence %arg1 : !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %62 = select "linalg.copy" in %arg1 : (!transform.any_op) -> !transform.any_op
          %63 = select "linalg.fill" in %arg1 : (!transform.any_op) -> !transform.any_op
          %64 = merge_handles deduplicate %62, %63 : !transform.any_op
          transform.match.operation_empty %64 : !transform.any_op
          annotate %arg1 "tt.named" : !transform.any_op
        }
      }
    }
    %7 = transform.structured.match ops{["linalg.fill"]} attributes {tt.small} in %forall_op : (!transform.any_op) -> !transform.any_op
    transform.foreach %7 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %62 = transform.get_consumers_of_result %arg1[0] : (!transform.any_op) -> !transform.any_op
      %63 = transform.select "linalg.copy" in %62 : (!transform.any_op) -> !transform.any_op
      %64 = transform.merge_handles deduplicate %arg1, %63 : !transform.any_op
      transform.annotate %64 "tt.named" : !transform.any_op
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
    %13 = transform.param.constant 9 : i64 -> !transform.any_param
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
    %function_19, %call_20 = transform.loop.outline %17 func_name = "tt.group_2" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %18 = transform.param.constant "private" -> !transform.any_param
    transform.annotate %function_19 "sym_visibility" = %18 : !transform.any_op, !transform.any_param
    %19 = transform.apply_registered_pass "iree-dispatch-creation-form-dispatch-regions" to %function_19 : (!transform.any_op) -> !transform.any_op
    %20 = transform.get_parent_op %call : (!transform.any_op) -> !transform.any_op
    %21 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
    %22 = transform.foreach %21 : !transform.any_value -> !transform.any_op {
    ^bb0(%arg1: !transform.any_value):
      %62 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %63 = get_defining_op %arg1 : (!transform.any_value) -> !transform.any_op
        yield %63 : !transform.any_op
      }
      transform.yield %62 : !transform.any_op
    }
    %23 = transform.merge_handles deduplicate %22 : !transform.any_op
    %24 = transform.select "tensor.extract_slice" in %23 : (!transform.any_op) -> !transform.any_op
    %fused_op_21, %new_containing_op_22 = transform.structured.fuse_into_containing_op %24 into %20 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %25 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
    %26 = transform.foreach %25 : !transform.any_value -> !transform.any_op {
    ^bb0(%arg1: !transform.any_value):
      %62 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %63 = get_defining_op %arg1 : (!transform.any_value) -> !transform.any_op
        yield %63 : !transform.any_op
      }
      transform.yield %62 : !transform.any_op
    }
    %27 = transform.merge_handles deduplicate %26 : !transform.any_op
    %28 = transform.select "tensor.empty" in %27 : (!transform.any_op) -> !transform.any_op
    %fused_op_23, %new_containing_op_24 = transform.structured.fuse_into_containing_op %28 into %20 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %29 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
    %30 = transform.foreach %29 : !transform.any_value -> !transform.any_op {
    ^bb0(%arg1: !transform.any_value):
      %62 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %63 = get_defining_op %arg1 : (!transform.any_value) -> !transform.any_op
        yield %63 : !transform.any_op
      }
      transform.yield %62 : !transform.any_op
    }
    %31 = transform.merge_handles deduplicate %30 : !transform.any_op
    %32 = transform.select "arith.constant" in %31 : (!transform.any_op) -> !transform.any_op
    %fused_op_25, %new_containing_op_26 = transform.structured.fuse_into_containing_op %32 into %20 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %33 = transform.structured.match ops{["tensor.extract_slice", "arith.constant"]} in %20 : (!transform.any_op) -> !transform.any_op
    transform.annotate %33 "tt.inward" : !transform.any_op
    %function_27, %call_28 = transform.loop.outline %20 func_name = "tt.group_3" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %34 = transform.param.constant "private" -> !transform.any_param
    transform.annotate %function_27 "sym_visibility" = %34 : !transform.any_op, !transform.any_param
    transform.annotate %function_27 "no_inline" : !transform.any_op
    transform.annotate %function_27 "tt.shelter" : !transform.any_op
    %35 = transform.structured.match attributes {tt.glue} in %0 : (!transform.any_op) -> !transform.any_op
    %36 = transform.structured.generalize %35 : (!transform.any_op) -> !transform.any_op
    transform.apply_dce to %0 : !transform.any_op
    %37 = transform.structured.match ops{["linalg.generic"]} in %0 : (!transform.any_op) -> !transform.any_op
    %38 = transform.foreach %37 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %62 = transform.structured.match ops{["math.exp"]} filter_result_type = f32 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %62 : !transform.any_op
    }
    transform.foreach %38 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %62 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %63 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %64 = transform.util.lookup_nearest_symbol_from_self @tt.math.exp_1 : !transform.any_op
      transform.util.cast_and_call inline_call %64(%62) -> %63 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.apply_dce to %0 : !transform.any_op
    %39 = transform.apply_registered_pass "inline" to %0 : (!transform.any_op) -> !transform.any_op
    %40 = transform.structured.match attributes {tt.seed} in %39 : (!transform.any_op) -> !transform.any_op
    transform.foreach %40 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %62 = transform.get_parent_op %arg1 <op_name = "flow.dispatch.region"> : (!transform.any_op) -> !transform.any_op
      %63 = transform.structured.match ops{["linalg.copy"]} in %62 : (!transform.any_op) -> !transform.any_op
      %64 = transform.structured.match ops{["tensor.empty"]} in %62 : (!transform.any_op) -> !transform.any_op
      transform.annotate %64 "tt.apart" : !transform.any_op
      %65 = transform.get_producer_of_operand %arg1[0] : (!transform.any_op) -> !transform.any_op
      %fused_op_29, %new_containing_op_30 = transform.structured.fuse_into_containing_op %65 into %62 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %66 = transform.structured.generalize %63 : (!transform.any_op) -> !transform.any_op
      transform.apply_cse to %62 : !transform.any_op
      %67 = transform.structured.match ops{["scf.forall"]} in %62 : (!transform.any_op) -> !transform.any_op
      %68 = transform.get_operand %67[all] : (!transform.any_op) -> !transform.any_value
      %69 = transform.foreach %68 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg2: !transform.any_value):
        %72 = transform.sequence %67 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %73 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
          yield %73 : !transform.any_op
        }
        transform.yield %72 : !transform.any_op
      }
      %70 = transform.merge_handles deduplicate %69 : !transform.any_op
      %71 = transform.select "tensor.empty" in %70 : (!transform.any_op) -> !transform.any_op
      %fused_op_31, %new_containing_op_32 = transform.structured.fuse_into_containing_op %71 into %62 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    }
    %41 = transform.structured.match attributes {tt.shelter} in %39 : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %41 {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } {transform.silence_tracking_failures} : !transform.any_op
    %42 = transform.structured.match attributes {tt.inward} in %39 : (!transform.any_op) -> !transform.any_op
    transform.foreach %42 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %62 = transform.get_parent_op %arg1 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
      %63 = transform.structured.match ops{["flow.dispatch.region"]} in %62 : (!transform.any_op) -> !transform.any_op
      transform.sequence %arg1 : !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %fused_op_29, %new_containing_op_30 = transform.structured.fuse_into_containing_op %arg2 into %63 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      }
    }
    %43 = transform.param.constant false -> !transform.any_param
    transform.annotate %41 "no_inline" = %43 : !transform.any_op, !transform.any_param
    %44 = transform.apply_registered_pass "iree-dispatch-creation-convert-dispatch-regions-to-workgroups" to %41 : (!transform.any_op) -> !transform.any_op
    %45 = transform.apply_registered_pass "canonicalize" to %44 : (!transform.any_op) -> !transform.any_op
    %46 = transform.apply_registered_pass "iree-dispatch-creation-materialize-default-workgroup-count-region" to %45 : (!transform.any_op) -> !transform.any_op
    %47 = transform.apply_registered_pass "iree-flow-capture-dynamic-dims" to %46 : (!transform.any_op) -> !transform.any_op
    %48 = transform.apply_registered_pass "iree-flow-outline-dispatch-regions" to %39 : (!transform.any_op) -> !transform.any_op
    %49 = transform.structured.match attributes {tt.vectors} in %48 : (!transform.any_op) -> !transform.any_op
    %50 = transform.util.create_serialized_module {
    ^bb0(%arg1: !transform.any_op):
      %62 = transform.util.import_symbol @undo_reshapes into %arg1 : (!transform.any_op) -> !transform.any_op
      transform.annotate %arg1 "transform.with_named_sequence" : !transform.any_op
    } -> !transform.any_param
    %51 = transform.get_parent_op %49 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
    transform.annotate %51 "iree_codegen_external_symbols" = %50 : !transform.any_op, !transform.any_param
    %52 = transform.param.constant #compilation1 -> !transform.any_param
    transform.annotate %49 "compilation_info" = %52 : !transform.any_op, !transform.any_param
    %53 = transform.get_parent_op %49 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
    %54 = transform.apply_registered_pass "iree-codegen-generic-vectorization" with options = {"enable-vector-masking" = "true", "max-vector-size" = "1025", "use-configured-vector-sizes" = "false"} to %53 : (!transform.any_op) -> !transform.any_op
    %55 = transform.apply_registered_pass "canonicalize" to %54 : (!transform.any_op) -> !transform.any_op
    %56 = transform.apply_registered_pass "cse" to %55 : (!transform.any_op) -> !transform.any_op
    %57 = transform.apply_registered_pass "iree-codegen-optimize-tensor-insert-extract-slices" to %56 : (!transform.any_op) -> !transform.any_op
    %58 = transform.structured.match ops{["func.call"]} in %48 : (!transform.any_op) -> !transform.any_op
    %59 = transform.get_parent_op %58 <isolated_from_above, deduplicate> : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %59 {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } {transform.silence_tracking_failures} : !transform.any_op
    %60 = transform.apply_registered_pass "inline" with options = {"default-pipeline" = ""} to %48 : (!transform.any_op) -> !transform.any_op
    %61 = transform.apply_registered_pass "symbol-dce" to %60 : (!transform.any_op) -> !transform.any_op
    transform.yield 
  }
}
