// Written by tt-transforms. The schedule's steps come first; the checks and the glue follow them.
module attributes {transform.with_named_sequence, tt.format = 1 : i64} {
  transform.named_sequence @__transform_main(%module: !transform.any_op {transform.consumed}) {
    // matmul.py:8: for mm in s.match(tt.contraction, axes="m n k"):
    %every_contraction = transform.include @find failures(propagate) (%module) : (!transform.any_op) -> !transform.any_op
    transform.foreach %every_contraction : !transform.any_op {
    ^bb0(%contraction: !transform.any_op):
      // matmul.py:10: mm.copy_to_local(1, at=mm.split("n", panel))
      %copy = transform.iree.copy_tensor_operand %contraction[1] : (!transform.any_op) -> !transform.any_op
      // matmul.py:9: mm.tile({"n": columns}, parallel=True)
      %fill = transform.include @fill_of failures(propagate) (%contraction) : (!transform.any_op) -> !transform.any_op
      %init_copy = transform.iree.copy_tensor_operand %contraction[2] : (!transform.any_op) -> !transform.any_op
      %contraction_tile, %n_loop = transform.structured.tile_using_forall %contraction tile_sizes [0, 128](mapping = [#iree_linalg_ext.split_reduction_mapping<0>]) : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %init_copy_tile, %unused = transform.structured.fuse_into_containing_op %init_copy into %n_loop : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.apply_dce to %n_loop : !transform.any_op
      %fill_tile, %unused.2 = transform.structured.fuse_into_containing_op %fill into %n_loop : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.annotate %fill_tile "tt.small" : !transform.any_op
      // matmul.py:10: mm.copy_to_local(1, at=mm.split("n", panel))
      %contraction_tile.2, %n_loop.2 = transform.structured.fuse %contraction_tile tile_sizes [0, 64] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      // The target's own choice of vectors.
      %contraction_tile.3, %m_loop, %n_loop.3 = transform.structured.fuse %contraction_tile.2 tile_sizes [4, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
      %contraction_tile.4, %m_loop.2, %n_loop.4 = transform.structured.fuse %contraction_tile.3 tile_sizes [4, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
      %contraction_tile.5, %k_loop = transform.structured.tile_using_for %contraction_tile.4 tile_sizes [0, 0, 1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      // matmul.py:10: mm.copy_to_local(1, at=mm.split("n", panel))
      transform.apply_dce to %n_loop : !transform.any_op
      %copy_tile, %unused.3 = transform.structured.fuse_into_containing_op %copy into %n_loop : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.apply_dce to %n_loop : !transform.any_op
      %copy_tile.2, %unused.4 = transform.structured.fuse_into_containing_op %copy_tile into %n_loop.2 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %allocated_buffer, %new_ops = transform.structured.bufferize_to_allocation %copy_tile.2 <memory_space = #iree_codegen.workgroup_local, bufferize_destination_only> : !transform.any_op
      // Vectors and register blocks are made from ops with no loops of one trip.
      transform.include @drop_unit_loops failures(propagate) (%n_loop) : (!transform.any_op) -> ()
      %n_loop.5 = transform.cast %n_loop.3 : !transform.any_op to !transform.op<"scf.for">
      transform.include @peel failures(propagate) (%n_loop.5) : (!transform.op<"scf.for">) -> ()
      %m_loop.3 = transform.cast %m_loop : !transform.any_op to !transform.op<"scf.for">
      transform.include @peel failures(propagate) (%m_loop.3) : (!transform.op<"scf.for">) -> ()
      // The nest is whole.
      transform.include @tidy failures(propagate) (%n_loop) : (!transform.any_op) -> ()
      %0 = transform.param.constant 1 : i64 -> !transform.any_param
      transform.annotate %n_loop "tt.step" = %0 : !transform.any_op, !transform.any_param
      transform.include @begin_dispatch failures(propagate) (%n_loop) : (!transform.any_op) -> ()
      transform.include @fold_glue failures(propagate) (%module) : (!transform.any_op) -> ()
    }
    transform.apply_dce to %module : !transform.any_op
    // What follows the steps on the target cpu.
    transform.include @finish failures(propagate) (%module) : (!transform.any_op) -> ()
    transform.yield 
  }

  // Finds each contraction, by its loops: m n k.
  transform.named_sequence @find(%arg0: !transform.any_op {transform.readonly}) -> !transform.any_op {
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
    transform.yield %8 : !transform.any_op
  }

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

  // The linalg.fill that makes an op's operand 2, if there is one.
  transform.named_sequence @fill_of(%arg0: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %0 = transform.sequence %arg0 : !transform.any_op -> !transform.any_op failures(suppress) {
    ^bb0(%arg1: !transform.any_op):
      %2 = get_producer_of_operand %arg1[2] : (!transform.any_op) -> !transform.any_op
      yield %2 : !transform.any_op
    }
    %1 = transform.select "linalg.fill" in %0 : (!transform.any_op) -> !transform.any_op
    transform.yield %1 : !transform.any_op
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

  // Where it can, peel.
  transform.named_sequence @peel(%arg0: !transform.op<"scf.for"> {transform.consumed}) {
    transform.foreach %arg0 : !transform.op<"scf.for"> {
    ^bb0(%arg1: !transform.op<"scf.for">):
      transform.sequence %arg1 : !transform.op<"scf.for"> failures(suppress) {
      ^bb0(%arg2: !transform.op<"scf.for">):
        %peeled_loop, %remainder_loop = transform.loop.peel %arg2 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
      }
    }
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
    %0 = transform.apply_registered_pass "inline" to %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.match attributes {tt.seed} in %0 : (!transform.any_op) -> !transform.any_op
    transform.foreach %1 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %24 = transform.get_parent_op %arg1 <op_name = "flow.dispatch.region"> : (!transform.any_op) -> !transform.any_op
      %25 = transform.structured.match ops{["linalg.copy"]} in %24 : (!transform.any_op) -> !transform.any_op
      %26 = transform.structured.match ops{["tensor.empty"]} in %24 : (!transform.any_op) -> !transform.any_op
      transform.annotate %26 "tt.apart" : !transform.any_op
      %27 = transform.get_producer_of_operand %arg1[0] : (!transform.any_op) -> !transform.any_op
      %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %27 into %24 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      %28 = transform.structured.generalize %25 : (!transform.any_op) -> !transform.any_op
      transform.apply_cse to %24 : !transform.any_op
      %29 = transform.structured.match ops{["scf.forall"]} in %24 : (!transform.any_op) -> !transform.any_op
      %30 = transform.get_operand %29[all] : (!transform.any_op) -> !transform.any_value
      %31 = transform.foreach %30 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg2: !transform.any_value):
        %34 = transform.sequence %29 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %35 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
          yield %35 : !transform.any_op
        }
        transform.yield %34 : !transform.any_op
      }
      %32 = transform.merge_handles deduplicate %31 : !transform.any_op
      %33 = transform.select "tensor.empty" in %32 : (!transform.any_op) -> !transform.any_op
      %fused_op_0, %new_containing_op_1 = transform.structured.fuse_into_containing_op %33 into %24 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    }
    %2 = transform.structured.match attributes {tt.shelter} in %0 : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %2 {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } {transform.silence_tracking_failures} : !transform.any_op
    %3 = transform.structured.match attributes {tt.inward} in %0 : (!transform.any_op) -> !transform.any_op
    transform.foreach %3 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %24 = transform.get_parent_op %arg1 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
      %25 = transform.structured.match ops{["flow.dispatch.region"]} in %24 : (!transform.any_op) -> !transform.any_op
      transform.sequence %arg1 : !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %arg2 into %25 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      }
    }
    %4 = transform.param.constant false -> !transform.any_param
    transform.annotate %2 "no_inline" = %4 : !transform.any_op, !transform.any_param
    %5 = transform.apply_registered_pass "iree-dispatch-creation-clone-producers-into-dispatch-regions" to %2 : (!transform.any_op) -> !transform.any_op
    %6 = transform.apply_registered_pass "iree-dispatch-creation-convert-dispatch-regions-to-workgroups" to %5 : (!transform.any_op) -> !transform.any_op
    %7 = transform.apply_registered_pass "canonicalize" to %6 : (!transform.any_op) -> !transform.any_op
    %8 = transform.apply_registered_pass "iree-dispatch-creation-materialize-default-workgroup-count-region" to %7 : (!transform.any_op) -> !transform.any_op
    %9 = transform.apply_registered_pass "iree-flow-capture-dynamic-dims" to %8 : (!transform.any_op) -> !transform.any_op
    %10 = transform.apply_registered_pass "iree-flow-outline-dispatch-regions" to %0 : (!transform.any_op) -> !transform.any_op
    %11 = transform.structured.match attributes {tt.vectors} in %10 : (!transform.any_op) -> !transform.any_op
    %12 = transform.util.create_serialized_module {
    ^bb0(%arg1: !transform.any_op):
      %24 = transform.util.import_symbol @lower_dispatch into %arg1 : (!transform.any_op) -> !transform.any_op
      transform.annotate %arg1 "transform.with_named_sequence" : !transform.any_op
    } -> !transform.any_param
    %13 = transform.get_parent_op %11 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
    transform.annotate %13 "iree_codegen_external_symbols" = %12 : !transform.any_op, !transform.any_param
    %14 = transform.param.constant #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{lowering_strategy = "lower_dispatch"}>, translation_info = <pipeline = #iree_codegen.pass_pipeline<"iree-codegen-lowering-config-interpreter,canonicalize,lower-affine,iree-codegen-pad-dynamic-alloc">>> -> !transform.any_param
    transform.annotate %11 "compilation_info" = %14 : !transform.any_op, !transform.any_param
    %15 = transform.get_parent_op %11 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
    %16 = transform.apply_registered_pass "iree-codegen-generic-vectorization" with options = {"enable-vector-masking" = "true", "max-vector-size" = "1025", "use-configured-vector-sizes" = "false"} to %15 : (!transform.any_op) -> !transform.any_op
    %17 = transform.apply_registered_pass "canonicalize" to %16 : (!transform.any_op) -> !transform.any_op
    %18 = transform.apply_registered_pass "cse" to %17 : (!transform.any_op) -> !transform.any_op
    %19 = transform.apply_registered_pass "iree-codegen-optimize-tensor-insert-extract-slices" to %18 : (!transform.any_op) -> !transform.any_op
    %20 = transform.structured.match ops{["func.call"]} in %10 : (!transform.any_op) -> !transform.any_op
    %21 = transform.get_parent_op %20 <isolated_from_above, deduplicate> : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %21 {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } {transform.silence_tracking_failures} : !transform.any_op
    %22 = transform.apply_registered_pass "inline" with options = {"default-pipeline" = ""} to %10 : (!transform.any_op) -> !transform.any_op
    %23 = transform.apply_registered_pass "symbol-dce" to %22 : (!transform.any_op) -> !transform.any_op
    transform.include @isolate_partial_reads failures(propagate) (%23) : (!transform.any_op) -> ()
    transform.yield 
  }

  // Each executable runs this later, to bufferize and to lower its vectors.
  transform.named_sequence @lower_dispatch(%arg0: !transform.any_op {transform.readonly}) {
    transform.apply_patterns to %arg0 {
      transform.apply_patterns.tensor.reassociative_reshape_folding
      transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
    } {transform.silence_tracking_failures} : !transform.any_op
    %0 = transform.structured.match ops{["vector.broadcast"]} filter_operand_types = [vector<f16>] in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.match ops{["vector.broadcast"]} filter_operand_types = [vector<bf16>] in %arg0 : (!transform.any_op) -> !transform.any_op
    %2 = transform.structured.match ops{["vector.broadcast"]} filter_operand_types = [vector<f32>] in %arg0 : (!transform.any_op) -> !transform.any_op
    %3 = transform.structured.match ops{["vector.broadcast"]} filter_operand_types = [vector<f64>] in %arg0 : (!transform.any_op) -> !transform.any_op
    %4 = transform.structured.match ops{["vector.broadcast"]} filter_operand_types = [vector<i8>] in %arg0 : (!transform.any_op) -> !transform.any_op
    %5 = transform.structured.match ops{["vector.broadcast"]} filter_operand_types = [vector<i16>] in %arg0 : (!transform.any_op) -> !transform.any_op
    %6 = transform.structured.match ops{["vector.broadcast"]} filter_operand_types = [vector<i32>] in %arg0 : (!transform.any_op) -> !transform.any_op
    %7 = transform.structured.match ops{["vector.broadcast"]} filter_operand_types = [vector<i64>] in %arg0 : (!transform.any_op) -> !transform.any_op
    %8 = transform.merge_handles deduplicate %0, %1, %2, %3, %4, %5, %6, %7 : !transform.any_op
    %9 = transform.get_parent_op %8 : (!transform.any_op) -> !transform.any_op
    %10 = transform.merge_handles deduplicate %9 : !transform.any_op
    transform.apply_patterns to %10 {
      transform.apply_patterns.vector.lower_broadcast
    } {transform.silence_tracking_failures} : !transform.any_op
    transform.apply_patterns to %arg0 {
      transform.apply_patterns.vector.elementwise_to_vector
    } {transform.silence_tracking_failures} : !transform.any_op
    %11 = transform.get_parent_op %arg0 <isolated_from_above, deduplicate> : (!transform.any_op) -> !transform.any_op
    %12 = transform.apply_registered_pass "canonicalize" to %11 : (!transform.any_op) -> !transform.any_op
    %13 = transform.apply_registered_pass "cse" to %12 : (!transform.any_op) -> !transform.any_op
    %14 = transform.apply_registered_pass "iree-codegen-llvmcpu-bufferization-pipeline" to %13 : (!transform.any_op) -> !transform.any_op
    %15 = transform.apply_registered_pass "iree-codegen-remove-single-iteration-loop" to %14 : (!transform.any_op) -> !transform.any_op
    %16 = transform.structured.match ops{["linalg.fill", "linalg.copy"]} in %15 : (!transform.any_op) -> !transform.any_op
    %17 = transform.structured.generalize %16 : (!transform.any_op) -> !transform.any_op
    %18 = transform.structured.match ops{["linalg.generic"]} in %15 : (!transform.any_op) -> !transform.any_op
    transform.foreach %18 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %27 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %36 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %37 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %38 = num_associations %37 : (!transform.any_op) -> !transform.param<i64>
          %39 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %38, %39 : !transform.param<i64>
          %40 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %41 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %42 = transform.param.constant 1 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %41, %42 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %43 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %43 : !transform.param<i64>
          }
          yield %arg3 : !transform.any_op
        }
        yield %36 : !transform.any_op
      }
      %28 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %36 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %37 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %38 = num_associations %37 : (!transform.any_op) -> !transform.param<i64>
          %39 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %38, %39 : !transform.param<i64>
          %40 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %44 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %45 = transform.param.constant 2 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %44, %45 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %46 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %46 : !transform.param<i64>
          }
          %41 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %44 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %45 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %40, %45 : !transform.param<i64>
              %46 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %40, %46 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %44 : !transform.any_op
          }
          %42 = num_associations %41 : (!transform.any_op) -> !transform.param<i64>
          %43 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %42, %43 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %36 : !transform.any_op
      }
      %29 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %36 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %37 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %38 = num_associations %37 : (!transform.any_op) -> !transform.param<i64>
          %39 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %38, %39 : !transform.param<i64>
          %40 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %44 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %45 = transform.param.constant 2 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %44, %45 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %46 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %46 : !transform.param<i64>
          }
          %41 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %44 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %45 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %40, %45 : !transform.param<i64>
              %46 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %40, %46 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %44 : !transform.any_op
          }
          %42 = num_associations %41 : (!transform.any_op) -> !transform.param<i64>
          %43 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %42, %43 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %36 : !transform.any_op
      }
      %30 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %36 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %37 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %38 = num_associations %37 : (!transform.any_op) -> !transform.param<i64>
          %39 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %38, %39 : !transform.param<i64>
          %40 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %44 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %45 = transform.param.constant 3 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %44, %45 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %46 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %46 : !transform.param<i64>
          }
          %41 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %44 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %45 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %40, %45 : !transform.param<i64>
              %46 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %40, %46 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %44 : !transform.any_op
          }
          %42 = num_associations %41 : (!transform.any_op) -> !transform.param<i64>
          %43 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %42, %43 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %36 : !transform.any_op
      }
      %31 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %36 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %37 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %38 = num_associations %37 : (!transform.any_op) -> !transform.param<i64>
          %39 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %38, %39 : !transform.param<i64>
          %40 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %44 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %45 = transform.param.constant 3 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %44, %45 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %46 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %46 : !transform.param<i64>
          }
          %41 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %44 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %45 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %40, %45 : !transform.param<i64>
              %46 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %40, %46 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %44 : !transform.any_op
          }
          %42 = num_associations %41 : (!transform.any_op) -> !transform.param<i64>
          %43 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %42, %43 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %36 : !transform.any_op
      }
      %32 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %36 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %37 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %38 = num_associations %37 : (!transform.any_op) -> !transform.param<i64>
          %39 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %38, %39 : !transform.param<i64>
          %40 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %44 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %45 = transform.param.constant 4 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %44, %45 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %46 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %46 : !transform.param<i64>
          }
          %41 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %44 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %45 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %40, %45 : !transform.param<i64>
              %46 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %40, %46 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %44 : !transform.any_op
          }
          %42 = num_associations %41 : (!transform.any_op) -> !transform.param<i64>
          %43 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %42, %43 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %36 : !transform.any_op
      }
      %33 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %36 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %37 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %38 = num_associations %37 : (!transform.any_op) -> !transform.param<i64>
          %39 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %38, %39 : !transform.param<i64>
          %40 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %44 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %45 = transform.param.constant 4 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %44, %45 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %46 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %46 : !transform.param<i64>
          }
          %41 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %44 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %45 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %40, %45 : !transform.param<i64>
              %46 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %40, %46 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %44 : !transform.any_op
          }
          %42 = num_associations %41 : (!transform.any_op) -> !transform.param<i64>
          %43 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %42, %43 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %36 : !transform.any_op
      }
      %34 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %36 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %37 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %38 = num_associations %37 : (!transform.any_op) -> !transform.param<i64>
          %39 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %38, %39 : !transform.param<i64>
          %40 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %44 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %45 = transform.param.constant 5 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %44, %45 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %46 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %46 : !transform.param<i64>
          }
          %41 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %44 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %45 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %40, %45 : !transform.param<i64>
              %46 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %40, %46 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %44 : !transform.any_op
          }
          %42 = num_associations %41 : (!transform.any_op) -> !transform.param<i64>
          %43 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %42, %43 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %36 : !transform.any_op
      }
      %35 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %36 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %37 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %38 = num_associations %37 : (!transform.any_op) -> !transform.param<i64>
          %39 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %38, %39 : !transform.param<i64>
          %40 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %44 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %45 = transform.param.constant 5 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %44, %45 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %46 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %46 : !transform.param<i64>
          }
          %41 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %44 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %45 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %40, %45 : !transform.param<i64>
              %46 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %40, %46 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %44 : !transform.any_op
          }
          %42 = num_associations %41 : (!transform.any_op) -> !transform.param<i64>
          %43 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %42, %43 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %36 : !transform.any_op
      }
      transform.foreach %27 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops = transform.structured.tile_using_for %arg2 tile_sizes [16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %36 = transform.sequence %loops : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %37 = transform.foreach %36 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %37 tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %38 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %39 = transform.foreach %38 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
      }
      transform.foreach %28 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:2 = transform.structured.tile_using_for %arg2 tile_sizes [1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
        %36 = transform.sequence %loops#1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %37 = transform.foreach %36 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %37 tile_sizes [0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %38 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %39 = transform.foreach %38 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
      }
      transform.foreach %29 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops = transform.structured.tile_using_for %arg2 tile_sizes [16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %36 = transform.sequence %loops : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %37 = transform.foreach %36 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %37 tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %38 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %39 = transform.foreach %38 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
      }
      transform.foreach %30 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:3 = transform.structured.tile_using_for %arg2 tile_sizes [1, 1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
        %36 = transform.sequence %loops#2 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %37 = transform.foreach %36 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %37 tile_sizes [0, 0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %38 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %39 = transform.foreach %38 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
      }
      transform.foreach %31 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:2 = transform.structured.tile_using_for %arg2 tile_sizes [1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
        %36 = transform.sequence %loops#1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %37 = transform.foreach %36 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %37 tile_sizes [0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %38 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %39 = transform.foreach %38 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
      }
      transform.foreach %32 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:4 = transform.structured.tile_using_for %arg2 tile_sizes [1, 1, 1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
        %36 = transform.sequence %loops#3 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %37 = transform.foreach %36 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %37 tile_sizes [0, 0, 0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %38 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %39 = transform.foreach %38 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
      }
      transform.foreach %33 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:3 = transform.structured.tile_using_for %arg2 tile_sizes [1, 1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
        %36 = transform.sequence %loops#2 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %37 = transform.foreach %36 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %37 tile_sizes [0, 0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %38 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %39 = transform.foreach %38 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
      }
      transform.foreach %34 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:5 = transform.structured.tile_using_for %arg2 tile_sizes [1, 1, 1, 1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
        %36 = transform.sequence %loops#4 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %37 = transform.foreach %36 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %37 tile_sizes [0, 0, 0, 0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %38 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %39 = transform.foreach %38 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
      }
      transform.foreach %35 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:4 = transform.structured.tile_using_for %arg2 tile_sizes [1, 1, 1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
        %36 = transform.sequence %loops#3 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %37 = transform.foreach %36 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %37 tile_sizes [0, 0, 0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %38 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %40 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %41 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %41 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %40 : !transform.any_op
        }
        %39 = transform.foreach %38 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %40 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %40 : !transform.any_op
        }
      }
    }
    %19 = transform.apply_registered_pass "canonicalize" to %15 : (!transform.any_op) -> !transform.any_op
    %20 = transform.apply_registered_pass "iree-codegen-generic-vectorization" with options = {"max-vector-size" = 65 : i64, "use-configured-vector-sizes" = false} to %19 : (!transform.any_op) -> !transform.any_op
    %21 = transform.structured.match attributes {tt.narrow} in %20 : (!transform.any_op) -> !transform.any_op
    %22 = transform.get_parent_op %21 <isolated_from_above, deduplicate> : (!transform.any_op) -> !transform.any_op
    %23 = transform.sequence %20 : !transform.any_op -> !transform.any_op failures(suppress) {
    ^bb0(%arg1: !transform.any_op):
      %27 = sequence %arg1 : !transform.any_op -> !transform.any_op failures(propagate) {
      ^bb0(%arg2: !transform.any_op):
        transform.match.operation_empty %22 : !transform.any_op
        yield %arg2 : !transform.any_op
      }
      yield %27 : !transform.any_op
    }
    transform.apply_patterns to %22 {
      transform.apply_patterns.vector.cast_away_vector_leading_one_dim
    } {transform.silence_tracking_failures} : !transform.any_op
    transform.apply_patterns to %22 {
      transform.apply_patterns.vector.flatten_vector_transfer_ops
    } {transform.silence_tracking_failures} : !transform.any_op
    %24 = transform.apply_registered_pass "iree-llvmgpu-vector-flattening" to %22 : (!transform.any_op) -> !transform.any_op
    %25 = transform.merge_handles deduplicate %24, %23 : !transform.any_op
    %26 = transform.apply_registered_pass "iree-codegen-llvmcpu-vector-lowering-pipeline" to %25 : (!transform.any_op) -> !transform.any_op
    transform.yield 
  }

  // Keeps IREE's multi-use fusion from computing only a part of a result.
  transform.named_sequence @isolate_partial_reads(%arg0: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["util.func"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.foreach %0 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %5 = transform.structured.match ops{["linalg.generic"]} in %arg1 : (!transform.any_op) -> !transform.any_op
      %6 = transform.foreach %5 : !transform.any_op -> !transform.any_op {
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
      transform.yield %6 : !transform.any_op
    }
    %function, %call = transform.loop.outline %1 func_name = "tt.part" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %2 = transform.param.constant "private" -> !transform.any_param
    transform.annotate %function "sym_visibility" = %2 : !transform.any_op, !transform.any_param
    %3 = transform.get_parent_op %function <deduplicate> : (!transform.any_op) -> !transform.any_op
    transform.foreach %function : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.apply_patterns to %arg1 {
        transform.apply_patterns.linalg.fold_unit_extent_dims_via_reshapes
      } {transform.silence_tracking_failures} : !transform.any_op
      %5 = transform.structured.match ops{["linalg.generic"]} in %arg1 : (!transform.any_op) -> !transform.any_op
      %6 = transform.foreach %5 : !transform.any_op -> !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %9 = transform.sequence %arg2 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %10 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            transform.match.structured failures(propagate) %arg4 : !transform.any_op {
            ^bb0(%arg5: !transform.any_op):
              transform.match.structured.dim %arg5[all] parallel : !transform.any_op
            }
            %11 = transform.match.structured failures(suppress) %arg4 : (!transform.any_op) -> !transform.param<i64> {
            ^bb0(%arg5: !transform.any_op):
              transform.match.structured.input %arg5[all] projected_permutation : !transform.any_op
              %14 = transform.match.structured.rank %arg5 : (!transform.any_op) -> !transform.param<i64>
              transform.match.structured.yield %14 : !transform.param<i64>
            }
            %12 = num_associations %11 : (!transform.param<i64>) -> !transform.param<i64>
            %13 = transform.param.constant 0 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %12, %13 : !transform.param<i64>
            yield %arg4 : !transform.any_op
          }
          yield %10 : !transform.any_op
        }
        transform.yield %9 : !transform.any_op
      }
      %7 = transform.get_parent_op %6 <isolated_from_above, deduplicate> : (!transform.any_op) -> !transform.any_op
      %8 = transform.apply_registered_pass "iree-dispatch-creation-form-dispatch-regions" to %7 : (!transform.any_op) -> !transform.any_op
    }
    %4 = transform.apply_registered_pass "inline" with options = {"default-pipeline" = ""} to %3 : (!transform.any_op) -> !transform.any_op
    transform.yield 
  }
}
