#translation = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<"iree-codegen-generic-vectorization{enable-vector-masking=true use-configured-vector-sizes=false max-vector-size=1025},canonicalize,cse,iree-codegen-optimize-tensor-insert-extract-slices,canonicalize,cse,iree-codegen-llvmcpu-bufferization-pipeline,iree-codegen-remove-single-iteration-loop,iree-codegen-llvmcpu-vector-lowering-pipeline,lower-affine,iree-codegen-pad-dynamic-alloc">>
#translation1 = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<"iree-codegen-lowering-config-interpreter,canonicalize,cse,iree-codegen-llvmcpu-bufferization-pipeline,iree-codegen-remove-single-iteration-loop,iree-codegen-llvmcpu-vector-lowering-pipeline,lower-affine,iree-codegen-pad-dynamic-alloc">>
#compilation = #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{}>, translation_info = #translation>
#compilation1 = #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{lowering_strategy = "undo_reshapes"}>, translation_info = #translation1>
module attributes {transform.with_named_sequence, tt.format = 1 : i64} {
  transform.named_sequence @has_loops_2_1(%arg0: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.structured failures(propagate) %arg0 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %0 = transform.match.structured.rank %arg1 : (!transform.any_op) -> !transform.param<i64>
      %1 = transform.param.constant 3 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %0, %1 : !transform.param<i64>
      %2 = transform.match.structured.num_inits %arg1 : (!transform.any_op) -> !transform.param<i64>
      %3 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %2, %3 : !transform.param<i64>
      %4 = transform.match.structured.num_inputs %arg1 : (!transform.any_op) -> !transform.param<i64>
      %5 = transform.param.constant 2 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %4, %5 : !transform.param<i64>
      transform.match.structured.dim %arg1[0, 1] parallel : !transform.any_op
      transform.match.structured.dim %arg1[except(0, 1)] reduction : !transform.any_op
      transform.match.structured.init %arg1[all] projected_permutation : !transform.any_op
    }
    transform.yield %arg0 : !transform.any_op
  }
  transform.named_sequence @reads_in_step(%arg0: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.structured failures(propagate) %arg0 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.match.structured.input %arg1[all] projected_permutation : !transform.any_op
    }
    transform.yield %arg0 : !transform.any_op
  }
  transform.named_sequence @multiplies_and_adds_1(%arg0: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.structured failures(propagate) %arg0 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %batch, %m, %n, %k = transform.match.structured.classify_contraction_dims %arg1 : (!transform.any_op) -> (!transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>)
      %0 = transform.num_associations %k : (!transform.param<i64>) -> !transform.param<i64>
      %1 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %0, %1 : !transform.param<i64>
      transform.match.structured.body %arg1 contraction = ["arith.mulf", "arith.addf"] : !transform.any_op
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
    %0 = transform.structured.match interface{LinalgOp} in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.merge_handles deduplicate %0 : !transform.any_op
    %2 = transform.collect_matching @has_loops_2_1 in %1 : (!transform.any_op) -> !transform.any_op
    %3 = transform.collect_matching @reads_in_step in %2 : (!transform.any_op) -> !transform.any_op
    %4 = transform.collect_matching @multiplies_and_adds_1 in %3 : (!transform.any_op) -> !transform.any_op
    %5 = transform.merge_handles deduplicate %4 : !transform.any_op
    %6 = transform.collect_matching @has_loops_2_1 in %5 : (!transform.any_op) -> !transform.any_op
    %7 = transform.collect_matching @reads_in_step in %6 : (!transform.any_op) -> !transform.any_op
    %8 = transform.collect_matching @multiplies_and_adds_1 in %7 : (!transform.any_op) -> !transform.any_op
    %9 = transform.merge_handles deduplicate %8 : !transform.any_op
    %10 = transform.num_associations %9 : (!transform.any_op) -> !transform.param<i64>
    %11 = transform.num_associations %5 : (!transform.any_op) -> !transform.param<i64>
    %12 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi gt %11, %12 {tt.error = "the payload has no contraction"} : !transform.param<i64>
    %13 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi gt %10, %13 {tt.error = "no contraction has loops that this script knows: emit the script with the payload at hand"} : !transform.param<i64>
    transform.foreach %8 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %37 = transform.structured.match in %arg1 : (!transform.any_op) -> !transform.any_op
      %38 = transform.num_associations %37 : (!transform.any_op) -> !transform.param<i64>
      %39 = transform.param.constant 4 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %38, %39 {tt.error = "zeros pad only a plain sum of products: emit the script with the payload at hand"} : !transform.param<i64>
      %40 = transform.structured.pack %arg1 packed_sizes = [32, 32, 32] : (!transform.any_op) -> !transform.any_op
      %41 = transform.sequence %40 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %74 = get_producer_of_operand %arg2[2] : (!transform.any_op) -> !transform.any_op
        yield %74 : !transform.any_op
      }
      %42 = transform.select "linalg.fill" in %41 : (!transform.any_op) -> !transform.any_op
      %43 = transform.iree.copy_tensor_operand %40[2] : (!transform.any_op) -> !transform.any_op
      %tiled_op, %forall_op = transform.structured.tile_using_forall %40 tile_sizes [2, 2](mapping = [#iree_linalg_ext.split_reduction_mapping<1>, #iree_linalg_ext.split_reduction_mapping<0>]) : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %43 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.apply_dce to %forall_op : !transform.any_op
      %fused_op_0, %new_containing_op_1 = transform.structured.fuse_into_containing_op %42 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.annotate %fused_op_0 "tt.small" : !transform.any_op
      %transformed, %loops:4 = transform.structured.fuse %tiled_op tile_sizes [1, 1, 0, 4, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
      %tiled_linalg_op, %loops_2:2 = transform.structured.tile_using_for %transformed tile_sizes [0, 0, 1, 0, 0, 1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
      %44 = transform.structured.match interface{LinalgOp} in %forall_op : (!transform.any_op) -> !transform.any_op
      transform.foreach %44 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        transform.sequence %arg2 : !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          sequence %arg2 : !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %74 = select "linalg.copy" in %arg2 : (!transform.any_op) -> !transform.any_op
            %75 = select "linalg.fill" in %arg2 : (!transform.any_op) -> !transform.any_op
            %76 = merge_handles deduplicate %74, %75 : !transform.any_op
            transform.match.operation_empty %76 : !transform.any_op
            annotate %arg2 "tt.named" : !transform.any_op
          }
        }
      }
      %45 = transform.structured.match ops{["linalg.fill"]} attributes {tt.small} in %forall_op : (!transform.any_op) -> !transform.any_op
      transform.foreach %45 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %74 = transform.get_consumers_of_result %arg2[0] : (!transform.any_op) -> !transform.any_op
        %75 = transform.select "linalg.copy" in %74 : (!transform.any_op) -> !transform.any_op
        %76 = transform.merge_handles deduplicate %arg2, %75 : !transform.any_op
        transform.annotate %76 "tt.named" : !transform.any_op
      }
      %46 = transform.structured.match attributes {tt.named} in %forall_op : (!transform.any_op) -> !transform.any_op
      %47 = transform.structured.generalize %46 : (!transform.any_op) -> !transform.any_op
      transform.apply_patterns to %forall_op {
        transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
        transform.apply_patterns.linalg.erase_unnecessary_inputs
        transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
      } {transform.silence_tracking_failures} : !transform.any_op
      %48 = transform.structured.match attributes {tt.glue} in %forall_op : (!transform.any_op) -> !transform.any_op
      %49 = transform.structured.generalize %48 : (!transform.any_op) -> !transform.any_op
      transform.apply_patterns to %forall_op {
        transform.apply_patterns.canonicalization
        transform.apply_patterns.scf.for_loop_canonicalization
        transform.apply_patterns.tensor.fold_tensor_empty
        transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
        transform.apply_patterns.tensor.fold_tensor_subset_ops
      } apply_cse {transform.silence_tracking_failures} : !transform.any_op
      %50 = transform.param.constant 2 : i64 -> !transform.any_param
      transform.annotate %forall_op "tt.step" = %50 : !transform.any_op, !transform.any_param
      %51 = transform.param.constant #compilation -> !transform.any_param
      transform.annotate %forall_op "compilation_info" = %51 : !transform.any_op, !transform.any_param
      transform.annotate %forall_op "tt.vectors" : !transform.any_op
      %function, %call = transform.loop.outline %forall_op func_name = "tt.group_1" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %52 = transform.param.constant "private" -> !transform.any_param
      transform.annotate %function "sym_visibility" = %52 : !transform.any_op, !transform.any_param
      %53 = transform.structured.match ops{["func.return"]} in %function : (!transform.any_op) -> !transform.any_op
      %54 = transform.iree.copy_tensor_operand %53[0] : (!transform.any_op) -> !transform.any_op
      transform.annotate %54 "tt.seed" : !transform.any_op
      %function_3, %call_4 = transform.loop.outline %54 func_name = "tt.group_2" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %55 = transform.param.constant "private" -> !transform.any_param
      transform.annotate %function_3 "sym_visibility" = %55 : !transform.any_op, !transform.any_param
      %56 = transform.apply_registered_pass "iree-dispatch-creation-form-dispatch-regions" to %function_3 : (!transform.any_op) -> !transform.any_op
      %57 = transform.get_parent_op %call : (!transform.any_op) -> !transform.any_op
      %58 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
      %59 = transform.foreach %58 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg2: !transform.any_value):
        %74 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %75 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
          yield %75 : !transform.any_op
        }
        transform.yield %74 : !transform.any_op
      }
      %60 = transform.merge_handles deduplicate %59 : !transform.any_op
      %61 = transform.select "tensor.extract_slice" in %60 : (!transform.any_op) -> !transform.any_op
      %fused_op_5, %new_containing_op_6 = transform.structured.fuse_into_containing_op %61 into %57 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %62 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
      %63 = transform.foreach %62 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg2: !transform.any_value):
        %74 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %75 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
          yield %75 : !transform.any_op
        }
        transform.yield %74 : !transform.any_op
      }
      %64 = transform.merge_handles deduplicate %63 : !transform.any_op
      %65 = transform.select "tensor.empty" in %64 : (!transform.any_op) -> !transform.any_op
      %fused_op_7, %new_containing_op_8 = transform.structured.fuse_into_containing_op %65 into %57 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %66 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
      %67 = transform.foreach %66 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg2: !transform.any_value):
        %74 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %75 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
          yield %75 : !transform.any_op
        }
        transform.yield %74 : !transform.any_op
      }
      %68 = transform.merge_handles deduplicate %67 : !transform.any_op
      %69 = transform.select "arith.constant" in %68 : (!transform.any_op) -> !transform.any_op
      %fused_op_9, %new_containing_op_10 = transform.structured.fuse_into_containing_op %69 into %57 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %70 = transform.structured.match ops{["tensor.extract_slice", "arith.constant"]} in %57 : (!transform.any_op) -> !transform.any_op
      transform.annotate %70 "tt.inward" : !transform.any_op
      %function_11, %call_12 = transform.loop.outline %57 func_name = "tt.group_3" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %71 = transform.param.constant "private" -> !transform.any_param
      transform.annotate %function_11 "sym_visibility" = %71 : !transform.any_op, !transform.any_param
      transform.annotate %function_11 "no_inline" : !transform.any_op
      transform.annotate %function_11 "tt.shelter" : !transform.any_op
      %72 = transform.structured.match attributes {tt.glue} in %arg0 : (!transform.any_op) -> !transform.any_op
      %73 = transform.structured.generalize %72 : (!transform.any_op) -> !transform.any_op
    }
    transform.apply_dce to %arg0 : !transform.any_op
    %14 = transform.apply_registered_pass "inline" to %arg0 : (!transform.any_op) -> !transform.any_op
    %15 = transform.structured.match attributes {tt.seed} in %14 : (!transform.any_op) -> !transform.any_op
    transform.foreach %15 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %37 = transform.get_parent_op %arg1 <op_name = "flow.dispatch.region"> : (!transform.any_op) -> !transform.any_op
      %38 = transform.structured.match ops{["linalg.copy"]} in %37 : (!transform.any_op) -> !transform.any_op
      %39 = transform.structured.match ops{["tensor.empty"]} in %37 : (!transform.any_op) -> !transform.any_op
      transform.annotate %39 "tt.apart" : !transform.any_op
      %40 = transform.get_producer_of_operand %arg1[0] : (!transform.any_op) -> !transform.any_op
      %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %40 into %37 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %41 = transform.structured.generalize %38 : (!transform.any_op) -> !transform.any_op
      transform.apply_cse to %37 : !transform.any_op
      %42 = transform.structured.match ops{["scf.forall"]} in %37 : (!transform.any_op) -> !transform.any_op
      %43 = transform.get_operand %42[all] : (!transform.any_op) -> !transform.any_value
      %44 = transform.foreach %43 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg2: !transform.any_value):
        %47 = transform.sequence %42 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %48 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
          yield %48 : !transform.any_op
        }
        transform.yield %47 : !transform.any_op
      }
      %45 = transform.merge_handles deduplicate %44 : !transform.any_op
      %46 = transform.select "tensor.empty" in %45 : (!transform.any_op) -> !transform.any_op
      %fused_op_0, %new_containing_op_1 = transform.structured.fuse_into_containing_op %46 into %37 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    }
    %16 = transform.structured.match attributes {tt.shelter} in %14 : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %16 {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } {transform.silence_tracking_failures} : !transform.any_op
    %17 = transform.structured.match attributes {tt.inward} in %14 : (!transform.any_op) -> !transform.any_op
    transform.foreach %17 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %37 = transform.get_parent_op %arg1 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
      %38 = transform.structured.match ops{["flow.dispatch.region"]} in %37 : (!transform.any_op) -> !transform.any_op
      transform.sequence %arg1 : !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %arg2 into %38 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      }
    }
    %18 = transform.param.constant false -> !transform.any_param
    transform.annotate %16 "no_inline" = %18 : !transform.any_op, !transform.any_param
    %19 = transform.apply_registered_pass "iree-dispatch-creation-convert-dispatch-regions-to-workgroups" to %16 : (!transform.any_op) -> !transform.any_op
    %20 = transform.apply_registered_pass "canonicalize" to %19 : (!transform.any_op) -> !transform.any_op
    %21 = transform.apply_registered_pass "iree-dispatch-creation-materialize-default-workgroup-count-region" to %20 : (!transform.any_op) -> !transform.any_op
    %22 = transform.apply_registered_pass "iree-flow-capture-dynamic-dims" to %21 : (!transform.any_op) -> !transform.any_op
    %23 = transform.apply_registered_pass "iree-flow-outline-dispatch-regions" to %14 : (!transform.any_op) -> !transform.any_op
    %24 = transform.structured.match attributes {tt.vectors} in %23 : (!transform.any_op) -> !transform.any_op
    %25 = transform.util.create_serialized_module {
    ^bb0(%arg1: !transform.any_op):
      %37 = transform.util.import_symbol @undo_reshapes into %arg1 : (!transform.any_op) -> !transform.any_op
      transform.annotate %arg1 "transform.with_named_sequence" : !transform.any_op
    } -> !transform.any_param
    %26 = transform.get_parent_op %24 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
    transform.annotate %26 "iree_codegen_external_symbols" = %25 : !transform.any_op, !transform.any_param
    %27 = transform.param.constant #compilation1 -> !transform.any_param
    transform.annotate %24 "compilation_info" = %27 : !transform.any_op, !transform.any_param
    %28 = transform.get_parent_op %24 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
    %29 = transform.apply_registered_pass "iree-codegen-generic-vectorization" with options = {"enable-vector-masking" = "true", "max-vector-size" = "1025", "use-configured-vector-sizes" = "false"} to %28 : (!transform.any_op) -> !transform.any_op
    %30 = transform.apply_registered_pass "canonicalize" to %29 : (!transform.any_op) -> !transform.any_op
    %31 = transform.apply_registered_pass "cse" to %30 : (!transform.any_op) -> !transform.any_op
    %32 = transform.apply_registered_pass "iree-codegen-optimize-tensor-insert-extract-slices" to %31 : (!transform.any_op) -> !transform.any_op
    %33 = transform.structured.match ops{["func.call"]} in %23 : (!transform.any_op) -> !transform.any_op
    %34 = transform.get_parent_op %33 <isolated_from_above, deduplicate> : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %34 {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } {transform.silence_tracking_failures} : !transform.any_op
    %35 = transform.apply_registered_pass "inline" with options = {"default-pipeline" = ""} to %23 : (!transform.any_op) -> !transform.any_op
    %36 = transform.apply_registered_pass "symbol-dce" to %35 : (!transform.any_op) -> !transform.any_op
    transform.yield 
  }
}
