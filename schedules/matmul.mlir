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
      %37 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %70 = get_producer_of_operand %arg2[2] : (!transform.any_op) -> !transform.any_op
        yield %70 : !transform.any_op
      }
      %38 = transform.select "linalg.fill" in %37 : (!transform.any_op) -> !transform.any_op
      %39 = transform.iree.copy_tensor_operand %arg1[2] : (!transform.any_op) -> !transform.any_op
      %tiled_op, %forall_op = transform.structured.tile_using_forall %arg1 tile_sizes [48, 64](mapping = [#iree_linalg_ext.split_reduction_mapping<1>, #iree_linalg_ext.split_reduction_mapping<0>]) : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %39 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.apply_dce to %forall_op : !transform.any_op
      %fused_op_0, %new_containing_op_1 = transform.structured.fuse_into_containing_op %38 into %forall_op : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %tiled_linalg_op, %loops = transform.structured.tile_using_for %tiled_op tile_sizes [0, 0, 256] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %tiled_linalg_op_2, %loops_3:2 = transform.structured.tile_using_for %tiled_linalg_op tile_sizes [6, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
      %tiled_linalg_op_4, %loops_5:2 = transform.structured.tile_using_for %tiled_linalg_op_2 tile_sizes [6, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
      %tiled_linalg_op_6, %loops_7 = transform.structured.tile_using_for %tiled_linalg_op_4 tile_sizes [0, 0, 1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %40 = transform.structured.match interface{LinalgOp} in %forall_op : (!transform.any_op) -> !transform.any_op
      transform.foreach %40 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        transform.sequence %arg2 : !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          sequence %arg2 : !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %70 = select "linalg.copy" in %arg2 : (!transform.any_op) -> !transform.any_op
            %71 = select "linalg.fill" in %arg2 : (!transform.any_op) -> !transform.any_op
            %72 = merge_handles deduplicate %70, %71 : !transform.any_op
            transform.match.operation_empty %72 : !transform.any_op
            annotate %arg2 "tt.named" : !transform.any_op
          }
        }
      }
      %41 = transform.structured.match ops{["linalg.fill"]} attributes {tt.small} in %forall_op : (!transform.any_op) -> !transform.any_op
      transform.foreach %41 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %70 = transform.get_consumers_of_result %arg2[0] : (!transform.any_op) -> !transform.any_op
        %71 = transform.select "linalg.copy" in %70 : (!transform.any_op) -> !transform.any_op
        %72 = transform.merge_handles deduplicate %arg2, %71 : !transform.any_op
        transform.annotate %72 "tt.named" : !transform.any_op
      }
      %42 = transform.structured.match attributes {tt.named} in %forall_op : (!transform.any_op) -> !transform.any_op
      %43 = transform.structured.generalize %42 : (!transform.any_op) -> !transform.any_op
      transform.apply_patterns to %forall_op {
        transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
        transform.apply_patterns.linalg.erase_unnecessary_inputs
        transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
      } {transform.silence_tracking_failures} : !transform.any_op
      transform.foreach %loops_3#1 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        transform.sequence %arg2 : !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %70 = cast %arg3 : !transform.any_op to !transform.op<"scf.for">
          %peeled_loop, %remainder_loop = transform.loop.peel %70 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
        }
      }
      transform.foreach %loops_3#0 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        transform.sequence %arg2 : !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %70 = cast %arg3 : !transform.any_op to !transform.op<"scf.for">
          %peeled_loop, %remainder_loop = transform.loop.peel %70 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
        }
      }
      %44 = transform.structured.match attributes {tt.glue} in %forall_op : (!transform.any_op) -> !transform.any_op
      %45 = transform.structured.generalize %44 : (!transform.any_op) -> !transform.any_op
      transform.apply_patterns to %forall_op {
        transform.apply_patterns.canonicalization
        transform.apply_patterns.scf.for_loop_canonicalization
        transform.apply_patterns.tensor.fold_tensor_empty
        transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
        transform.apply_patterns.tensor.fold_tensor_subset_ops
      } apply_cse {transform.silence_tracking_failures} : !transform.any_op
      %46 = transform.param.constant 1 : i64 -> !transform.any_param
      transform.annotate %forall_op "tt.step" = %46 : !transform.any_op, !transform.any_param
      %47 = transform.param.constant #compilation -> !transform.any_param
      transform.annotate %forall_op "compilation_info" = %47 : !transform.any_op, !transform.any_param
      transform.annotate %forall_op "tt.vectors" : !transform.any_op
      %function, %call = transform.loop.outline %forall_op func_name = "tt.group_1" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %48 = transform.param.constant "private" -> !transform.any_param
      transform.annotate %function "sym_visibility" = %48 : !transform.any_op, !transform.any_param
      %49 = transform.structured.match ops{["func.return"]} in %function : (!transform.any_op) -> !transform.any_op
      %50 = transform.iree.copy_tensor_operand %49[0] : (!transform.any_op) -> !transform.any_op
      transform.annotate %50 "tt.seed" : !transform.any_op
      %function_8, %call_9 = transform.loop.outline %50 func_name = "tt.group_2" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %51 = transform.param.constant "private" -> !transform.any_param
      transform.annotate %function_8 "sym_visibility" = %51 : !transform.any_op, !transform.any_param
      %52 = transform.apply_registered_pass "iree-dispatch-creation-form-dispatch-regions" to %function_8 : (!transform.any_op) -> !transform.any_op
      %53 = transform.get_parent_op %call : (!transform.any_op) -> !transform.any_op
      %54 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
      %55 = transform.foreach %54 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg2: !transform.any_value):
        %70 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %71 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
          yield %71 : !transform.any_op
        }
        transform.yield %70 : !transform.any_op
      }
      %56 = transform.merge_handles deduplicate %55 : !transform.any_op
      %57 = transform.select "tensor.extract_slice" in %56 : (!transform.any_op) -> !transform.any_op
      %fused_op_10, %new_containing_op_11 = transform.structured.fuse_into_containing_op %57 into %53 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %58 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
      %59 = transform.foreach %58 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg2: !transform.any_value):
        %70 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %71 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
          yield %71 : !transform.any_op
        }
        transform.yield %70 : !transform.any_op
      }
      %60 = transform.merge_handles deduplicate %59 : !transform.any_op
      %61 = transform.select "tensor.empty" in %60 : (!transform.any_op) -> !transform.any_op
      %fused_op_12, %new_containing_op_13 = transform.structured.fuse_into_containing_op %61 into %53 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %62 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
      %63 = transform.foreach %62 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg2: !transform.any_value):
        %70 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %71 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
          yield %71 : !transform.any_op
        }
        transform.yield %70 : !transform.any_op
      }
      %64 = transform.merge_handles deduplicate %63 : !transform.any_op
      %65 = transform.select "arith.constant" in %64 : (!transform.any_op) -> !transform.any_op
      %fused_op_14, %new_containing_op_15 = transform.structured.fuse_into_containing_op %65 into %53 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %66 = transform.structured.match ops{["tensor.extract_slice", "arith.constant"]} in %53 : (!transform.any_op) -> !transform.any_op
      transform.annotate %66 "tt.inward" : !transform.any_op
      %function_16, %call_17 = transform.loop.outline %53 func_name = "tt.group_3" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %67 = transform.param.constant "private" -> !transform.any_param
      transform.annotate %function_16 "sym_visibility" = %67 : !transform.any_op, !transform.any_param
      transform.annotate %function_16 "no_inline" : !transform.any_op
      transform.annotate %function_16 "tt.shelter" : !transform.any_op
      %68 = transform.structured.match attributes {tt.glue} in %arg0 : (!transform.any_op) -> !transform.any_op
      %69 = transform.structured.generalize %68 : (!transform.any_op) -> !transform.any_op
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
