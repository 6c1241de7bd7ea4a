// Written by tt-transforms. The schedule's steps come first; the checks and the glue follow them.
module attributes {transform.with_named_sequence, tt.format = 1 : i64} {
  transform.named_sequence @__transform_main(%module: !transform.any_op {transform.consumed}) {
    transform.include @admit failures(propagate) (%module) : (!transform.any_op) -> ()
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

  // Fails on the sums, slices and loops that IREE would get wrong.
  transform.named_sequence @admit(%arg0: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["arith.addf"]} filter_result_type = bf16 in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.foreach %0 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %38 = transform.get_consumers_of_result %arg1[0] : (!transform.any_op) -> !transform.any_op
      transform.yield %38 : !transform.any_op
    }
    %2 = transform.select "iree_linalg_ext.yield" in %1 : (!transform.any_op) -> !transform.any_op
    %3 = transform.get_parent_op %2 : (!transform.any_op) -> !transform.any_op
    %4 = transform.select "iree_linalg_ext.scan" in %3 : (!transform.any_op) -> !transform.any_op
    %5 = transform.num_associations %4 : (!transform.any_op) -> !transform.param<i64>
    %6 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %5, %6 {tt.error = "IREE keeps the totals of a scan in bf16: emit the script with the payload at hand"} : !transform.param<i64>
    %7 = transform.select "linalg.yield" in %1 : (!transform.any_op) -> !transform.any_op
    %8 = transform.get_parent_op %7 : (!transform.any_op) -> !transform.any_op
    transform.foreach %8 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %38:2 = transform.include @doublings failures(propagate) (%arg1) : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %39 = transform.num_associations %38#0 : (!transform.any_op) -> !transform.param<i64>
      %40 = transform.param.constant 8 : i64 -> !transform.param<i64>
      transform.match.param.cmpi lt %39, %40 {tt.error = "a sum in bf16 drifts beyond 128 terms, and one may have more: emit the script with the payload at hand"} : !transform.param<i64>
      %41 = transform.num_associations %38#1 : (!transform.any_op) -> !transform.param<i64>
      %42 = transform.param.constant 0 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %41, %42 {tt.error = "a sum in bf16 drifts beyond 128 terms, and one may have more: emit the script with the payload at hand"} : !transform.param<i64>
    }
    %9 = transform.structured.match ops{["arith.addf"]} filter_result_type = f16 in %arg0 : (!transform.any_op) -> !transform.any_op
    %10 = transform.foreach %9 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %38 = transform.get_consumers_of_result %arg1[0] : (!transform.any_op) -> !transform.any_op
      transform.yield %38 : !transform.any_op
    }
    %11 = transform.select "iree_linalg_ext.yield" in %10 : (!transform.any_op) -> !transform.any_op
    %12 = transform.get_parent_op %11 : (!transform.any_op) -> !transform.any_op
    %13 = transform.select "iree_linalg_ext.scan" in %12 : (!transform.any_op) -> !transform.any_op
    %14 = transform.num_associations %13 : (!transform.any_op) -> !transform.param<i64>
    %15 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %14, %15 {tt.error = "IREE keeps the totals of a scan in f16: emit the script with the payload at hand"} : !transform.param<i64>
    %16 = transform.select "linalg.yield" in %10 : (!transform.any_op) -> !transform.any_op
    %17 = transform.get_parent_op %16 : (!transform.any_op) -> !transform.any_op
    transform.foreach %17 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %38:2 = transform.include @doublings failures(propagate) (%arg1) : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %39 = transform.num_associations %38#0 : (!transform.any_op) -> !transform.param<i64>
      %40 = transform.param.constant 11 : i64 -> !transform.param<i64>
      transform.match.param.cmpi lt %39, %40 {tt.error = "a sum in f16 drifts beyond 1,024 terms, and one may have more: emit the script with the payload at hand"} : !transform.param<i64>
      %41 = transform.num_associations %38#1 : (!transform.any_op) -> !transform.param<i64>
      %42 = transform.param.constant 0 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %41, %42 {tt.error = "a sum in f16 drifts beyond 1,024 terms, and one may have more: emit the script with the payload at hand"} : !transform.param<i64>
    }
    %18 = transform.structured.match ops{["arith.addf"]} filter_result_type = f32 in %arg0 : (!transform.any_op) -> !transform.any_op
    %19 = transform.foreach %18 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %38 = transform.get_consumers_of_result %arg1[0] : (!transform.any_op) -> !transform.any_op
      transform.yield %38 : !transform.any_op
    }
    %20 = transform.select "iree_linalg_ext.yield" in %19 : (!transform.any_op) -> !transform.any_op
    %21 = transform.get_parent_op %20 : (!transform.any_op) -> !transform.any_op
    %22 = transform.select "iree_linalg_ext.scan" in %21 : (!transform.any_op) -> !transform.any_op
    %23 = transform.get_operand %22[all] : (!transform.any_op) -> !transform.any_value
    %24 = transform.include @long_axes failures(propagate) (%arg0, %23) : (!transform.any_op, !transform.any_value) -> !transform.any_op
    %25 = transform.num_associations %24 : (!transform.any_op) -> !transform.param<i64>
    %26 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %25, %26 {tt.error = "a sum in f32 drifts beyond 131,072 terms, and one may have more: emit the script with the payload at hand"} : !transform.param<i64>
    %27 = transform.select "linalg.yield" in %19 : (!transform.any_op) -> !transform.any_op
    %28 = transform.get_parent_op %27 : (!transform.any_op) -> !transform.any_op
    transform.foreach %28 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %38:2 = transform.include @doublings failures(propagate) (%arg1) : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      %39 = transform.num_associations %38#0 : (!transform.any_op) -> !transform.param<i64>
      %40 = transform.param.constant 18 : i64 -> !transform.param<i64>
      transform.match.param.cmpi lt %39, %40 {tt.error = "a sum in f32 drifts beyond 131,072 terms, and one may have more: emit the script with the payload at hand"} : !transform.param<i64>
    }
    %29 = transform.structured.match ops{["tensor.insert_slice"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    transform.foreach %29 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %38 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %41 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %42 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %50 = get_producer_of_operand %arg4[0] : (!transform.any_op) -> !transform.any_op
            yield %50 : !transform.any_op
          }
          %43 = select "tensor.extract_slice" in %42 : (!transform.any_op) -> !transform.any_op
          %44 = split_handle %43 pass_through_empty_handle = false : (!transform.any_op) -> !transform.any_op
          %45 = get_operand %44[0] : (!transform.any_op) -> !transform.any_value
          %46 = get_operand %arg3[1] : (!transform.any_op) -> !transform.any_value
          %47 = merge_handles deduplicate %45, %46 : !transform.any_value
          %48 = num_associations %47 : (!transform.any_value) -> !transform.param<i64>
          %49 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %48, %49 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %41 : !transform.any_op
      }
      %39 = transform.num_associations %38 : (!transform.any_op) -> !transform.param<i64>
      %40 = transform.param.constant 0 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %39, %40 {tt.error = "IREE overwrites a slice while it inserts that into the same tensor: emit the script with the payload at hand"} : !transform.param<i64>
    }
    %30 = transform.structured.match interface{LinalgOp} in %arg0 : (!transform.any_op) -> !transform.any_op
    %31 = transform.structured.match ops{["iree_linalg_ext.scatter"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %32 = transform.merge_handles deduplicate %30, %31 : !transform.any_op
    transform.foreach %32 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %38 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %41 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %42 = get_operand %arg3[except(-1)] : (!transform.any_op) -> !transform.any_value
          %43 = get_operand %arg3[all] : (!transform.any_op) -> !transform.any_value
          %44 = merge_handles deduplicate %43 : !transform.any_value
          %45 = num_associations %44 : (!transform.any_value) -> !transform.param<i64>
          %46 = merge_handles deduplicate %42 : !transform.any_value
          %47 = num_associations %46 : (!transform.any_value) -> !transform.param<i64>
          transform.match.param.cmpi eq %45, %47 : !transform.param<i64>
          %48 = get_result %arg3[all] : (!transform.any_op) -> !transform.any_value
          %49 = num_associations %48 : (!transform.any_value) -> !transform.param<i64>
          %50 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %49, %50 : !transform.param<i64>
          %51 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %54 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %55 = transform.match.structured failures(suppress) %arg5 : (!transform.any_op) -> !transform.param<i64> {
              ^bb0(%arg6: !transform.any_op):
                %60 = transform.match.structured.dim %arg6[-1] reduction : (!transform.any_op) -> !transform.param<i64>
                transform.match.structured.yield %60 : !transform.param<i64>
              }
              %56 = transform.match.structured failures(suppress) %arg5 : (!transform.any_op) -> !transform.param<i64> {
              ^bb0(%arg6: !transform.any_op):
                %60 = transform.match.structured.dim %arg6[0] reduction : (!transform.any_op) -> !transform.param<i64>
                transform.match.structured.yield %60 : !transform.param<i64>
              }
              %57 = merge_handles %55, %56 : !transform.param<i64>
              %58 = num_associations %57 : (!transform.param<i64>) -> !transform.param<i64>
              %59 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %58, %59 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %54 : !transform.any_op
          }
          %52 = select "iree_linalg_ext.scatter" in %arg3 : (!transform.any_op) -> !transform.any_op
          %53 = merge_handles deduplicate %52, %51 : !transform.any_op
          yield %53 : !transform.any_op
        }
        yield %41 : !transform.any_op
      }
      %39 = transform.num_associations %38 : (!transform.any_op) -> !transform.param<i64>
      %40 = transform.param.constant 0 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %39, %40 {tt.error = "IREE overwrites an input of a sum or a scatter that is also its destination: emit the script with the payload at hand"} : !transform.param<i64>
    }
    %33 = transform.structured.match ops{["util.func"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    transform.foreach %33 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %38 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %43 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["util.optimization_barrier"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          %45 = num_associations %44 : (!transform.any_op) -> !transform.param<i64>
          %46 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %45, %46 : !transform.param<i64>
          %47 = transform.structured.match ops{["scf.for", "scf.while", "scf.condition", "scf.yield", "cf.br", "cf.cond_br", "cf.switch"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          yield %47 : !transform.any_op
        }
        yield %43 : !transform.any_op
      }
      %39 = transform.get_operand %38[all] : (!transform.any_op) -> !transform.any_value
      %40 = transform.include @long_axes.2 failures(propagate) (%arg0, %39) : (!transform.any_op, !transform.any_value) -> !transform.any_op
      %41 = transform.num_associations %40 : (!transform.any_op) -> !transform.param<i64>
      %42 = transform.param.constant 0 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %41, %42 {tt.error = "IREE misplaces some tensors of loops and branches: give it the output of `tt-schedule import` as the payload"} : !transform.param<i64>
    }
    %34 = transform.structured.match ops{["tensor.insert_slice", "iree_linalg_ext.scatter", "iree_linalg_ext.sort"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %35 = transform.foreach %34 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %38 = transform.select "tensor.insert_slice" in %arg1 : (!transform.any_op) -> !transform.any_op
      %39 = transform.select "iree_linalg_ext.scatter" in %arg1 : (!transform.any_op) -> !transform.any_op
      %40 = transform.select "iree_linalg_ext.sort" in %arg1 : (!transform.any_op) -> !transform.any_op
      %41 = transform.merge_handles deduplicate %39, %40 : !transform.any_op
      %42 = transform.foreach %38 : !transform.any_op -> !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %49 = transform.sequence %arg2 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %50 = get_producer_of_operand %arg3[1] : (!transform.any_op) -> !transform.any_op
          yield %50 : !transform.any_op
        }
        transform.yield %49 : !transform.any_op
      }
      %43 = transform.foreach %41 : !transform.any_op -> !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %49 = transform.get_operand %arg2[all] : (!transform.any_op) -> !transform.any_value
        %50 = transform.foreach %49 : !transform.any_value -> !transform.any_op {
        ^bb0(%arg3: !transform.any_value):
          %52 = transform.sequence %arg2 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %53 = get_defining_op %arg3 : (!transform.any_value) -> !transform.any_op
            yield %53 : !transform.any_op
          }
          transform.yield %52 : !transform.any_op
        }
        %51 = transform.merge_handles deduplicate %50 : !transform.any_op
        transform.yield %51 : !transform.any_op
      }
      %44 = transform.merge_handles deduplicate %42, %43 : !transform.any_op
      %45 = transform.select "scf.for" in %44 : (!transform.any_op) -> !transform.any_op
      %46 = transform.select "scf.while" in %44 : (!transform.any_op) -> !transform.any_op
      %47 = transform.select "scf.if" in %44 : (!transform.any_op) -> !transform.any_op
      %48 = transform.merge_handles deduplicate %45, %46, %47 : !transform.any_op
      transform.yield %48 : !transform.any_op
    }
    %36 = transform.num_associations %35 : (!transform.any_op) -> !transform.param<i64>
    %37 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %36, %37 {tt.error = "IREE misplaces some tensors of loops and branches: give it the output of `tt-schedule import` as the payload"} : !transform.param<i64>
    transform.yield 
  }

  // The op, once for each doubling that its reductions' sizes take, and for each open size.
  transform.named_sequence @doublings(%arg0: !transform.any_op {transform.readonly}) -> (!transform.any_op, !transform.any_op) {
    %0 = transform.match.structured failures(suppress) %arg0 : (!transform.any_op) -> !transform.param<i64> {
    ^bb0(%arg1: !transform.any_op):
      %31 = transform.match.structured.dim %arg1[0] reduction : (!transform.any_op) -> !transform.param<i64>
      transform.match.structured.yield %31 : !transform.param<i64>
    }
    %1 = transform.match.structured failures(suppress) %arg0 : (!transform.any_op) -> !transform.param<i64> {
    ^bb0(%arg1: !transform.any_op):
      %31 = transform.match.structured.dim %arg1[1] reduction : (!transform.any_op) -> !transform.param<i64>
      transform.match.structured.yield %31 : !transform.param<i64>
    }
    %2 = transform.match.structured failures(suppress) %arg0 : (!transform.any_op) -> !transform.param<i64> {
    ^bb0(%arg1: !transform.any_op):
      %31 = transform.match.structured.dim %arg1[2] reduction : (!transform.any_op) -> !transform.param<i64>
      transform.match.structured.yield %31 : !transform.param<i64>
    }
    %3 = transform.match.structured failures(suppress) %arg0 : (!transform.any_op) -> !transform.param<i64> {
    ^bb0(%arg1: !transform.any_op):
      %31 = transform.match.structured.dim %arg1[3] reduction : (!transform.any_op) -> !transform.param<i64>
      transform.match.structured.yield %31 : !transform.param<i64>
    }
    %4 = transform.match.structured failures(suppress) %arg0 : (!transform.any_op) -> !transform.param<i64> {
    ^bb0(%arg1: !transform.any_op):
      %31 = transform.match.structured.dim %arg1[4] reduction : (!transform.any_op) -> !transform.param<i64>
      transform.match.structured.yield %31 : !transform.param<i64>
    }
    %5 = transform.match.structured failures(suppress) %arg0 : (!transform.any_op) -> !transform.param<i64> {
    ^bb0(%arg1: !transform.any_op):
      %31 = transform.match.structured.dim %arg1[5] reduction : (!transform.any_op) -> !transform.param<i64>
      transform.match.structured.yield %31 : !transform.param<i64>
    }
    %6 = transform.match.structured failures(suppress) %arg0 : (!transform.any_op) -> !transform.param<i64> {
    ^bb0(%arg1: !transform.any_op):
      %31 = transform.match.structured.dim %arg1[6] reduction : (!transform.any_op) -> !transform.param<i64>
      transform.match.structured.yield %31 : !transform.param<i64>
    }
    %7 = transform.match.structured failures(suppress) %arg0 : (!transform.any_op) -> !transform.param<i64> {
    ^bb0(%arg1: !transform.any_op):
      %31 = transform.match.structured.dim %arg1[7] reduction : (!transform.any_op) -> !transform.param<i64>
      transform.match.structured.yield %31 : !transform.param<i64>
    }
    %8 = transform.match.structured failures(suppress) %arg0 : (!transform.any_op) -> !transform.param<i64> {
    ^bb0(%arg1: !transform.any_op):
      %31 = transform.match.structured.dim %arg1[8] reduction : (!transform.any_op) -> !transform.param<i64>
      transform.match.structured.yield %31 : !transform.param<i64>
    }
    %9 = transform.merge_handles %0, %1, %2, %3, %4, %5, %6, %7, %8 : !transform.param<i64>
    %10 = transform.param.constant 1 : i64 -> !transform.param<i64>
    %11 = transform.param.constant 2 : i64 -> !transform.param<i64>
    %12 = transform.param.constant 4 : i64 -> !transform.param<i64>
    %13 = transform.param.constant 8 : i64 -> !transform.param<i64>
    %14 = transform.param.constant 16 : i64 -> !transform.param<i64>
    %15 = transform.param.constant 32 : i64 -> !transform.param<i64>
    %16 = transform.param.constant 64 : i64 -> !transform.param<i64>
    %17 = transform.param.constant 128 : i64 -> !transform.param<i64>
    %18 = transform.param.constant 256 : i64 -> !transform.param<i64>
    %19 = transform.param.constant 512 : i64 -> !transform.param<i64>
    %20 = transform.param.constant 1024 : i64 -> !transform.param<i64>
    %21 = transform.param.constant 2048 : i64 -> !transform.param<i64>
    %22 = transform.param.constant 4096 : i64 -> !transform.param<i64>
    %23 = transform.param.constant 8192 : i64 -> !transform.param<i64>
    %24 = transform.param.constant 16384 : i64 -> !transform.param<i64>
    %25 = transform.param.constant 32768 : i64 -> !transform.param<i64>
    %26 = transform.param.constant 65536 : i64 -> !transform.param<i64>
    %27 = transform.param.constant 131072 : i64 -> !transform.param<i64>
    %28 = transform.merge_handles %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27 : !transform.param<i64>
    %29 = transform.foreach %9 : !transform.param<i64> -> !transform.any_op {
    ^bb0(%arg1: !transform.param<i64>):
      %31 = transform.foreach %28 : !transform.param<i64> -> !transform.any_op {
      ^bb0(%arg2: !transform.param<i64>):
        %32 = transform.sequence %arg0 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %33 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            transform.match.param.cmpi gt %arg1, %arg2 : !transform.param<i64>
            yield %arg4 : !transform.any_op
          }
          yield %33 : !transform.any_op
        }
        transform.yield %32 : !transform.any_op
      }
      transform.yield %31 : !transform.any_op
    }
    %30 = transform.foreach %9 : !transform.param<i64> -> !transform.any_op {
    ^bb0(%arg1: !transform.param<i64>):
      %31 = transform.sequence %arg0 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %32 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %33 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi lt %arg1, %33 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %32 : !transform.any_op
      }
      transform.yield %31 : !transform.any_op
    }
    transform.yield %29, %30 : !transform.any_op, !transform.any_op
  }

  // An op for each axis of the tensors that may be longer than 131,072.
  transform.named_sequence @long_axes(%arg0: !transform.any_op {transform.readonly}, %arg1: !transform.any_value {transform.readonly}) -> !transform.any_op {
    %0 = transform.foreach %arg1 : !transform.any_value -> !transform.any_op {
    ^bb0(%arg2: !transform.any_value):
      %1 = transform.sequence %arg0 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg3: !transform.any_op):
        %8 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg4: !transform.any_op):
          %9 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg5: !transform.any_op):
            %12 = sequence %arg5 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg6: !transform.any_op):
              transform.iree.match.dim_bounds %arg2[0], none, umax = 131072 : !transform.any_value
              yield %arg6 : !transform.any_op
            }
            yield %12 : !transform.any_op
          }
          %10 = num_associations %9 : (!transform.any_op) -> !transform.param<i64>
          %11 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %10, %11 : !transform.param<i64>
          transform.iree.match.dim_bounds %arg2[0], none, none : !transform.any_value
          yield %arg4 : !transform.any_op
        }
        yield %8 : !transform.any_op
      }
      %2 = transform.sequence %arg0 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg3: !transform.any_op):
        %8 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg4: !transform.any_op):
          %9 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg5: !transform.any_op):
            %12 = sequence %arg5 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg6: !transform.any_op):
              transform.iree.match.dim_bounds %arg2[1], none, umax = 131072 : !transform.any_value
              yield %arg6 : !transform.any_op
            }
            yield %12 : !transform.any_op
          }
          %10 = num_associations %9 : (!transform.any_op) -> !transform.param<i64>
          %11 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %10, %11 : !transform.param<i64>
          transform.iree.match.dim_bounds %arg2[1], none, none : !transform.any_value
          yield %arg4 : !transform.any_op
        }
        yield %8 : !transform.any_op
      }
      %3 = transform.sequence %arg0 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg3: !transform.any_op):
        %8 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg4: !transform.any_op):
          %9 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg5: !transform.any_op):
            %12 = sequence %arg5 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg6: !transform.any_op):
              transform.iree.match.dim_bounds %arg2[2], none, umax = 131072 : !transform.any_value
              yield %arg6 : !transform.any_op
            }
            yield %12 : !transform.any_op
          }
          %10 = num_associations %9 : (!transform.any_op) -> !transform.param<i64>
          %11 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %10, %11 : !transform.param<i64>
          transform.iree.match.dim_bounds %arg2[2], none, none : !transform.any_value
          yield %arg4 : !transform.any_op
        }
        yield %8 : !transform.any_op
      }
      %4 = transform.sequence %arg0 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg3: !transform.any_op):
        %8 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg4: !transform.any_op):
          %9 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg5: !transform.any_op):
            %12 = sequence %arg5 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg6: !transform.any_op):
              transform.iree.match.dim_bounds %arg2[3], none, umax = 131072 : !transform.any_value
              yield %arg6 : !transform.any_op
            }
            yield %12 : !transform.any_op
          }
          %10 = num_associations %9 : (!transform.any_op) -> !transform.param<i64>
          %11 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %10, %11 : !transform.param<i64>
          transform.iree.match.dim_bounds %arg2[3], none, none : !transform.any_value
          yield %arg4 : !transform.any_op
        }
        yield %8 : !transform.any_op
      }
      %5 = transform.sequence %arg0 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg3: !transform.any_op):
        %8 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg4: !transform.any_op):
          %9 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg5: !transform.any_op):
            %12 = sequence %arg5 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg6: !transform.any_op):
              transform.iree.match.dim_bounds %arg2[4], none, umax = 131072 : !transform.any_value
              yield %arg6 : !transform.any_op
            }
            yield %12 : !transform.any_op
          }
          %10 = num_associations %9 : (!transform.any_op) -> !transform.param<i64>
          %11 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %10, %11 : !transform.param<i64>
          transform.iree.match.dim_bounds %arg2[4], none, none : !transform.any_value
          yield %arg4 : !transform.any_op
        }
        yield %8 : !transform.any_op
      }
      %6 = transform.sequence %arg0 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg3: !transform.any_op):
        %8 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg4: !transform.any_op):
          %9 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg5: !transform.any_op):
            %12 = sequence %arg5 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg6: !transform.any_op):
              transform.iree.match.dim_bounds %arg2[5], none, umax = 131072 : !transform.any_value
              yield %arg6 : !transform.any_op
            }
            yield %12 : !transform.any_op
          }
          %10 = num_associations %9 : (!transform.any_op) -> !transform.param<i64>
          %11 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %10, %11 : !transform.param<i64>
          transform.iree.match.dim_bounds %arg2[5], none, none : !transform.any_value
          yield %arg4 : !transform.any_op
        }
        yield %8 : !transform.any_op
      }
      %7 = transform.merge_handles %1, %2, %3, %4, %5, %6 : !transform.any_op
      transform.yield %7 : !transform.any_op
    }
    transform.yield %0 : !transform.any_op
  }

  // An op for each axis of the tensors that may be longer than 2,147,483,648.
  transform.named_sequence @long_axes.2(%arg0: !transform.any_op {transform.readonly}, %arg1: !transform.any_value {transform.readonly}) -> !transform.any_op {
    %0 = transform.foreach %arg1 : !transform.any_value -> !transform.any_op {
    ^bb0(%arg2: !transform.any_value):
      %1 = transform.sequence %arg0 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg3: !transform.any_op):
        %8 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg4: !transform.any_op):
          %9 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg5: !transform.any_op):
            %12 = sequence %arg5 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg6: !transform.any_op):
              transform.iree.match.dim_bounds %arg2[0], none, umax = 2147483648 : !transform.any_value
              yield %arg6 : !transform.any_op
            }
            yield %12 : !transform.any_op
          }
          %10 = num_associations %9 : (!transform.any_op) -> !transform.param<i64>
          %11 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %10, %11 : !transform.param<i64>
          transform.iree.match.dim_bounds %arg2[0], none, none : !transform.any_value
          yield %arg4 : !transform.any_op
        }
        yield %8 : !transform.any_op
      }
      %2 = transform.sequence %arg0 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg3: !transform.any_op):
        %8 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg4: !transform.any_op):
          %9 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg5: !transform.any_op):
            %12 = sequence %arg5 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg6: !transform.any_op):
              transform.iree.match.dim_bounds %arg2[1], none, umax = 2147483648 : !transform.any_value
              yield %arg6 : !transform.any_op
            }
            yield %12 : !transform.any_op
          }
          %10 = num_associations %9 : (!transform.any_op) -> !transform.param<i64>
          %11 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %10, %11 : !transform.param<i64>
          transform.iree.match.dim_bounds %arg2[1], none, none : !transform.any_value
          yield %arg4 : !transform.any_op
        }
        yield %8 : !transform.any_op
      }
      %3 = transform.sequence %arg0 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg3: !transform.any_op):
        %8 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg4: !transform.any_op):
          %9 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg5: !transform.any_op):
            %12 = sequence %arg5 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg6: !transform.any_op):
              transform.iree.match.dim_bounds %arg2[2], none, umax = 2147483648 : !transform.any_value
              yield %arg6 : !transform.any_op
            }
            yield %12 : !transform.any_op
          }
          %10 = num_associations %9 : (!transform.any_op) -> !transform.param<i64>
          %11 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %10, %11 : !transform.param<i64>
          transform.iree.match.dim_bounds %arg2[2], none, none : !transform.any_value
          yield %arg4 : !transform.any_op
        }
        yield %8 : !transform.any_op
      }
      %4 = transform.sequence %arg0 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg3: !transform.any_op):
        %8 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg4: !transform.any_op):
          %9 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg5: !transform.any_op):
            %12 = sequence %arg5 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg6: !transform.any_op):
              transform.iree.match.dim_bounds %arg2[3], none, umax = 2147483648 : !transform.any_value
              yield %arg6 : !transform.any_op
            }
            yield %12 : !transform.any_op
          }
          %10 = num_associations %9 : (!transform.any_op) -> !transform.param<i64>
          %11 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %10, %11 : !transform.param<i64>
          transform.iree.match.dim_bounds %arg2[3], none, none : !transform.any_value
          yield %arg4 : !transform.any_op
        }
        yield %8 : !transform.any_op
      }
      %5 = transform.sequence %arg0 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg3: !transform.any_op):
        %8 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg4: !transform.any_op):
          %9 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg5: !transform.any_op):
            %12 = sequence %arg5 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg6: !transform.any_op):
              transform.iree.match.dim_bounds %arg2[4], none, umax = 2147483648 : !transform.any_value
              yield %arg6 : !transform.any_op
            }
            yield %12 : !transform.any_op
          }
          %10 = num_associations %9 : (!transform.any_op) -> !transform.param<i64>
          %11 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %10, %11 : !transform.param<i64>
          transform.iree.match.dim_bounds %arg2[4], none, none : !transform.any_value
          yield %arg4 : !transform.any_op
        }
        yield %8 : !transform.any_op
      }
      %6 = transform.sequence %arg0 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg3: !transform.any_op):
        %8 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg4: !transform.any_op):
          %9 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg5: !transform.any_op):
            %12 = sequence %arg5 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg6: !transform.any_op):
              transform.iree.match.dim_bounds %arg2[5], none, umax = 2147483648 : !transform.any_value
              yield %arg6 : !transform.any_op
            }
            yield %12 : !transform.any_op
          }
          %10 = num_associations %9 : (!transform.any_op) -> !transform.param<i64>
          %11 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %10, %11 : !transform.param<i64>
          transform.iree.match.dim_bounds %arg2[5], none, none : !transform.any_value
          yield %arg4 : !transform.any_op
        }
        yield %8 : !transform.any_op
      }
      %7 = transform.merge_handles %1, %2, %3, %4, %5, %6 : !transform.any_op
      transform.yield %7 : !transform.any_op
    }
    transform.yield %0 : !transform.any_op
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
    %1 = transform.get_parent_op %arg0 <op_name = "builtin.module"> : (!transform.any_op) -> !transform.any_op
    %2 = transform.util.import_symbol @tt.group into %1 if undefined : (!transform.any_op) -> !transform.any_op
    %function, %call = transform.loop.outline %arg0 func_name = "tt.group" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %3 = transform.param.constant "private" -> !transform.any_param
    transform.annotate %function "sym_visibility" = %3 : !transform.any_op, !transform.any_param
    %4 = transform.structured.match ops{["func.return"]} in %function : (!transform.any_op) -> !transform.any_op
    %5 = transform.iree.copy_tensor_operand %4[0] : (!transform.any_op) -> !transform.any_op
    %6 = transform.merge_handles deduplicate %5 : !transform.any_op
    transform.annotate %6 "tt.seed" : !transform.any_op
    %function_0, %call_1 = transform.loop.outline %5 func_name = "tt.group" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %7 = transform.param.constant "private" -> !transform.any_param
    transform.annotate %function_0 "sym_visibility" = %7 : !transform.any_op, !transform.any_param
    %8 = transform.apply_registered_pass "iree-dispatch-creation-form-dispatch-regions" to %function_0 : (!transform.any_op) -> !transform.any_op
    %9 = transform.get_parent_op %call : (!transform.any_op) -> !transform.any_op
    %10 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
    %11 = transform.foreach %10 : !transform.any_value -> !transform.any_op {
    ^bb0(%arg1: !transform.any_value):
      %24 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %25 = get_defining_op %arg1 : (!transform.any_value) -> !transform.any_op
        yield %25 : !transform.any_op
      }
      transform.yield %24 : !transform.any_op
    }
    %12 = transform.merge_handles deduplicate %11 : !transform.any_op
    %13 = transform.select "tensor.extract_slice" in %12 : (!transform.any_op) -> !transform.any_op
    %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %13 into %9 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %14 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
    %15 = transform.foreach %14 : !transform.any_value -> !transform.any_op {
    ^bb0(%arg1: !transform.any_value):
      %24 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %25 = get_defining_op %arg1 : (!transform.any_value) -> !transform.any_op
        yield %25 : !transform.any_op
      }
      transform.yield %24 : !transform.any_op
    }
    %16 = transform.merge_handles deduplicate %15 : !transform.any_op
    %17 = transform.select "tensor.empty" in %16 : (!transform.any_op) -> !transform.any_op
    %fused_op_2, %new_containing_op_3 = transform.structured.fuse_into_containing_op %17 into %9 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %18 = transform.get_operand %call[all] : (!transform.any_op) -> !transform.any_value
    %19 = transform.foreach %18 : !transform.any_value -> !transform.any_op {
    ^bb0(%arg1: !transform.any_value):
      %24 = transform.sequence %call : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %25 = get_defining_op %arg1 : (!transform.any_value) -> !transform.any_op
        yield %25 : !transform.any_op
      }
      transform.yield %24 : !transform.any_op
    }
    %20 = transform.merge_handles deduplicate %19 : !transform.any_op
    %21 = transform.select "arith.constant" in %20 : (!transform.any_op) -> !transform.any_op
    %fused_op_4, %new_containing_op_5 = transform.structured.fuse_into_containing_op %21 into %9 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %22 = transform.structured.match ops{["tensor.extract_slice", "arith.constant"]} in %9 : (!transform.any_op) -> !transform.any_op
    transform.annotate %22 "tt.inward" : !transform.any_op
    %function_6, %call_7 = transform.loop.outline %9 func_name = "tt.group" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %23 = transform.param.constant "private" -> !transform.any_param
    transform.annotate %function_6 "sym_visibility" = %23 : !transform.any_op, !transform.any_param
    transform.annotate %function_6 "no_inline" : !transform.any_op
    transform.annotate %function_6 "tt.shelter" : !transform.any_op
    transform.yield 
  }
  util.func private @tt.group() {
    util.return
  }

  // Readies the scheduled program for the rest of the compiler.
  transform.named_sequence @finish(%arg0: !transform.any_op {transform.consumed}) {
    %0 = transform.apply_registered_pass "convert-elementwise-to-linalg" to %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.match ops{["linalg.elementwise"]} in %0 : (!transform.any_op) -> !transform.any_op
    %2 = transform.structured.generalize %1 : (!transform.any_op) -> !transform.any_op
    %3 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %4 = transform.foreach %3 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["math.powf"]} filter_result_type = f32 filter_operand_types = [f32, f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %5 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %6 = transform.foreach %5 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["math.powf"]} filter_result_type = f32 filter_operand_types = [f32, f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %7 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %8 = transform.foreach %7 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["math.powf"]} filter_result_type = f32 filter_operand_types = [f32, f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %9 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %10 = transform.foreach %9 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["math.powf"]} filter_result_type = f32 filter_operand_types = [f32, f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %11 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %12 = transform.foreach %11 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["math.atan2"]} filter_result_type = f32 filter_operand_types = [f32, f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %13 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %14 = transform.foreach %13 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["math.sin"]} filter_result_type = f32 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %15 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %16 = transform.foreach %15 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["math.cos"]} filter_result_type = f32 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %17 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %18 = transform.foreach %17 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["math.tan"]} filter_result_type = f32 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %19 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %20 = transform.foreach %19 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["math.sinh"]} filter_result_type = f32 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %21 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %22 = transform.foreach %21 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["math.cosh"]} filter_result_type = f32 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %23 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %24 = transform.foreach %23 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["math.asinh"]} filter_result_type = f32 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %25 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %26 = transform.foreach %25 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["math.acosh"]} filter_result_type = f32 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %27 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %28 = transform.foreach %27 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["math.atanh"]} filter_result_type = f32 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %29 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %30 = transform.foreach %29 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["math.cbrt"]} filter_result_type = f32 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %31 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %32 = transform.foreach %31 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["arith.fptosi"]} filter_result_type = i8 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %33 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %34 = transform.foreach %33 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["arith.fptoui"]} filter_result_type = i8 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %35 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %36 = transform.foreach %35 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["arith.fptosi"]} filter_result_type = i16 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %37 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %38 = transform.foreach %37 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["arith.fptoui"]} filter_result_type = i16 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %39 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %40 = transform.foreach %39 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["arith.fptosi"]} filter_result_type = i32 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %41 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %42 = transform.foreach %41 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["arith.fptoui"]} filter_result_type = i32 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %43 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %44 = transform.foreach %43 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["arith.fptosi"]} filter_result_type = i64 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %45 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %46 = transform.foreach %45 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["arith.fptoui"]} filter_result_type = i64 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %47 = transform.structured.match ops{["iree_linalg_ext.scan", "iree_linalg_ext.scatter", "linalg.elementwise", "linalg.generic", "linalg.map", "linalg.reduce"]} in %0 : (!transform.any_op) -> !transform.any_op
    %48 = transform.foreach %47 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["arith.truncf"]} filter_result_type = bf16 filter_operand_types = [f32] in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    transform.foreach %4 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.sequence %arg1 : !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        sequence %arg1 : !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %81 = get_producer_of_operand %arg1[1] : (!transform.any_op) -> !transform.any_op
          %82 = transform.structured.match ops{["arith.constant"]} attributes {value = 2.000000e+00 : f32} in %81 : (!transform.any_op) -> !transform.any_op
          %83 = num_associations %82 : (!transform.any_op) -> !transform.param<i64>
          %84 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %83, %84 : !transform.param<i64>
          %85 = get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
          %86 = get_operand %arg1[1] : (!transform.any_op) -> !transform.any_value
          %87 = get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
          %88 = transform.util.lookup_nearest_symbol_from_self @tt.math.powf_1 : !transform.any_op
          %89 = merge_handles %85, %86 : !transform.any_value
          transform.util.cast_and_call inline_call %88(%89) -> %87 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
        }
      }
    }
    transform.foreach %6 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.sequence %arg1 : !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        sequence %arg1 : !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %81 = get_producer_of_operand %arg1[1] : (!transform.any_op) -> !transform.any_op
          %82 = transform.structured.match ops{["arith.constant"]} attributes {value = 3.000000e+00 : f32} in %81 : (!transform.any_op) -> !transform.any_op
          %83 = num_associations %82 : (!transform.any_op) -> !transform.param<i64>
          %84 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %83, %84 : !transform.param<i64>
          %85 = get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
          %86 = get_operand %arg1[1] : (!transform.any_op) -> !transform.any_value
          %87 = get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
          %88 = transform.util.lookup_nearest_symbol_from_self @tt.math.powf_2 : !transform.any_op
          %89 = merge_handles %85, %86 : !transform.any_value
          transform.util.cast_and_call inline_call %88(%89) -> %87 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
        }
      }
    }
    transform.foreach %8 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.sequence %arg1 : !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        sequence %arg1 : !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %81 = get_producer_of_operand %arg1[1] : (!transform.any_op) -> !transform.any_op
          %82 = transform.structured.match ops{["arith.constant"]} attributes {value = 5.000000e-01 : f32} in %81 : (!transform.any_op) -> !transform.any_op
          %83 = num_associations %82 : (!transform.any_op) -> !transform.param<i64>
          %84 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %83, %84 : !transform.param<i64>
          %85 = get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
          %86 = get_operand %arg1[1] : (!transform.any_op) -> !transform.any_value
          %87 = get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
          %88 = transform.util.lookup_nearest_symbol_from_self @tt.math.powf_3 : !transform.any_op
          %89 = merge_handles %85, %86 : !transform.any_value
          transform.util.cast_and_call inline_call %88(%89) -> %87 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
        }
      }
    }
    transform.foreach %10 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_operand %arg1[1] : (!transform.any_op) -> !transform.any_value
      %83 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %84 = transform.util.lookup_nearest_symbol_from_self @tt.math.powf_4 : !transform.any_op
      %85 = transform.merge_handles %81, %82 : !transform.any_value
      transform.util.cast_and_call inline_call %84(%85) -> %83 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %12 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_operand %arg1[1] : (!transform.any_op) -> !transform.any_value
      %83 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %84 = transform.util.lookup_nearest_symbol_from_self @tt.math.atan2_1 : !transform.any_op
      %85 = transform.merge_handles %81, %82 : !transform.any_value
      transform.util.cast_and_call inline_call %84(%85) -> %83 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %14 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.math.sin_1 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %16 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.math.cos_1 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %18 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.math.tan_1 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %20 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.math.sinh_1 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %22 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.math.cosh_1 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %24 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.math.asinh_1 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %26 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.math.acosh_1 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %28 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.math.atanh_1 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %30 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.math.cbrt_1 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %32 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.arith.fptosi_1 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %34 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.arith.fptoui_1 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %36 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.arith.fptosi_2 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %38 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.arith.fptoui_2 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %40 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.arith.fptosi_3 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %42 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.arith.fptoui_3 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %44 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.arith.fptosi_4 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %46 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.arith.fptoui_4 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.foreach %48 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_operand %arg1[0] : (!transform.any_op) -> !transform.any_value
      %82 = transform.get_result %arg1[0] : (!transform.any_op) -> !transform.any_value
      %83 = transform.util.lookup_nearest_symbol_from_self @tt.arith.truncf_1 : !transform.any_op
      transform.util.cast_and_call inline_call %83(%81) -> %82 before %arg1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    }
    transform.apply_dce to %0 : !transform.any_op
    transform.include @admit_functions failures(propagate) (%0) : (!transform.any_op) -> ()
    %49 = transform.apply_registered_pass "inline" to %0 : (!transform.any_op) -> !transform.any_op
    %50 = transform.structured.match attributes {tt.seed} in %49 : (!transform.any_op) -> !transform.any_op
    %51 = transform.get_parent_op %50 <op_name = "flow.dispatch.region"> : (!transform.any_op) -> !transform.any_op
    %52 = transform.merge_handles deduplicate %51 : !transform.any_op
    transform.foreach %52 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match attributes {tt.seed} in %arg1 : (!transform.any_op) -> !transform.any_op
      %82 = transform.get_producer_of_operand %81[1] : (!transform.any_op) -> !transform.any_op
      transform.annotate %82 "tt.apart" : !transform.any_op
      transform.sequence %arg1 : !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        sequence %arg1 : !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %89 = transform.structured.match ops{["scf.forall"]} in %arg1 : (!transform.any_op) -> !transform.any_op
          transform.match.operation_empty %89 : !transform.any_op
          %90 = get_producer_of_operand %81[0] : (!transform.any_op) -> !transform.any_op
          %fused_op_0, %new_containing_op_1 = transform.structured.fuse_into_containing_op %90 into %arg1 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
        }
      }
      %83 = transform.structured.generalize %81 : (!transform.any_op) -> !transform.any_op
      transform.apply_cse to %arg1 : !transform.any_op
      %84 = transform.structured.match ops{["scf.forall"]} in %arg1 : (!transform.any_op) -> !transform.any_op
      %85 = transform.get_operand %84[all] : (!transform.any_op) -> !transform.any_value
      %86 = transform.foreach %85 : !transform.any_value -> !transform.any_op {
      ^bb0(%arg2: !transform.any_value):
        %89 = transform.sequence %84 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %90 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
          yield %90 : !transform.any_op
        }
        transform.yield %89 : !transform.any_op
      }
      %87 = transform.merge_handles deduplicate %86 : !transform.any_op
      %88 = transform.select "tensor.empty" in %87 : (!transform.any_op) -> !transform.any_op
      %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %88 into %arg1 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    }
    %53 = transform.structured.match attributes {tt.shelter} in %49 : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %53 {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } {transform.silence_tracking_failures} : !transform.any_op
    %54 = transform.structured.match attributes {tt.inward} in %49 : (!transform.any_op) -> !transform.any_op
    transform.foreach %54 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.get_parent_op %arg1 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
      %82 = transform.structured.match ops{["flow.dispatch.region"]} in %81 : (!transform.any_op) -> !transform.any_op
      transform.sequence %arg1 : !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %arg2 into %82 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      }
    }
    %55 = transform.param.constant false -> !transform.any_param
    transform.annotate %53 "no_inline" = %55 : !transform.any_op, !transform.any_param
    %56 = transform.apply_registered_pass "iree-dispatch-creation-clone-producers-into-dispatch-regions" to %53 : (!transform.any_op) -> !transform.any_op
    %57 = transform.apply_registered_pass "iree-dispatch-creation-convert-dispatch-regions-to-workgroups" to %56 : (!transform.any_op) -> !transform.any_op
    %58 = transform.apply_registered_pass "canonicalize" to %57 : (!transform.any_op) -> !transform.any_op
    %59 = transform.apply_registered_pass "iree-dispatch-creation-materialize-default-workgroup-count-region" to %58 : (!transform.any_op) -> !transform.any_op
    %60 = transform.apply_registered_pass "iree-flow-capture-dynamic-dims" to %59 : (!transform.any_op) -> !transform.any_op
    %61 = transform.apply_registered_pass "iree-flow-outline-dispatch-regions" to %49 : (!transform.any_op) -> !transform.any_op
    %62 = transform.structured.match attributes {tt.shelter} in %61 : (!transform.any_op) -> !transform.any_op
    transform.foreach %62 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["flow.dispatch"]} in %arg1 : (!transform.any_op) -> !transform.any_op
      %82 = transform.get_operand %81[all] : (!transform.any_op) -> !transform.any_value
      %83 = transform.merge_handles deduplicate %82 : !transform.any_value
      transform.foreach %83 : !transform.any_value {
      ^bb0(%arg2: !transform.any_value):
        transform.sequence %arg1 : !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          sequence %arg1 : !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            transform.iree.match.cast_compatible_type %arg2 = index : !transform.any_value
            %84 = sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
            ^bb0(%arg5: !transform.any_op):
              %90 = get_defining_op %arg2 : (!transform.any_value) -> !transform.any_op
              yield %90 : !transform.any_op
            }
            foreach %84 : !transform.any_op {
            ^bb0(%arg5: !transform.any_op):
              %90 = transform.util.import_symbol @tt.distinct into %61 if undefined : (!transform.any_op) -> !transform.any_op
              %91 = transform.util.cast_and_call %90(%arg2) -> %arg2 after %arg5 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> !transform.any_op
            }
            transform.match.operation_empty %84 : !transform.any_op
            %85 = transform.structured.match in %arg1 : (!transform.any_op) -> !transform.any_op
            %86 = merge_handles %85, %85 : !transform.any_op
            %87:2 = split_handle %86 overflow_result = 1 : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
            %88 = transform.util.import_symbol @tt.distinct into %61 if undefined : (!transform.any_op) -> !transform.any_op
            %89 = transform.util.cast_and_call %88(%arg2) -> %arg2 before %87#0 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> !transform.any_op
          }
        }
      }
    }
    %63 = transform.structured.match attributes {tt.vectors} in %61 : (!transform.any_op) -> !transform.any_op
    %64 = transform.util.create_serialized_module {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.util.import_symbol @lower_dispatch into %arg1 : (!transform.any_op) -> !transform.any_op
      transform.annotate %arg1 "transform.with_named_sequence" : !transform.any_op
    } -> !transform.any_param
    %65 = transform.get_parent_op %63 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
    transform.annotate %65 "iree_codegen_external_symbols" = %64 : !transform.any_op, !transform.any_param
    %66 = transform.param.constant #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{lowering_strategy = "lower_dispatch"}>, translation_info = <pipeline = #iree_codegen.pass_pipeline<"iree-codegen-lowering-config-interpreter,canonicalize,lower-affine,iree-codegen-pad-dynamic-alloc">>> -> !transform.any_param
    transform.annotate %63 "compilation_info" = %66 : !transform.any_op, !transform.any_param
    %67 = transform.get_parent_op %63 <op_name = "func.func"> : (!transform.any_op) -> !transform.any_op
    %68 = transform.apply_registered_pass "iree-codegen-generic-vectorization" with options = {"enable-vector-masking" = "true", "max-vector-size" = "1025", "use-configured-vector-sizes" = "false"} to %67 : (!transform.any_op) -> !transform.any_op
    %69 = transform.apply_registered_pass "canonicalize" to %68 : (!transform.any_op) -> !transform.any_op
    %70 = transform.apply_registered_pass "cse" to %69 : (!transform.any_op) -> !transform.any_op
    %71 = transform.foreach %70 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["vector.create_mask"]} in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    %72 = transform.get_parent_op %71 : (!transform.any_op) -> !transform.any_op
    %73 = transform.merge_handles deduplicate %72 : !transform.any_op
    %74 = transform.select "scf.for" in %73 : (!transform.any_op) -> !transform.any_op
    transform.apply_licm to %74 : !transform.any_op
    %75 = transform.apply_registered_pass "iree-codegen-optimize-tensor-insert-extract-slices" to %70 : (!transform.any_op) -> !transform.any_op
    %76 = transform.foreach %75 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %81 = transform.structured.match ops{["tensor.insert_slice"]} in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %81 : !transform.any_op
    }
    transform.foreach %76 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.sequence %arg1 : !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        sequence %arg1 : !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %81 = get_producer_of_operand %arg1[0] : (!transform.any_op) -> !transform.any_op
          %82 = select "tensor.extract_slice" in %81 : (!transform.any_op) -> !transform.any_op
          %83 = get_producer_of_operand %82[0] : (!transform.any_op) -> !transform.any_op
          %84 = select "vector.transfer_write" in %83 : (!transform.any_op) -> !transform.any_op
          %85 = num_associations %84 : (!transform.any_op) -> !transform.param<i64>
          %86 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %85, %86 : !transform.param<i64>
          %87 = transform.iree.copy_tensor_operand %arg1[0] : (!transform.any_op) -> !transform.any_op
        }
      }
    }
    %77 = transform.structured.match ops{["func.call"]} in %61 : (!transform.any_op) -> !transform.any_op
    %78 = transform.get_parent_op %77 <isolated_from_above, deduplicate> : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %78 {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } {transform.silence_tracking_failures} : !transform.any_op
    %79 = transform.apply_registered_pass "inline" with options = {"default-pipeline" = ""} to %61 : (!transform.any_op) -> !transform.any_op
    %80 = transform.apply_registered_pass "symbol-dce" to %79 : (!transform.any_op) -> !transform.any_op
    transform.include @isolate_partial_reads failures(propagate) (%80) : (!transform.any_op) -> ()
    transform.yield 
  }
  util.func private @tt.math.powf_1(%arg0: f32, %arg1: f32) -> f32 {
    %cst = arith.constant 2.000000e+00 : f32
    %0 = arith.mulf %arg0, %arg0 : f32
    util.return %0 : f32
  }
  util.func private @tt.math.powf_2(%arg0: f32, %arg1: f32) -> f32 {
    %cst = arith.constant 3.000000e+00 : f32
    %0 = arith.mulf %arg0, %arg0 : f32
    %1 = arith.mulf %0, %arg0 : f32
    util.return %1 : f32
  }
  util.func private @tt.math.powf_3(%arg0: f32, %arg1: f32) -> f32 {
    %cst = arith.constant 5.000000e-01 : f32
    %0 = math.sqrt %arg0 : f32
    %1 = math.absf %0 : f32
    %cst_0 = arith.constant 0xFF800000 : f32
    %2 = arith.cmpf oeq, %arg0, %cst_0 : f32
    %cst_1 = arith.constant 0x7F800000 : f32
    %3 = arith.select %2, %cst_1, %1 : f32
    util.return %3 : f32
  }
  util.func private @tt.math.powf_4(%arg0: f32, %arg1: f32) -> f32 {
    %0 = math.absf %arg1 : f32
    %cst = arith.constant 0x4B000000 : f32
    %1 = arith.cmpf oge, %0, %cst : f32
    %cst_0 = arith.constant 0x4B000000 : f32
    %2 = arith.addf %0, %cst_0 : f32
    %cst_1 = arith.constant 0x4B000000 : f32
    %3 = arith.subf %2, %cst_1 : f32
    %4 = arith.cmpf oeq, %3, %0 : f32
    %5 = arith.ori %1, %4 : i1
    %cst_2 = arith.constant 5.000000e-01 : f32
    %6 = arith.mulf %arg1, %cst_2 : f32
    %7 = math.absf %6 : f32
    %cst_3 = arith.constant 0x4B000000 : f32
    %8 = arith.cmpf oge, %7, %cst_3 : f32
    %cst_4 = arith.constant 0x4B000000 : f32
    %9 = arith.addf %7, %cst_4 : f32
    %cst_5 = arith.constant 0x4B000000 : f32
    %10 = arith.subf %9, %cst_5 : f32
    %11 = arith.cmpf oeq, %10, %7 : f32
    %12 = arith.ori %8, %11 : i1
    %true = arith.constant true
    %13 = arith.xori %12, %true : i1
    %14 = arith.andi %5, %13 : i1
    %15 = math.absf %arg0 : f32
    %cst_6 = arith.constant 1.17549435E-38 : f32
    %16 = arith.cmpf olt, %15, %cst_6 : f32
    %cst_7 = arith.constant 1.80143985E+16 : f32
    %17 = arith.mulf %15, %cst_7 : f32
    %18 = arith.select %16, %17, %15 : f32
    %19 = arith.bitcast %18 : f32 to i32
    %c4913933_i32 = arith.constant 4913933 : i32
    %20 = arith.addi %19, %c4913933_i32 : i32
    %c23_i32 = arith.constant 23 : i32
    %21 = arith.shrui %20, %c23_i32 : i32
    %c127_i32 = arith.constant 127 : i32
    %22 = arith.subi %21, %c127_i32 : i32
    %23 = arith.sitofp %22 : i32 to f32
    %c8388607_i32 = arith.constant 8388607 : i32
    %24 = arith.andi %20, %c8388607_i32 : i32
    %c1060439283_i32 = arith.constant 1060439283 : i32
    %25 = arith.addi %24, %c1060439283_i32 : i32
    %26 = arith.bitcast %25 : i32 to f32
    %cst_8 = arith.constant 1.000000e+00 : f32
    %27 = arith.subf %26, %cst_8 : f32
    %cst_9 = arith.constant 5.400000e+01 : f32
    %28 = arith.subf %23, %cst_9 : f32
    %29 = arith.select %16, %28, %23 : f32
    %30 = arith.extf %29 : f32 to f64
    %31 = arith.extf %27 : f32 to f64
    %cst_10 = arith.constant 0.69314718055994529 : f64
    %32 = arith.mulf %30, %cst_10 : f64
    %cst_11 = arith.constant 2.000000e+00 : f64
    %33 = arith.addf %31, %cst_11 : f64
    %34 = arith.divf %31, %33 : f64
    %35 = arith.mulf %34, %34 : f64
    %36 = arith.mulf %34, %34 : f64
    %cst_12 = arith.constant 0.19363884986633198 : f64
    %37 = arith.mulf %cst_12, %36 : f64
    %cst_13 = arith.constant 0.22191337428065783 : f64
    %38 = arith.addf %37, %cst_13 : f64
    %39 = arith.mulf %38, %36 : f64
    %cst_14 = arith.constant 0.28571755535032944 : f64
    %40 = arith.addf %39, %cst_14 : f64
    %41 = arith.mulf %40, %36 : f64
    %cst_15 = arith.constant 0.39999998792441688 : f64
    %42 = arith.addf %41, %cst_15 : f64
    %43 = arith.mulf %42, %36 : f64
    %cst_16 = arith.constant 0.66666666667378682 : f64
    %44 = arith.addf %43, %cst_16 : f64
    %45 = arith.mulf %35, %44 : f64
    %46 = arith.subf %31, %45 : f64
    %47 = arith.mulf %34, %46 : f64
    %48 = arith.subf %31, %47 : f64
    %49 = arith.addf %32, %48 : f64
    %50 = arith.extf %15 : f32 to f64
    %cst_17 = arith.constant 0.000000e+00 : f64
    %51 = arith.cmpf ole, %50, %cst_17 : f64
    %cst_18 = arith.constant 0xFFF0000000000000 : f64
    %52 = arith.select %51, %cst_18, %49 : f64
    %cst_19 = arith.constant 0.000000e+00 : f64
    %53 = arith.cmpf olt, %50, %cst_19 : f64
    %cst_20 = arith.constant 0x7FF8000000000000 : f64
    %54 = arith.select %53, %cst_20, %52 : f64
    %cst_21 = arith.constant 0x7FF0000000000000 : f64
    %55 = arith.cmpf olt, %50, %cst_21 : f64
    %56 = arith.select %55, %54, %50 : f64
    %57 = arith.extf %arg1 : f32 to f64
    %58 = arith.mulf %57, %56 : f64
    %cst_22 = arith.constant -2.000000e+02 : f64
    %59 = arith.cmpf ogt, %cst_22, %58 : f64
    %60 = arith.select %59, %cst_22, %58 : f64
    %cst_23 = arith.constant 2.000000e+02 : f64
    %61 = arith.cmpf olt, %cst_23, %60 : f64
    %62 = arith.select %61, %cst_23, %60 : f64
    %cst_24 = arith.constant 1.4426950408889634 : f64
    %63 = arith.mulf %62, %cst_24 : f64
    %cst_25 = arith.constant 0x43380000000003FF : f64
    %64 = arith.addf %63, %cst_25 : f64
    %cst_26 = arith.constant 0x43380000000003FF : f64
    %65 = arith.subf %64, %cst_26 : f64
    %66 = arith.bitcast %64 : f64 to i64
    %cst_27 = arith.constant -0.6931471805601177 : f64
    %67 = arith.mulf %65, %cst_27 : f64
    %68 = arith.addf %67, %62 : f64
    %cst_28 = arith.constant 1.7239444525614835E-13 : f64
    %69 = arith.mulf %65, %cst_28 : f64
    %70 = arith.addf %68, %69 : f64
    %cst_29 = arith.constant 2.485969439475207E-5 : f64
    %71 = arith.mulf %cst_29, %70 : f64
    %cst_30 = arith.constant 1.9899390183679232E-4 : f64
    %72 = arith.addf %71, %cst_30 : f64
    %73 = arith.mulf %72, %70 : f64
    %cst_31 = arith.constant 0.001388885390994504 : f64
    %74 = arith.addf %73, %cst_31 : f64
    %75 = arith.mulf %74, %70 : f64
    %cst_32 = arith.constant 0.0083332983440230923 : f64
    %76 = arith.addf %75, %cst_32 : f64
    %77 = arith.mulf %76, %70 : f64
    %cst_33 = arith.constant 0.041666666719295684 : f64
    %78 = arith.addf %77, %cst_33 : f64
    %79 = arith.mulf %78, %70 : f64
    %cst_34 = arith.constant 0.16666666719312481 : f64
    %80 = arith.addf %79, %cst_34 : f64
    %81 = arith.mulf %80, %70 : f64
    %cst_35 = arith.constant 5.000000e-01 : f64
    %82 = arith.addf %81, %cst_35 : f64
    %83 = arith.mulf %82, %70 : f64
    %cst_36 = arith.constant 1.000000e+00 : f64
    %84 = arith.addf %83, %cst_36 : f64
    %85 = arith.mulf %84, %70 : f64
    %cst_37 = arith.constant 1.000000e+00 : f64
    %86 = arith.addf %85, %cst_37 : f64
    %87 = arith.bitcast %66 : i64 to f64
    %c52_i64 = arith.constant 52 : i64
    %88 = arith.shli %66, %c52_i64 : i64
    %89 = arith.bitcast %88 : i64 to f64
    %90 = arith.mulf %86, %89 : f64
    %91 = arith.truncf %90 : f64 to f32
    %92 = math.absf %arg0 : f32
    %cst_38 = arith.constant 1.000000e+00 : f32
    %93 = arith.cmpf oeq, %92, %cst_38 : f32
    %94 = arith.cmpf une, %arg1, %arg1 : f32
    %true_39 = arith.constant true
    %95 = arith.xori %94, %true_39 : i1
    %96 = arith.andi %93, %95 : i1
    %cst_40 = arith.constant 1.000000e+00 : f32
    %97 = arith.select %96, %cst_40, %91 : f32
    %98 = math.copysign %97, %arg0 : f32
    %99 = arith.select %14, %98, %97 : f32
    %cst_41 = arith.constant 0.000000e+00 : f32
    %100 = arith.cmpf oeq, %arg1, %cst_41 : f32
    %cst_42 = arith.constant 1.000000e+00 : f32
    %101 = arith.cmpf oeq, %arg0, %cst_42 : f32
    %102 = arith.ori %100, %101 : i1
    %cst_43 = arith.constant 1.000000e+00 : f32
    %103 = arith.select %102, %cst_43, %99 : f32
    %true_44 = arith.constant true
    %104 = arith.xori %5, %true_44 : i1
    %cst_45 = arith.constant 0.000000e+00 : f32
    %105 = arith.cmpf olt, %arg0, %cst_45 : f32
    %106 = arith.andi %104, %105 : i1
    %cst_46 = arith.constant 0xFF800000 : f32
    %107 = arith.cmpf ogt, %arg0, %cst_46 : f32
    %108 = arith.andi %106, %107 : i1
    %cst_47 = arith.constant 0x7FC00000 : f32
    %109 = arith.select %108, %cst_47, %103 : f32
    util.return %109 : f32
  }
  util.func private @tt.math.atan2_1(%arg0: f32, %arg1: f32) -> f32 {
    %0 = math.absf %arg0 : f32
    %1 = math.absf %arg1 : f32
    %2 = arith.cmpf ogt, %0, %1 : f32
    %3 = arith.select %2, %1, %0 : f32
    %4 = arith.select %2, %0, %1 : f32
    %5 = arith.divf %3, %4 : f32
    %6 = arith.cmpf oeq, %0, %1 : f32
    %cst = arith.constant 1.000000e+00 : f32
    %7 = arith.select %6, %cst, %5 : f32
    %8 = arith.addf %0, %1 : f32
    %cst_0 = arith.constant 0.000000e+00 : f32
    %9 = arith.cmpf oeq, %8, %cst_0 : f32
    %cst_1 = arith.constant 0.000000e+00 : f32
    %10 = arith.select %9, %cst_1, %7 : f32
    %11 = arith.mulf %10, %10 : f32
    %12 = arith.mulf %10, %11 : f32
    %cst_2 = arith.constant -0.00238699722 : f32
    %13 = arith.mulf %cst_2, %11 : f32
    %cst_3 = arith.constant 0.0135077713 : f32
    %14 = arith.addf %13, %cst_3 : f32
    %15 = arith.mulf %14, %11 : f32
    %cst_4 = arith.constant -0.0358715393 : f32
    %16 = arith.addf %15, %cst_4 : f32
    %17 = arith.mulf %16, %11 : f32
    %cst_5 = arith.constant 0.0625016913 : f32
    %18 = arith.addf %17, %cst_5 : f32
    %19 = arith.mulf %18, %11 : f32
    %cst_6 = arith.constant -8.656880e-02 : f32
    %20 = arith.addf %19, %cst_6 : f32
    %21 = arith.mulf %20, %11 : f32
    %cst_7 = arith.constant 0.110337645 : f32
    %22 = arith.addf %21, %cst_7 : f32
    %23 = arith.mulf %22, %11 : f32
    %cst_8 = arith.constant -0.142785683 : f32
    %24 = arith.addf %23, %cst_8 : f32
    %25 = arith.mulf %24, %11 : f32
    %cst_9 = arith.constant 0.199997395 : f32
    %26 = arith.addf %25, %cst_9 : f32
    %27 = arith.mulf %26, %11 : f32
    %cst_10 = arith.constant -0.333333313 : f32
    %28 = arith.addf %27, %cst_10 : f32
    %29 = arith.mulf %12, %28 : f32
    %30 = arith.addf %10, %29 : f32
    %cst_11 = arith.constant 1.57079637 : f32
    %31 = arith.subf %cst_11, %30 : f32
    %32 = arith.select %2, %31, %30 : f32
    %33 = arith.bitcast %arg1 : f32 to i32
    %c0_i32 = arith.constant 0 : i32
    %34 = arith.cmpi slt, %33, %c0_i32 : i32
    %cst_12 = arith.constant 3.14159274 : f32
    %35 = arith.subf %cst_12, %32 : f32
    %36 = arith.select %34, %35, %32 : f32
    %37 = math.copysign %36, %arg0 : f32
    util.return %37 : f32
  }
  util.func private @tt.math.sin_1(%arg0: f32) -> f32 {
    %0 = math.absf %arg0 : f32
    %1 = arith.extf %0 : f32 to f64
    %cst = arith.constant 0.63661977236758138 : f64
    %2 = arith.mulf %1, %cst : f64
    %cst_0 = arith.constant 0x4338000000000000 : f64
    %3 = arith.addf %2, %cst_0 : f64
    %cst_1 = arith.constant 0x4338000000000000 : f64
    %4 = arith.subf %3, %cst_1 : f64
    %cst_2 = arith.constant -1.5707963267341256 : f64
    %5 = arith.mulf %4, %cst_2 : f64
    %6 = arith.addf %5, %1 : f64
    %cst_3 = arith.constant -6.0771005065061922E-11 : f64
    %7 = arith.mulf %4, %cst_3 : f64
    %8 = arith.addf %7, %6 : f64
    %9 = arith.truncf %8 : f64 to f32
    %10 = arith.bitcast %3 : f64 to i64
    %11 = arith.trunci %10 : i64 to i32
    %cst_4 = arith.constant 0x49800000 : f32
    %12 = arith.cmpf ogt, %0, %cst_4 : f32
    %cst_5 = arith.constant 0x7F800000 : f32
    %13 = arith.cmpf olt, %0, %cst_5 : f32
    %14 = arith.andi %12, %13 : i1
    %15 = arith.bitcast %0 : f32 to i32
    %c8388607_i32 = arith.constant 8388607 : i32
    %16 = arith.andi %15, %c8388607_i32 : i32
    %c8388608_i32 = arith.constant 8388608 : i32
    %17 = arith.ori %16, %c8388608_i32 : i32
    %c23_i32 = arith.constant 23 : i32
    %18 = arith.shrui %15, %c23_i32 : i32
    %c120_i32 = arith.constant 120 : i32
    %19 = arith.cmpi sgt, %c120_i32, %18 : i32
    %20 = arith.select %19, %c120_i32, %18 : i32
    %c120_i32_6 = arith.constant 120 : i32
    %21 = arith.subi %20, %c120_i32_6 : i32
    %c0_i32 = arith.constant 0 : i32
    %c-1560706194_i32 = arith.constant -1560706194 : i32
    %c1313084713_i32 = arith.constant 1313084713 : i32
    %c-64530479_i32 = arith.constant -64530479 : i32
    %c-181084736_i32 = arith.constant -181084736 : i32
    %c-614296167_i32 = arith.constant -614296167 : i32
    %c1011060801_i32 = arith.constant 1011060801 : i32
    %c-28220501_i32 = arith.constant -28220501 : i32
    %c128_i32 = arith.constant 128 : i32
    %22 = arith.andi %21, %c128_i32 : i32
    %c0_i32_7 = arith.constant 0 : i32
    %23 = arith.cmpi ne, %22, %c0_i32_7 : i32
    %24 = arith.select %23, %c-181084736_i32, %c0_i32 : i32
    %25 = arith.select %23, %c-614296167_i32, %c-1560706194_i32 : i32
    %26 = arith.select %23, %c1011060801_i32, %c1313084713_i32 : i32
    %27 = arith.select %23, %c-28220501_i32, %c-64530479_i32 : i32
    %c64_i32 = arith.constant 64 : i32
    %28 = arith.andi %21, %c64_i32 : i32
    %c0_i32_8 = arith.constant 0 : i32
    %29 = arith.cmpi ne, %28, %c0_i32_8 : i32
    %30 = arith.select %29, %26, %24 : i32
    %31 = arith.select %29, %27, %25 : i32
    %32 = arith.select %29, %c-181084736_i32, %26 : i32
    %33 = arith.select %29, %c-614296167_i32, %27 : i32
    %34 = arith.select %29, %c1011060801_i32, %c-181084736_i32 : i32
    %c32_i32 = arith.constant 32 : i32
    %35 = arith.andi %21, %c32_i32 : i32
    %c0_i32_9 = arith.constant 0 : i32
    %36 = arith.cmpi ne, %35, %c0_i32_9 : i32
    %37 = arith.select %36, %31, %30 : i32
    %38 = arith.select %36, %32, %31 : i32
    %39 = arith.select %36, %33, %32 : i32
    %40 = arith.select %36, %34, %33 : i32
    %c31_i32 = arith.constant 31 : i32
    %41 = arith.andi %21, %c31_i32 : i32
    %42 = arith.shli %37, %41 : i32
    %c1_i32 = arith.constant 1 : i32
    %43 = arith.shrui %38, %c1_i32 : i32
    %c31_i32_10 = arith.constant 31 : i32
    %44 = arith.subi %c31_i32_10, %41 : i32
    %45 = arith.shrui %43, %44 : i32
    %46 = arith.ori %42, %45 : i32
    %47 = arith.shli %38, %41 : i32
    %c1_i32_11 = arith.constant 1 : i32
    %48 = arith.shrui %39, %c1_i32_11 : i32
    %c31_i32_12 = arith.constant 31 : i32
    %49 = arith.subi %c31_i32_12, %41 : i32
    %50 = arith.shrui %48, %49 : i32
    %51 = arith.ori %47, %50 : i32
    %52 = arith.shli %39, %41 : i32
    %c1_i32_13 = arith.constant 1 : i32
    %53 = arith.shrui %40, %c1_i32_13 : i32
    %c31_i32_14 = arith.constant 31 : i32
    %54 = arith.subi %c31_i32_14, %41 : i32
    %55 = arith.shrui %53, %54 : i32
    %56 = arith.ori %52, %55 : i32
    %c16_i32 = arith.constant 16 : i32
    %57 = arith.shrui %17, %c16_i32 : i32
    %c65535_i32 = arith.constant 65535 : i32
    %58 = arith.andi %56, %c65535_i32 : i32
    %59 = arith.muli %57, %58 : i32
    %c65535_i32_15 = arith.constant 65535 : i32
    %60 = arith.andi %17, %c65535_i32_15 : i32
    %c65535_i32_16 = arith.constant 65535 : i32
    %61 = arith.andi %56, %c65535_i32_16 : i32
    %62 = arith.muli %60, %61 : i32
    %c16_i32_17 = arith.constant 16 : i32
    %63 = arith.shrui %62, %c16_i32_17 : i32
    %64 = arith.addi %59, %63 : i32
    %c65535_i32_18 = arith.constant 65535 : i32
    %65 = arith.andi %17, %c65535_i32_18 : i32
    %c16_i32_19 = arith.constant 16 : i32
    %66 = arith.shrui %56, %c16_i32_19 : i32
    %67 = arith.muli %65, %66 : i32
    %c65535_i32_20 = arith.constant 65535 : i32
    %68 = arith.andi %64, %c65535_i32_20 : i32
    %69 = arith.addi %67, %68 : i32
    %c16_i32_21 = arith.constant 16 : i32
    %70 = arith.shrui %17, %c16_i32_21 : i32
    %c16_i32_22 = arith.constant 16 : i32
    %71 = arith.shrui %56, %c16_i32_22 : i32
    %72 = arith.muli %70, %71 : i32
    %c16_i32_23 = arith.constant 16 : i32
    %73 = arith.shrui %64, %c16_i32_23 : i32
    %74 = arith.addi %72, %73 : i32
    %c16_i32_24 = arith.constant 16 : i32
    %75 = arith.shrui %69, %c16_i32_24 : i32
    %76 = arith.addi %74, %75 : i32
    %77 = arith.muli %17, %51 : i32
    %78 = arith.addi %77, %76 : i32
    %79 = arith.cmpi ult, %78, %76 : i32
    %80 = arith.muli %17, %46 : i32
    %c16_i32_25 = arith.constant 16 : i32
    %81 = arith.shrui %17, %c16_i32_25 : i32
    %c65535_i32_26 = arith.constant 65535 : i32
    %82 = arith.andi %51, %c65535_i32_26 : i32
    %83 = arith.muli %81, %82 : i32
    %c65535_i32_27 = arith.constant 65535 : i32
    %84 = arith.andi %17, %c65535_i32_27 : i32
    %c65535_i32_28 = arith.constant 65535 : i32
    %85 = arith.andi %51, %c65535_i32_28 : i32
    %86 = arith.muli %84, %85 : i32
    %c16_i32_29 = arith.constant 16 : i32
    %87 = arith.shrui %86, %c16_i32_29 : i32
    %88 = arith.addi %83, %87 : i32
    %c65535_i32_30 = arith.constant 65535 : i32
    %89 = arith.andi %17, %c65535_i32_30 : i32
    %c16_i32_31 = arith.constant 16 : i32
    %90 = arith.shrui %51, %c16_i32_31 : i32
    %91 = arith.muli %89, %90 : i32
    %c65535_i32_32 = arith.constant 65535 : i32
    %92 = arith.andi %88, %c65535_i32_32 : i32
    %93 = arith.addi %91, %92 : i32
    %c16_i32_33 = arith.constant 16 : i32
    %94 = arith.shrui %17, %c16_i32_33 : i32
    %c16_i32_34 = arith.constant 16 : i32
    %95 = arith.shrui %51, %c16_i32_34 : i32
    %96 = arith.muli %94, %95 : i32
    %c16_i32_35 = arith.constant 16 : i32
    %97 = arith.shrui %88, %c16_i32_35 : i32
    %98 = arith.addi %96, %97 : i32
    %c16_i32_36 = arith.constant 16 : i32
    %99 = arith.shrui %93, %c16_i32_36 : i32
    %100 = arith.addi %98, %99 : i32
    %101 = arith.addi %80, %100 : i32
    %102 = arith.extui %79 : i1 to i32
    %103 = arith.addi %101, %102 : i32
    %c536870912_i32 = arith.constant 536870912 : i32
    %104 = arith.addi %103, %c536870912_i32 : i32
    %c30_i32 = arith.constant 30 : i32
    %105 = arith.shrui %104, %c30_i32 : i32
    %c2_i32 = arith.constant 2 : i32
    %106 = arith.shli %103, %c2_i32 : i32
    %c0_i32_37 = arith.constant 0 : i32
    %107 = arith.cmpi slt, %106, %c0_i32_37 : i32
    %c-1_i32 = arith.constant -1 : i32
    %108 = arith.xori %103, %c-1_i32 : i32
    %109 = arith.select %107, %108, %103 : i32
    %c-1_i32_38 = arith.constant -1 : i32
    %110 = arith.xori %78, %c-1_i32_38 : i32
    %111 = arith.select %107, %110, %78 : i32
    %c1073741823_i32 = arith.constant 1073741823 : i32
    %112 = arith.andi %109, %c1073741823_i32 : i32
    %113 = arith.sitofp %112 : i32 to f64
    %c1_i32_39 = arith.constant 1 : i32
    %114 = arith.shrui %111, %c1_i32_39 : i32
    %115 = arith.sitofp %114 : i32 to f64
    %cst_40 = arith.constant 4.6566128730773926E-10 : f64
    %116 = arith.mulf %115, %cst_40 : f64
    %117 = arith.addf %113, %116 : f64
    %cst_41 = arith.constant 1.4629180792671596E-9 : f64
    %118 = arith.mulf %117, %cst_41 : f64
    %119 = arith.truncf %118 : f64 to f32
    %120 = arith.negf %119 : f32
    %121 = arith.select %107, %120, %119 : f32
    %122 = arith.select %14, %121, %9 : f32
    %123 = arith.select %14, %105, %11 : i32
    %124 = arith.mulf %122, %122 : f32
    %125 = arith.mulf %122, %124 : f32
    %cst_42 = arith.constant -1.95873872E-4 : f32
    %126 = arith.mulf %cst_42, %124 : f32
    %cst_43 = arith.constant 0.0083327461 : f32
    %127 = arith.addf %126, %cst_43 : f32
    %128 = arith.mulf %127, %124 : f32
    %cst_44 = arith.constant -0.166666642 : f32
    %129 = arith.addf %128, %cst_44 : f32
    %130 = arith.mulf %125, %129 : f32
    %131 = arith.addf %122, %130 : f32
    %cst_45 = arith.constant 2.45474366E-5 : f32
    %132 = arith.mulf %cst_45, %124 : f32
    %cst_46 = arith.constant -1.388830e-03 : f32
    %133 = arith.addf %132, %cst_46 : f32
    %134 = arith.mulf %133, %124 : f32
    %cst_47 = arith.constant 0.0416666642 : f32
    %135 = arith.addf %134, %cst_47 : f32
    %136 = arith.mulf %135, %124 : f32
    %cst_48 = arith.constant -5.000000e-01 : f32
    %137 = arith.addf %136, %cst_48 : f32
    %138 = arith.mulf %137, %124 : f32
    %cst_49 = arith.constant 1.000000e+00 : f32
    %139 = arith.addf %138, %cst_49 : f32
    %140 = arith.trunci %123 : i32 to i1
    %141 = arith.select %140, %139, %131 : f32
    %c30_i32_50 = arith.constant 30 : i32
    %142 = arith.shli %123, %c30_i32_50 : i32
    %143 = arith.bitcast %141 : f32 to i32
    %c-2147483648_i32 = arith.constant -2147483648 : i32
    %144 = arith.andi %142, %c-2147483648_i32 : i32
    %145 = arith.xori %143, %144 : i32
    %146 = arith.bitcast %145 : i32 to f32
    %147 = arith.bitcast %arg0 : f32 to i32
    %148 = arith.bitcast %146 : f32 to i32
    %c-2147483648_i32_51 = arith.constant -2147483648 : i32
    %149 = arith.andi %147, %c-2147483648_i32_51 : i32
    %150 = arith.xori %148, %149 : i32
    %151 = arith.bitcast %150 : i32 to f32
    util.return %151 : f32
  }
  util.func private @tt.math.cos_1(%arg0: f32) -> f32 {
    %0 = math.absf %arg0 : f32
    %1 = arith.extf %0 : f32 to f64
    %cst = arith.constant 0.63661977236758138 : f64
    %2 = arith.mulf %1, %cst : f64
    %cst_0 = arith.constant 0x4338000000000000 : f64
    %3 = arith.addf %2, %cst_0 : f64
    %cst_1 = arith.constant 0x4338000000000000 : f64
    %4 = arith.subf %3, %cst_1 : f64
    %cst_2 = arith.constant -1.5707963267341256 : f64
    %5 = arith.mulf %4, %cst_2 : f64
    %6 = arith.addf %5, %1 : f64
    %cst_3 = arith.constant -6.0771005065061922E-11 : f64
    %7 = arith.mulf %4, %cst_3 : f64
    %8 = arith.addf %7, %6 : f64
    %9 = arith.truncf %8 : f64 to f32
    %10 = arith.bitcast %3 : f64 to i64
    %11 = arith.trunci %10 : i64 to i32
    %cst_4 = arith.constant 0x49800000 : f32
    %12 = arith.cmpf ogt, %0, %cst_4 : f32
    %cst_5 = arith.constant 0x7F800000 : f32
    %13 = arith.cmpf olt, %0, %cst_5 : f32
    %14 = arith.andi %12, %13 : i1
    %15 = arith.bitcast %0 : f32 to i32
    %c8388607_i32 = arith.constant 8388607 : i32
    %16 = arith.andi %15, %c8388607_i32 : i32
    %c8388608_i32 = arith.constant 8388608 : i32
    %17 = arith.ori %16, %c8388608_i32 : i32
    %c23_i32 = arith.constant 23 : i32
    %18 = arith.shrui %15, %c23_i32 : i32
    %c120_i32 = arith.constant 120 : i32
    %19 = arith.cmpi sgt, %c120_i32, %18 : i32
    %20 = arith.select %19, %c120_i32, %18 : i32
    %c120_i32_6 = arith.constant 120 : i32
    %21 = arith.subi %20, %c120_i32_6 : i32
    %c0_i32 = arith.constant 0 : i32
    %c-1560706194_i32 = arith.constant -1560706194 : i32
    %c1313084713_i32 = arith.constant 1313084713 : i32
    %c-64530479_i32 = arith.constant -64530479 : i32
    %c-181084736_i32 = arith.constant -181084736 : i32
    %c-614296167_i32 = arith.constant -614296167 : i32
    %c1011060801_i32 = arith.constant 1011060801 : i32
    %c-28220501_i32 = arith.constant -28220501 : i32
    %c128_i32 = arith.constant 128 : i32
    %22 = arith.andi %21, %c128_i32 : i32
    %c0_i32_7 = arith.constant 0 : i32
    %23 = arith.cmpi ne, %22, %c0_i32_7 : i32
    %24 = arith.select %23, %c-181084736_i32, %c0_i32 : i32
    %25 = arith.select %23, %c-614296167_i32, %c-1560706194_i32 : i32
    %26 = arith.select %23, %c1011060801_i32, %c1313084713_i32 : i32
    %27 = arith.select %23, %c-28220501_i32, %c-64530479_i32 : i32
    %c64_i32 = arith.constant 64 : i32
    %28 = arith.andi %21, %c64_i32 : i32
    %c0_i32_8 = arith.constant 0 : i32
    %29 = arith.cmpi ne, %28, %c0_i32_8 : i32
    %30 = arith.select %29, %26, %24 : i32
    %31 = arith.select %29, %27, %25 : i32
    %32 = arith.select %29, %c-181084736_i32, %26 : i32
    %33 = arith.select %29, %c-614296167_i32, %27 : i32
    %34 = arith.select %29, %c1011060801_i32, %c-181084736_i32 : i32
    %c32_i32 = arith.constant 32 : i32
    %35 = arith.andi %21, %c32_i32 : i32
    %c0_i32_9 = arith.constant 0 : i32
    %36 = arith.cmpi ne, %35, %c0_i32_9 : i32
    %37 = arith.select %36, %31, %30 : i32
    %38 = arith.select %36, %32, %31 : i32
    %39 = arith.select %36, %33, %32 : i32
    %40 = arith.select %36, %34, %33 : i32
    %c31_i32 = arith.constant 31 : i32
    %41 = arith.andi %21, %c31_i32 : i32
    %42 = arith.shli %37, %41 : i32
    %c1_i32 = arith.constant 1 : i32
    %43 = arith.shrui %38, %c1_i32 : i32
    %c31_i32_10 = arith.constant 31 : i32
    %44 = arith.subi %c31_i32_10, %41 : i32
    %45 = arith.shrui %43, %44 : i32
    %46 = arith.ori %42, %45 : i32
    %47 = arith.shli %38, %41 : i32
    %c1_i32_11 = arith.constant 1 : i32
    %48 = arith.shrui %39, %c1_i32_11 : i32
    %c31_i32_12 = arith.constant 31 : i32
    %49 = arith.subi %c31_i32_12, %41 : i32
    %50 = arith.shrui %48, %49 : i32
    %51 = arith.ori %47, %50 : i32
    %52 = arith.shli %39, %41 : i32
    %c1_i32_13 = arith.constant 1 : i32
    %53 = arith.shrui %40, %c1_i32_13 : i32
    %c31_i32_14 = arith.constant 31 : i32
    %54 = arith.subi %c31_i32_14, %41 : i32
    %55 = arith.shrui %53, %54 : i32
    %56 = arith.ori %52, %55 : i32
    %c16_i32 = arith.constant 16 : i32
    %57 = arith.shrui %17, %c16_i32 : i32
    %c65535_i32 = arith.constant 65535 : i32
    %58 = arith.andi %56, %c65535_i32 : i32
    %59 = arith.muli %57, %58 : i32
    %c65535_i32_15 = arith.constant 65535 : i32
    %60 = arith.andi %17, %c65535_i32_15 : i32
    %c65535_i32_16 = arith.constant 65535 : i32
    %61 = arith.andi %56, %c65535_i32_16 : i32
    %62 = arith.muli %60, %61 : i32
    %c16_i32_17 = arith.constant 16 : i32
    %63 = arith.shrui %62, %c16_i32_17 : i32
    %64 = arith.addi %59, %63 : i32
    %c65535_i32_18 = arith.constant 65535 : i32
    %65 = arith.andi %17, %c65535_i32_18 : i32
    %c16_i32_19 = arith.constant 16 : i32
    %66 = arith.shrui %56, %c16_i32_19 : i32
    %67 = arith.muli %65, %66 : i32
    %c65535_i32_20 = arith.constant 65535 : i32
    %68 = arith.andi %64, %c65535_i32_20 : i32
    %69 = arith.addi %67, %68 : i32
    %c16_i32_21 = arith.constant 16 : i32
    %70 = arith.shrui %17, %c16_i32_21 : i32
    %c16_i32_22 = arith.constant 16 : i32
    %71 = arith.shrui %56, %c16_i32_22 : i32
    %72 = arith.muli %70, %71 : i32
    %c16_i32_23 = arith.constant 16 : i32
    %73 = arith.shrui %64, %c16_i32_23 : i32
    %74 = arith.addi %72, %73 : i32
    %c16_i32_24 = arith.constant 16 : i32
    %75 = arith.shrui %69, %c16_i32_24 : i32
    %76 = arith.addi %74, %75 : i32
    %77 = arith.muli %17, %51 : i32
    %78 = arith.addi %77, %76 : i32
    %79 = arith.cmpi ult, %78, %76 : i32
    %80 = arith.muli %17, %46 : i32
    %c16_i32_25 = arith.constant 16 : i32
    %81 = arith.shrui %17, %c16_i32_25 : i32
    %c65535_i32_26 = arith.constant 65535 : i32
    %82 = arith.andi %51, %c65535_i32_26 : i32
    %83 = arith.muli %81, %82 : i32
    %c65535_i32_27 = arith.constant 65535 : i32
    %84 = arith.andi %17, %c65535_i32_27 : i32
    %c65535_i32_28 = arith.constant 65535 : i32
    %85 = arith.andi %51, %c65535_i32_28 : i32
    %86 = arith.muli %84, %85 : i32
    %c16_i32_29 = arith.constant 16 : i32
    %87 = arith.shrui %86, %c16_i32_29 : i32
    %88 = arith.addi %83, %87 : i32
    %c65535_i32_30 = arith.constant 65535 : i32
    %89 = arith.andi %17, %c65535_i32_30 : i32
    %c16_i32_31 = arith.constant 16 : i32
    %90 = arith.shrui %51, %c16_i32_31 : i32
    %91 = arith.muli %89, %90 : i32
    %c65535_i32_32 = arith.constant 65535 : i32
    %92 = arith.andi %88, %c65535_i32_32 : i32
    %93 = arith.addi %91, %92 : i32
    %c16_i32_33 = arith.constant 16 : i32
    %94 = arith.shrui %17, %c16_i32_33 : i32
    %c16_i32_34 = arith.constant 16 : i32
    %95 = arith.shrui %51, %c16_i32_34 : i32
    %96 = arith.muli %94, %95 : i32
    %c16_i32_35 = arith.constant 16 : i32
    %97 = arith.shrui %88, %c16_i32_35 : i32
    %98 = arith.addi %96, %97 : i32
    %c16_i32_36 = arith.constant 16 : i32
    %99 = arith.shrui %93, %c16_i32_36 : i32
    %100 = arith.addi %98, %99 : i32
    %101 = arith.addi %80, %100 : i32
    %102 = arith.extui %79 : i1 to i32
    %103 = arith.addi %101, %102 : i32
    %c536870912_i32 = arith.constant 536870912 : i32
    %104 = arith.addi %103, %c536870912_i32 : i32
    %c30_i32 = arith.constant 30 : i32
    %105 = arith.shrui %104, %c30_i32 : i32
    %c2_i32 = arith.constant 2 : i32
    %106 = arith.shli %103, %c2_i32 : i32
    %c0_i32_37 = arith.constant 0 : i32
    %107 = arith.cmpi slt, %106, %c0_i32_37 : i32
    %c-1_i32 = arith.constant -1 : i32
    %108 = arith.xori %103, %c-1_i32 : i32
    %109 = arith.select %107, %108, %103 : i32
    %c-1_i32_38 = arith.constant -1 : i32
    %110 = arith.xori %78, %c-1_i32_38 : i32
    %111 = arith.select %107, %110, %78 : i32
    %c1073741823_i32 = arith.constant 1073741823 : i32
    %112 = arith.andi %109, %c1073741823_i32 : i32
    %113 = arith.sitofp %112 : i32 to f64
    %c1_i32_39 = arith.constant 1 : i32
    %114 = arith.shrui %111, %c1_i32_39 : i32
    %115 = arith.sitofp %114 : i32 to f64
    %cst_40 = arith.constant 4.6566128730773926E-10 : f64
    %116 = arith.mulf %115, %cst_40 : f64
    %117 = arith.addf %113, %116 : f64
    %cst_41 = arith.constant 1.4629180792671596E-9 : f64
    %118 = arith.mulf %117, %cst_41 : f64
    %119 = arith.truncf %118 : f64 to f32
    %120 = arith.negf %119 : f32
    %121 = arith.select %107, %120, %119 : f32
    %122 = arith.select %14, %121, %9 : f32
    %123 = arith.select %14, %105, %11 : i32
    %124 = arith.mulf %122, %122 : f32
    %125 = arith.mulf %122, %124 : f32
    %cst_42 = arith.constant -1.95873872E-4 : f32
    %126 = arith.mulf %cst_42, %124 : f32
    %cst_43 = arith.constant 0.0083327461 : f32
    %127 = arith.addf %126, %cst_43 : f32
    %128 = arith.mulf %127, %124 : f32
    %cst_44 = arith.constant -0.166666642 : f32
    %129 = arith.addf %128, %cst_44 : f32
    %130 = arith.mulf %125, %129 : f32
    %131 = arith.addf %122, %130 : f32
    %cst_45 = arith.constant 2.45474366E-5 : f32
    %132 = arith.mulf %cst_45, %124 : f32
    %cst_46 = arith.constant -1.388830e-03 : f32
    %133 = arith.addf %132, %cst_46 : f32
    %134 = arith.mulf %133, %124 : f32
    %cst_47 = arith.constant 0.0416666642 : f32
    %135 = arith.addf %134, %cst_47 : f32
    %136 = arith.mulf %135, %124 : f32
    %cst_48 = arith.constant -5.000000e-01 : f32
    %137 = arith.addf %136, %cst_48 : f32
    %138 = arith.mulf %137, %124 : f32
    %cst_49 = arith.constant 1.000000e+00 : f32
    %139 = arith.addf %138, %cst_49 : f32
    %c1_i32_50 = arith.constant 1 : i32
    %140 = arith.addi %123, %c1_i32_50 : i32
    %141 = arith.trunci %140 : i32 to i1
    %142 = arith.select %141, %139, %131 : f32
    %c30_i32_51 = arith.constant 30 : i32
    %143 = arith.shli %140, %c30_i32_51 : i32
    %144 = arith.bitcast %142 : f32 to i32
    %c-2147483648_i32 = arith.constant -2147483648 : i32
    %145 = arith.andi %143, %c-2147483648_i32 : i32
    %146 = arith.xori %144, %145 : i32
    %147 = arith.bitcast %146 : i32 to f32
    util.return %147 : f32
  }
  util.func private @tt.math.tan_1(%arg0: f32) -> f32 {
    %0 = math.absf %arg0 : f32
    %1 = arith.extf %0 : f32 to f64
    %cst = arith.constant 0.63661977236758138 : f64
    %2 = arith.mulf %1, %cst : f64
    %cst_0 = arith.constant 0x4338000000000000 : f64
    %3 = arith.addf %2, %cst_0 : f64
    %cst_1 = arith.constant 0x4338000000000000 : f64
    %4 = arith.subf %3, %cst_1 : f64
    %cst_2 = arith.constant -1.5707963267341256 : f64
    %5 = arith.mulf %4, %cst_2 : f64
    %6 = arith.addf %5, %1 : f64
    %cst_3 = arith.constant -6.0771005065061922E-11 : f64
    %7 = arith.mulf %4, %cst_3 : f64
    %8 = arith.addf %7, %6 : f64
    %9 = arith.truncf %8 : f64 to f32
    %10 = arith.bitcast %3 : f64 to i64
    %11 = arith.trunci %10 : i64 to i32
    %cst_4 = arith.constant 0x49800000 : f32
    %12 = arith.cmpf ogt, %0, %cst_4 : f32
    %cst_5 = arith.constant 0x7F800000 : f32
    %13 = arith.cmpf olt, %0, %cst_5 : f32
    %14 = arith.andi %12, %13 : i1
    %15 = arith.bitcast %0 : f32 to i32
    %c8388607_i32 = arith.constant 8388607 : i32
    %16 = arith.andi %15, %c8388607_i32 : i32
    %c8388608_i32 = arith.constant 8388608 : i32
    %17 = arith.ori %16, %c8388608_i32 : i32
    %c23_i32 = arith.constant 23 : i32
    %18 = arith.shrui %15, %c23_i32 : i32
    %c120_i32 = arith.constant 120 : i32
    %19 = arith.cmpi sgt, %c120_i32, %18 : i32
    %20 = arith.select %19, %c120_i32, %18 : i32
    %c120_i32_6 = arith.constant 120 : i32
    %21 = arith.subi %20, %c120_i32_6 : i32
    %c0_i32 = arith.constant 0 : i32
    %c-1560706194_i32 = arith.constant -1560706194 : i32
    %c1313084713_i32 = arith.constant 1313084713 : i32
    %c-64530479_i32 = arith.constant -64530479 : i32
    %c-181084736_i32 = arith.constant -181084736 : i32
    %c-614296167_i32 = arith.constant -614296167 : i32
    %c1011060801_i32 = arith.constant 1011060801 : i32
    %c-28220501_i32 = arith.constant -28220501 : i32
    %c128_i32 = arith.constant 128 : i32
    %22 = arith.andi %21, %c128_i32 : i32
    %c0_i32_7 = arith.constant 0 : i32
    %23 = arith.cmpi ne, %22, %c0_i32_7 : i32
    %24 = arith.select %23, %c-181084736_i32, %c0_i32 : i32
    %25 = arith.select %23, %c-614296167_i32, %c-1560706194_i32 : i32
    %26 = arith.select %23, %c1011060801_i32, %c1313084713_i32 : i32
    %27 = arith.select %23, %c-28220501_i32, %c-64530479_i32 : i32
    %c64_i32 = arith.constant 64 : i32
    %28 = arith.andi %21, %c64_i32 : i32
    %c0_i32_8 = arith.constant 0 : i32
    %29 = arith.cmpi ne, %28, %c0_i32_8 : i32
    %30 = arith.select %29, %26, %24 : i32
    %31 = arith.select %29, %27, %25 : i32
    %32 = arith.select %29, %c-181084736_i32, %26 : i32
    %33 = arith.select %29, %c-614296167_i32, %27 : i32
    %34 = arith.select %29, %c1011060801_i32, %c-181084736_i32 : i32
    %c32_i32 = arith.constant 32 : i32
    %35 = arith.andi %21, %c32_i32 : i32
    %c0_i32_9 = arith.constant 0 : i32
    %36 = arith.cmpi ne, %35, %c0_i32_9 : i32
    %37 = arith.select %36, %31, %30 : i32
    %38 = arith.select %36, %32, %31 : i32
    %39 = arith.select %36, %33, %32 : i32
    %40 = arith.select %36, %34, %33 : i32
    %c31_i32 = arith.constant 31 : i32
    %41 = arith.andi %21, %c31_i32 : i32
    %42 = arith.shli %37, %41 : i32
    %c1_i32 = arith.constant 1 : i32
    %43 = arith.shrui %38, %c1_i32 : i32
    %c31_i32_10 = arith.constant 31 : i32
    %44 = arith.subi %c31_i32_10, %41 : i32
    %45 = arith.shrui %43, %44 : i32
    %46 = arith.ori %42, %45 : i32
    %47 = arith.shli %38, %41 : i32
    %c1_i32_11 = arith.constant 1 : i32
    %48 = arith.shrui %39, %c1_i32_11 : i32
    %c31_i32_12 = arith.constant 31 : i32
    %49 = arith.subi %c31_i32_12, %41 : i32
    %50 = arith.shrui %48, %49 : i32
    %51 = arith.ori %47, %50 : i32
    %52 = arith.shli %39, %41 : i32
    %c1_i32_13 = arith.constant 1 : i32
    %53 = arith.shrui %40, %c1_i32_13 : i32
    %c31_i32_14 = arith.constant 31 : i32
    %54 = arith.subi %c31_i32_14, %41 : i32
    %55 = arith.shrui %53, %54 : i32
    %56 = arith.ori %52, %55 : i32
    %c16_i32 = arith.constant 16 : i32
    %57 = arith.shrui %17, %c16_i32 : i32
    %c65535_i32 = arith.constant 65535 : i32
    %58 = arith.andi %56, %c65535_i32 : i32
    %59 = arith.muli %57, %58 : i32
    %c65535_i32_15 = arith.constant 65535 : i32
    %60 = arith.andi %17, %c65535_i32_15 : i32
    %c65535_i32_16 = arith.constant 65535 : i32
    %61 = arith.andi %56, %c65535_i32_16 : i32
    %62 = arith.muli %60, %61 : i32
    %c16_i32_17 = arith.constant 16 : i32
    %63 = arith.shrui %62, %c16_i32_17 : i32
    %64 = arith.addi %59, %63 : i32
    %c65535_i32_18 = arith.constant 65535 : i32
    %65 = arith.andi %17, %c65535_i32_18 : i32
    %c16_i32_19 = arith.constant 16 : i32
    %66 = arith.shrui %56, %c16_i32_19 : i32
    %67 = arith.muli %65, %66 : i32
    %c65535_i32_20 = arith.constant 65535 : i32
    %68 = arith.andi %64, %c65535_i32_20 : i32
    %69 = arith.addi %67, %68 : i32
    %c16_i32_21 = arith.constant 16 : i32
    %70 = arith.shrui %17, %c16_i32_21 : i32
    %c16_i32_22 = arith.constant 16 : i32
    %71 = arith.shrui %56, %c16_i32_22 : i32
    %72 = arith.muli %70, %71 : i32
    %c16_i32_23 = arith.constant 16 : i32
    %73 = arith.shrui %64, %c16_i32_23 : i32
    %74 = arith.addi %72, %73 : i32
    %c16_i32_24 = arith.constant 16 : i32
    %75 = arith.shrui %69, %c16_i32_24 : i32
    %76 = arith.addi %74, %75 : i32
    %77 = arith.muli %17, %51 : i32
    %78 = arith.addi %77, %76 : i32
    %79 = arith.cmpi ult, %78, %76 : i32
    %80 = arith.muli %17, %46 : i32
    %c16_i32_25 = arith.constant 16 : i32
    %81 = arith.shrui %17, %c16_i32_25 : i32
    %c65535_i32_26 = arith.constant 65535 : i32
    %82 = arith.andi %51, %c65535_i32_26 : i32
    %83 = arith.muli %81, %82 : i32
    %c65535_i32_27 = arith.constant 65535 : i32
    %84 = arith.andi %17, %c65535_i32_27 : i32
    %c65535_i32_28 = arith.constant 65535 : i32
    %85 = arith.andi %51, %c65535_i32_28 : i32
    %86 = arith.muli %84, %85 : i32
    %c16_i32_29 = arith.constant 16 : i32
    %87 = arith.shrui %86, %c16_i32_29 : i32
    %88 = arith.addi %83, %87 : i32
    %c65535_i32_30 = arith.constant 65535 : i32
    %89 = arith.andi %17, %c65535_i32_30 : i32
    %c16_i32_31 = arith.constant 16 : i32
    %90 = arith.shrui %51, %c16_i32_31 : i32
    %91 = arith.muli %89, %90 : i32
    %c65535_i32_32 = arith.constant 65535 : i32
    %92 = arith.andi %88, %c65535_i32_32 : i32
    %93 = arith.addi %91, %92 : i32
    %c16_i32_33 = arith.constant 16 : i32
    %94 = arith.shrui %17, %c16_i32_33 : i32
    %c16_i32_34 = arith.constant 16 : i32
    %95 = arith.shrui %51, %c16_i32_34 : i32
    %96 = arith.muli %94, %95 : i32
    %c16_i32_35 = arith.constant 16 : i32
    %97 = arith.shrui %88, %c16_i32_35 : i32
    %98 = arith.addi %96, %97 : i32
    %c16_i32_36 = arith.constant 16 : i32
    %99 = arith.shrui %93, %c16_i32_36 : i32
    %100 = arith.addi %98, %99 : i32
    %101 = arith.addi %80, %100 : i32
    %102 = arith.extui %79 : i1 to i32
    %103 = arith.addi %101, %102 : i32
    %c536870912_i32 = arith.constant 536870912 : i32
    %104 = arith.addi %103, %c536870912_i32 : i32
    %c30_i32 = arith.constant 30 : i32
    %105 = arith.shrui %104, %c30_i32 : i32
    %c2_i32 = arith.constant 2 : i32
    %106 = arith.shli %103, %c2_i32 : i32
    %c0_i32_37 = arith.constant 0 : i32
    %107 = arith.cmpi slt, %106, %c0_i32_37 : i32
    %c-1_i32 = arith.constant -1 : i32
    %108 = arith.xori %103, %c-1_i32 : i32
    %109 = arith.select %107, %108, %103 : i32
    %c-1_i32_38 = arith.constant -1 : i32
    %110 = arith.xori %78, %c-1_i32_38 : i32
    %111 = arith.select %107, %110, %78 : i32
    %c1073741823_i32 = arith.constant 1073741823 : i32
    %112 = arith.andi %109, %c1073741823_i32 : i32
    %113 = arith.sitofp %112 : i32 to f64
    %c1_i32_39 = arith.constant 1 : i32
    %114 = arith.shrui %111, %c1_i32_39 : i32
    %115 = arith.sitofp %114 : i32 to f64
    %cst_40 = arith.constant 4.6566128730773926E-10 : f64
    %116 = arith.mulf %115, %cst_40 : f64
    %117 = arith.addf %113, %116 : f64
    %cst_41 = arith.constant 1.4629180792671596E-9 : f64
    %118 = arith.mulf %117, %cst_41 : f64
    %119 = arith.truncf %118 : f64 to f32
    %120 = arith.negf %119 : f32
    %121 = arith.select %107, %120, %119 : f32
    %122 = arith.select %14, %121, %9 : f32
    %123 = arith.select %14, %105, %11 : i32
    %124 = arith.mulf %122, %122 : f32
    %125 = arith.mulf %122, %124 : f32
    %cst_42 = arith.constant -1.95873872E-4 : f32
    %126 = arith.mulf %cst_42, %124 : f32
    %cst_43 = arith.constant 0.0083327461 : f32
    %127 = arith.addf %126, %cst_43 : f32
    %128 = arith.mulf %127, %124 : f32
    %cst_44 = arith.constant -0.166666642 : f32
    %129 = arith.addf %128, %cst_44 : f32
    %130 = arith.mulf %125, %129 : f32
    %131 = arith.addf %122, %130 : f32
    %cst_45 = arith.constant 2.45474366E-5 : f32
    %132 = arith.mulf %cst_45, %124 : f32
    %cst_46 = arith.constant -1.388830e-03 : f32
    %133 = arith.addf %132, %cst_46 : f32
    %134 = arith.mulf %133, %124 : f32
    %cst_47 = arith.constant 0.0416666642 : f32
    %135 = arith.addf %134, %cst_47 : f32
    %136 = arith.mulf %135, %124 : f32
    %cst_48 = arith.constant -5.000000e-01 : f32
    %137 = arith.addf %136, %cst_48 : f32
    %138 = arith.mulf %137, %124 : f32
    %cst_49 = arith.constant 1.000000e+00 : f32
    %139 = arith.addf %138, %cst_49 : f32
    %140 = arith.trunci %123 : i32 to i1
    %141 = arith.negf %139 : f32
    %142 = arith.select %140, %141, %131 : f32
    %143 = arith.select %140, %131, %139 : f32
    %144 = arith.divf %142, %143 : f32
    %145 = arith.bitcast %arg0 : f32 to i32
    %146 = arith.bitcast %144 : f32 to i32
    %c-2147483648_i32 = arith.constant -2147483648 : i32
    %147 = arith.andi %145, %c-2147483648_i32 : i32
    %148 = arith.xori %146, %147 : i32
    %149 = arith.bitcast %148 : i32 to f32
    util.return %149 : f32
  }
  util.func private @tt.math.sinh_1(%arg0: f32) -> f32 {
    %0 = math.absf %arg0 : f32
    %cst = arith.constant 6.400000e+01 : f32
    %1 = arith.cmpf ogt, %0, %cst : f32
    %2 = math.absf %arg0 : f32
    %3 = math.absf %arg0 : f32
    %cst_0 = arith.constant 5.000000e-01 : f32
    %4 = arith.mulf %3, %cst_0 : f32
    %5 = arith.select %1, %4, %2 : f32
    %cst_1 = arith.constant -2.400000e+01 : f32
    %6 = arith.cmpf ogt, %cst_1, %5 : f32
    %7 = arith.select %6, %cst_1, %5 : f32
    %cst_2 = arith.constant 88.8961258 : f32
    %8 = arith.cmpf olt, %cst_2, %7 : f32
    %9 = arith.select %8, %cst_2, %7 : f32
    %cst_3 = arith.constant 1.44269502 : f32
    %10 = arith.mulf %9, %cst_3 : f32
    %cst_4 = arith.constant 0x4B40007E : f32
    %11 = arith.addf %10, %cst_4 : f32
    %cst_5 = arith.constant 0x4B40007E : f32
    %12 = arith.subf %11, %cst_5 : f32
    %13 = arith.bitcast %11 : f32 to i32
    %cst_6 = arith.constant -0.693145751 : f32
    %14 = arith.mulf %12, %cst_6 : f32
    %15 = arith.addf %14, %9 : f32
    %cst_7 = arith.constant -1.42860677E-6 : f32
    %16 = arith.mulf %12, %cst_7 : f32
    %17 = arith.bitcast %13 : i32 to f32
    %c23_i32 = arith.constant 23 : i32
    %18 = arith.shli %13, %c23_i32 : i32
    %19 = arith.bitcast %18 : i32 to f32
    %20 = arith.addf %15, %16 : f32
    %21 = arith.mulf %20, %20 : f32
    %cst_8 = arith.constant 0.00139262504 : f32
    %22 = arith.mulf %cst_8, %20 : f32
    %cst_9 = arith.constant 0.00836323295 : f32
    %23 = arith.addf %22, %cst_9 : f32
    %24 = arith.mulf %23, %20 : f32
    %cst_10 = arith.constant 0.0416665524 : f32
    %25 = arith.addf %24, %cst_10 : f32
    %26 = arith.mulf %25, %20 : f32
    %cst_11 = arith.constant 0.166665763 : f32
    %27 = arith.addf %26, %cst_11 : f32
    %28 = arith.mulf %27, %20 : f32
    %cst_12 = arith.constant 5.000000e-01 : f32
    %29 = arith.addf %28, %cst_12 : f32
    %30 = arith.mulf %21, %29 : f32
    %31 = arith.addf %16, %30 : f32
    %32 = arith.addf %15, %31 : f32
    %33 = arith.mulf %19, %32 : f32
    %cst_13 = arith.constant 5.000000e-01 : f32
    %34 = arith.subf %19, %cst_13 : f32
    %35 = arith.addf %33, %34 : f32
    %cst_14 = arith.constant 2.000000e+00 : f32
    %36 = arith.mulf %35, %cst_14 : f32
    %37 = math.absf %5 : f32
    %cst_15 = arith.constant 2.98023224E-8 : f32
    %38 = arith.cmpf olt, %37, %cst_15 : f32
    %39 = arith.select %38, %5, %36 : f32
    %cst_16 = arith.constant 1.000000e+00 : f32
    %40 = arith.addf %39, %cst_16 : f32
    %41 = arith.divf %39, %40 : f32
    %42 = arith.addf %39, %41 : f32
    %cst_17 = arith.constant 5.000000e-01 : f32
    %43 = arith.mulf %42, %cst_17 : f32
    %cst_18 = arith.constant 5.000000e-01 : f32
    %44 = arith.mulf %39, %cst_18 : f32
    %45 = arith.mulf %44, %39 : f32
    %46 = arith.select %1, %45, %43 : f32
    %47 = math.copysign %46, %arg0 : f32
    util.return %47 : f32
  }
  util.func private @tt.math.cosh_1(%arg0: f32) -> f32 {
    %0 = math.absf %arg0 : f32
    %cst = arith.constant 6.400000e+01 : f32
    %1 = arith.cmpf ogt, %0, %cst : f32
    %2 = math.absf %arg0 : f32
    %3 = math.absf %arg0 : f32
    %cst_0 = arith.constant 5.000000e-01 : f32
    %4 = arith.mulf %3, %cst_0 : f32
    %5 = arith.select %1, %4, %2 : f32
    %cst_1 = arith.constant -176.059387 : f32
    %6 = arith.cmpf ogt, %cst_1, %5 : f32
    %7 = arith.select %6, %cst_1, %5 : f32
    %cst_2 = arith.constant 88.8961258 : f32
    %8 = arith.cmpf olt, %cst_2, %7 : f32
    %9 = arith.select %8, %cst_2, %7 : f32
    %cst_3 = arith.constant 1.44269502 : f32
    %10 = arith.mulf %9, %cst_3 : f32
    %cst_4 = arith.constant 0x4B4000FE : f32
    %11 = arith.addf %10, %cst_4 : f32
    %cst_5 = arith.constant 0x4B4000FE : f32
    %12 = arith.subf %11, %cst_5 : f32
    %13 = arith.bitcast %11 : f32 to i32
    %c1_i32 = arith.constant 1 : i32
    %14 = arith.shrui %13, %c1_i32 : i32
    %c255_i32 = arith.constant 255 : i32
    %15 = arith.andi %14, %c255_i32 : i32
    %cst_6 = arith.constant -0.693145751 : f32
    %16 = arith.mulf %12, %cst_6 : f32
    %17 = arith.addf %16, %9 : f32
    %cst_7 = arith.constant -1.42860677E-6 : f32
    %18 = arith.mulf %12, %cst_7 : f32
    %cst_8 = arith.constant 1.000000e+00 : f32
    %19 = arith.addf %cst_8, %17 : f32
    %cst_9 = arith.constant 1.000000e+00 : f32
    %20 = arith.subf %cst_9, %19 : f32
    %21 = arith.addf %20, %17 : f32
    %22 = arith.addf %17, %18 : f32
    %23 = arith.mulf %22, %22 : f32
    %cst_10 = arith.constant 0.00139262504 : f32
    %24 = arith.mulf %cst_10, %22 : f32
    %cst_11 = arith.constant 0.00836323295 : f32
    %25 = arith.addf %24, %cst_11 : f32
    %26 = arith.mulf %25, %22 : f32
    %cst_12 = arith.constant 0.0416665524 : f32
    %27 = arith.addf %26, %cst_12 : f32
    %28 = arith.mulf %27, %22 : f32
    %cst_13 = arith.constant 0.166665763 : f32
    %29 = arith.addf %28, %cst_13 : f32
    %30 = arith.mulf %29, %22 : f32
    %cst_14 = arith.constant 5.000000e-01 : f32
    %31 = arith.addf %30, %cst_14 : f32
    %32 = arith.mulf %23, %31 : f32
    %33 = arith.addf %18, %32 : f32
    %34 = arith.addf %21, %33 : f32
    %35 = arith.addf %19, %34 : f32
    %36 = arith.bitcast %15 : i32 to f32
    %c23_i32 = arith.constant 23 : i32
    %37 = arith.shli %15, %c23_i32 : i32
    %38 = arith.bitcast %37 : i32 to f32
    %39 = arith.mulf %35, %38 : f32
    %40 = arith.subi %13, %15 : i32
    %41 = arith.bitcast %40 : i32 to f32
    %c23_i32_15 = arith.constant 23 : i32
    %42 = arith.shli %40, %c23_i32_15 : i32
    %43 = arith.bitcast %42 : i32 to f32
    %44 = arith.mulf %39, %43 : f32
    %cst_16 = arith.constant 5.000000e-01 : f32
    %45 = arith.mulf %44, %cst_16 : f32
    %cst_17 = arith.constant 5.000000e-01 : f32
    %46 = arith.divf %cst_17, %44 : f32
    %47 = arith.addf %45, %46 : f32
    %cst_18 = arith.constant 5.000000e-01 : f32
    %48 = arith.mulf %44, %cst_18 : f32
    %49 = arith.mulf %48, %44 : f32
    %50 = arith.select %1, %49, %47 : f32
    util.return %50 : f32
  }
  util.func private @tt.math.asinh_1(%arg0: f32) -> f32 {
    %0 = math.absf %arg0 : f32
    %1 = math.absf %arg0 : f32
    %2 = arith.mulf %arg0, %arg0 : f32
    %3 = arith.mulf %arg0, %arg0 : f32
    %cst = arith.constant 1.000000e+00 : f32
    %4 = arith.addf %3, %cst : f32
    %5 = math.sqrt %4 : f32
    %cst_0 = arith.constant 1.000000e+00 : f32
    %6 = arith.addf %5, %cst_0 : f32
    %7 = arith.divf %2, %6 : f32
    %8 = arith.addf %1, %7 : f32
    %cst_1 = arith.constant 0x4B000000 : f32
    %9 = arith.cmpf ogt, %0, %cst_1 : f32
    %10 = arith.select %9, %0, %8 : f32
    %11 = math.log1p %10 : f32
    %cst_2 = arith.constant 0.693147182 : f32
    %12 = arith.addf %11, %cst_2 : f32
    %13 = arith.select %9, %12, %11 : f32
    %14 = math.copysign %13, %arg0 : f32
    util.return %14 : f32
  }
  util.func private @tt.math.acosh_1(%arg0: f32) -> f32 {
    %cst = arith.constant 1.000000e+00 : f32
    %0 = arith.subf %arg0, %cst : f32
    %cst_0 = arith.constant 1.000000e+00 : f32
    %1 = arith.subf %arg0, %cst_0 : f32
    %cst_1 = arith.constant 1.000000e+00 : f32
    %2 = arith.addf %arg0, %cst_1 : f32
    %3 = arith.mulf %1, %2 : f32
    %4 = math.sqrt %3 : f32
    %5 = arith.addf %0, %4 : f32
    %cst_2 = arith.constant 0x4B000000 : f32
    %6 = arith.cmpf ogt, %arg0, %cst_2 : f32
    %7 = arith.select %6, %arg0, %5 : f32
    %8 = math.log1p %7 : f32
    %cst_3 = arith.constant 0.693147182 : f32
    %9 = arith.addf %8, %cst_3 : f32
    %10 = arith.select %6, %9, %8 : f32
    %cst_4 = arith.constant 1.000000e+00 : f32
    %11 = arith.cmpf olt, %arg0, %cst_4 : f32
    %cst_5 = arith.constant 0x7FC00000 : f32
    %12 = arith.select %11, %cst_5, %10 : f32
    util.return %12 : f32
  }
  util.func private @tt.math.atanh_1(%arg0: f32) -> f32 {
    %0 = math.absf %arg0 : f32
    %cst = arith.constant 2.000000e+00 : f32
    %1 = arith.mulf %0, %cst : f32
    %2 = math.absf %arg0 : f32
    %cst_0 = arith.constant 1.000000e+00 : f32
    %3 = arith.subf %cst_0, %2 : f32
    %4 = arith.divf %1, %3 : f32
    %5 = math.log1p %4 : f32
    %cst_1 = arith.constant 5.000000e-01 : f32
    %6 = arith.mulf %5, %cst_1 : f32
    %7 = math.copysign %6, %arg0 : f32
    util.return %7 : f32
  }
  util.func private @tt.math.cbrt_1(%arg0: f32) -> f32 {
    %0 = math.absf %arg0 : f32
    %cst = arith.constant 1.17549435E-38 : f32
    %1 = arith.cmpf olt, %0, %cst : f32
    %cst_0 = arith.constant 1.80143985E+16 : f32
    %2 = arith.mulf %0, %cst_0 : f32
    %3 = arith.select %1, %2, %0 : f32
    %4 = arith.bitcast %3 : f32 to i32
    %5 = arith.sitofp %4 : i32 to f32
    %cst_1 = arith.constant 0.333333343 : f32
    %6 = arith.mulf %5, %cst_1 : f32
    %cst_2 = arith.constant 0x4E295555 : f32
    %7 = arith.addf %6, %cst_2 : f32
    %8 = arith.bitcast %3 : f32 to i32
    %9 = arith.fptosi %7 : f32 to i32
    %10 = arith.bitcast %9 : i32 to f32
    %11 = arith.mulf %10, %10 : f32
    %12 = arith.divf %3, %11 : f32
    %13 = arith.subf %10, %12 : f32
    %cst_3 = arith.constant 0.333333343 : f32
    %14 = arith.mulf %13, %cst_3 : f32
    %15 = arith.subf %10, %14 : f32
    %16 = arith.mulf %15, %15 : f32
    %17 = arith.divf %3, %16 : f32
    %18 = arith.subf %15, %17 : f32
    %cst_4 = arith.constant 0.333333343 : f32
    %19 = arith.mulf %18, %cst_4 : f32
    %20 = arith.subf %15, %19 : f32
    %21 = arith.mulf %20, %20 : f32
    %22 = arith.divf %3, %21 : f32
    %23 = arith.subf %20, %22 : f32
    %cst_5 = arith.constant 0.333333343 : f32
    %24 = arith.mulf %23, %cst_5 : f32
    %25 = arith.subf %20, %24 : f32
    %cst_6 = arith.constant 3.81469727E-6 : f32
    %26 = arith.mulf %25, %cst_6 : f32
    %27 = arith.select %1, %26, %25 : f32
    %cst_7 = arith.constant 0.000000e+00 : f32
    %28 = arith.cmpf ogt, %3, %cst_7 : f32
    %cst_8 = arith.constant 0x7F800000 : f32
    %29 = arith.cmpf olt, %3, %cst_8 : f32
    %30 = arith.andi %28, %29 : i1
    %31 = math.copysign %27, %arg0 : f32
    %32 = arith.select %30, %31, %arg0 : f32
    util.return %32 : f32
  }
  util.func private @tt.arith.fptosi_1(%arg0: f32) -> i8 {
    %cst = arith.constant -1.280000e+02 : f32
    %cst_0 = arith.constant -1.280000e+02 : f32
    %0 = arith.cmpf ogt, %arg0, %cst_0 : f32
    %1 = arith.select %0, %arg0, %cst : f32
    %cst_1 = arith.constant 127.999992 : f32
    %2 = arith.cmpf olt, %cst_1, %1 : f32
    %3 = arith.select %2, %cst_1, %1 : f32
    %4 = arith.cmpf une, %arg0, %arg0 : f32
    %cst_2 = arith.constant 0.000000e+00 : f32
    %5 = arith.select %4, %cst_2, %3 : f32
    %6 = arith.fptosi %5 : f32 to i8
    util.return %6 : i8
  }
  util.func private @tt.arith.fptoui_1(%arg0: f32) -> i8 {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0.000000e+00 : f32
    %0 = arith.cmpf ogt, %arg0, %cst_0 : f32
    %1 = arith.select %0, %arg0, %cst : f32
    %cst_1 = arith.constant 255.999985 : f32
    %2 = arith.cmpf olt, %cst_1, %1 : f32
    %3 = arith.select %2, %cst_1, %1 : f32
    %4 = arith.fptoui %3 : f32 to i8
    util.return %4 : i8
  }
  util.func private @tt.arith.fptosi_2(%arg0: f32) -> i16 {
    %cst = arith.constant -3.276800e+04 : f32
    %cst_0 = arith.constant -3.276800e+04 : f32
    %0 = arith.cmpf ogt, %arg0, %cst_0 : f32
    %1 = arith.select %0, %arg0, %cst : f32
    %cst_1 = arith.constant 32767.998 : f32
    %2 = arith.cmpf olt, %cst_1, %1 : f32
    %3 = arith.select %2, %cst_1, %1 : f32
    %4 = arith.cmpf une, %arg0, %arg0 : f32
    %cst_2 = arith.constant 0.000000e+00 : f32
    %5 = arith.select %4, %cst_2, %3 : f32
    %6 = arith.fptosi %5 : f32 to i16
    util.return %6 : i16
  }
  util.func private @tt.arith.fptoui_2(%arg0: f32) -> i16 {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0.000000e+00 : f32
    %0 = arith.cmpf ogt, %arg0, %cst_0 : f32
    %1 = arith.select %0, %arg0, %cst : f32
    %cst_1 = arith.constant 65535.9961 : f32
    %2 = arith.cmpf olt, %cst_1, %1 : f32
    %3 = arith.select %2, %cst_1, %1 : f32
    %4 = arith.fptoui %3 : f32 to i16
    util.return %4 : i16
  }
  util.func private @tt.arith.fptosi_3(%arg0: f32) -> i32 {
    %cst = arith.constant -2.14748365E+9 : f32
    %cst_0 = arith.constant -2.14748365E+9 : f32
    %0 = arith.cmpf ogt, %arg0, %cst_0 : f32
    %1 = arith.select %0, %arg0, %cst : f32
    %cst_1 = arith.constant 2.14748352E+9 : f32
    %2 = arith.cmpf olt, %cst_1, %1 : f32
    %3 = arith.select %2, %cst_1, %1 : f32
    %4 = arith.cmpf une, %arg0, %arg0 : f32
    %cst_2 = arith.constant 0.000000e+00 : f32
    %5 = arith.select %4, %cst_2, %3 : f32
    %6 = arith.fptosi %5 : f32 to i32
    %cst_3 = arith.constant 2.14748365E+9 : f32
    %7 = arith.cmpf oge, %arg0, %cst_3 : f32
    %c2147483647_i32 = arith.constant 2147483647 : i32
    %8 = arith.select %7, %c2147483647_i32, %6 : i32
    util.return %8 : i32
  }
  util.func private @tt.arith.fptoui_3(%arg0: f32) -> i32 {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0.000000e+00 : f32
    %0 = arith.cmpf ogt, %arg0, %cst_0 : f32
    %1 = arith.select %0, %arg0, %cst : f32
    %cst_1 = arith.constant 4.29496704E+9 : f32
    %2 = arith.cmpf olt, %cst_1, %1 : f32
    %3 = arith.select %2, %cst_1, %1 : f32
    %4 = arith.fptoui %3 : f32 to i32
    %cst_2 = arith.constant 4.2949673E+9 : f32
    %5 = arith.cmpf oge, %arg0, %cst_2 : f32
    %c-1_i32 = arith.constant -1 : i32
    %6 = arith.select %5, %c-1_i32, %4 : i32
    util.return %6 : i32
  }
  util.func private @tt.arith.fptosi_4(%arg0: f32) -> i64 {
    %cst = arith.constant -9.22337203E+18 : f32
    %cst_0 = arith.constant -9.22337203E+18 : f32
    %0 = arith.cmpf ogt, %arg0, %cst_0 : f32
    %1 = arith.select %0, %arg0, %cst : f32
    %cst_1 = arith.constant 9.22337149E+18 : f32
    %2 = arith.cmpf olt, %cst_1, %1 : f32
    %3 = arith.select %2, %cst_1, %1 : f32
    %4 = arith.cmpf une, %arg0, %arg0 : f32
    %cst_2 = arith.constant 0.000000e+00 : f32
    %5 = arith.select %4, %cst_2, %3 : f32
    %6 = arith.fptosi %5 : f32 to i64
    %cst_3 = arith.constant 9.22337203E+18 : f32
    %7 = arith.cmpf oge, %arg0, %cst_3 : f32
    %c9223372036854775807_i64 = arith.constant 9223372036854775807 : i64
    %8 = arith.select %7, %c9223372036854775807_i64, %6 : i64
    util.return %8 : i64
  }
  util.func private @tt.arith.fptoui_4(%arg0: f32) -> i64 {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0.000000e+00 : f32
    %0 = arith.cmpf ogt, %arg0, %cst_0 : f32
    %1 = arith.select %0, %arg0, %cst : f32
    %cst_1 = arith.constant 1.8446743E+19 : f32
    %2 = arith.cmpf olt, %cst_1, %1 : f32
    %3 = arith.select %2, %cst_1, %1 : f32
    %4 = arith.fptoui %3 : f32 to i64
    %cst_2 = arith.constant 1.84467441E+19 : f32
    %5 = arith.cmpf oge, %arg0, %cst_2 : f32
    %c-1_i64 = arith.constant -1 : i64
    %6 = arith.select %5, %c-1_i64, %4 : i64
    util.return %6 : i64
  }
  util.func private @tt.arith.truncf_1(%arg0: f32) -> bf16 {
    %0 = arith.bitcast %arg0 : f32 to i32
    %c32767_i32 = arith.constant 32767 : i32
    %1 = arith.addi %0, %c32767_i32 : i32
    %c16_i32 = arith.constant 16 : i32
    %2 = arith.shrui %0, %c16_i32 : i32
    %c1_i32 = arith.constant 1 : i32
    %3 = arith.andi %2, %c1_i32 : i32
    %4 = arith.addi %1, %3 : i32
    %5 = arith.cmpf une, %arg0, %arg0 : f32
    %c2143289344_i32 = arith.constant 2143289344 : i32
    %6 = arith.select %5, %c2143289344_i32, %4 : i32
    %c16_i32_0 = arith.constant 16 : i32
    %7 = arith.shrui %6, %c16_i32_0 : i32
    %8 = arith.trunci %7 : i32 to i16
    %9 = arith.bitcast %8 : i16 to bf16
    util.return %9 : bf16
  }

  // Fails on the functions that IREE would get wrong, if this script has no replacement.
  transform.named_sequence @admit_functions(%arg0: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["arith.fptosi", "arith.fptoui", "math.acosh", "math.asinh", "math.atan2", "math.atanh", "math.cbrt", "math.cos", "math.cosh", "math.powf", "math.sin", "math.sinh", "math.tan"]} filter_operand_types = [f16] in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.num_associations %0 : (!transform.any_op) -> !transform.param<i64>
    %2 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %1, %2 {tt.error = "IREE gets one of arith.fptosi, arith.fptoui, math.acosh, math.asinh, math.atan2, math.atanh, math.cbrt, math.cos, math.cosh, math.powf, math.sin, math.sinh, math.tan wrong on f16: emit the script with the payload at hand"} : !transform.param<i64>
    %3 = transform.structured.match ops{["arith.fptosi", "arith.fptoui", "math.acosh", "math.asinh", "math.atan2", "math.atanh", "math.cbrt", "math.cos", "math.cosh", "math.powf", "math.sin", "math.sinh", "math.tan"]} filter_operand_types = [bf16] in %arg0 : (!transform.any_op) -> !transform.any_op
    %4 = transform.num_associations %3 : (!transform.any_op) -> !transform.param<i64>
    %5 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %4, %5 {tt.error = "IREE gets one of arith.fptosi, arith.fptoui, math.acosh, math.asinh, math.atan2, math.atanh, math.cbrt, math.cos, math.cosh, math.powf, math.sin, math.sinh, math.tan wrong on bf16: emit the script with the payload at hand"} : !transform.param<i64>
    %6 = transform.structured.match ops{["arith.fptosi", "arith.fptoui", "arith.remf", "math.acos", "math.acosh", "math.asin", "math.asinh", "math.atan", "math.atan2", "math.atanh", "math.cbrt", "math.cos", "math.cosh", "math.erf", "math.erfc", "math.exp", "math.exp2", "math.expm1", "math.fpowi", "math.log", "math.log10", "math.log1p", "math.log2", "math.powf", "math.rsqrt", "math.sin", "math.sinh", "math.tan", "math.tanh"]} filter_operand_types = [f64] in %arg0 : (!transform.any_op) -> !transform.any_op
    %7 = transform.num_associations %6 : (!transform.any_op) -> !transform.param<i64>
    %8 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %7, %8 {tt.error = "IREE gets one of arith.fptosi, arith.fptoui, arith.remf, math.acos, math.acosh, math.asin, math.asinh, math.atan, math.atan2, math.atanh, math.cbrt, math.cos, math.cosh, math.erf, math.erfc, math.exp, math.exp2, math.expm1, math.fpowi, math.log, math.log10, math.log1p, math.log2, math.powf, math.rsqrt, math.sin, math.sinh, math.tan, math.tanh wrong on f64: emit the script with the payload at hand"} : !transform.param<i64>
    %9 = transform.structured.match ops{["math.fpowi"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    transform.foreach %9 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %10 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %14 = get_producer_of_operand %arg2[1] : (!transform.any_op) -> !transform.any_op
        yield %14 : !transform.any_op
      }
      %11 = transform.select "arith.constant" in %10 : (!transform.any_op) -> !transform.any_op
      %12 = transform.num_associations %11 : (!transform.any_op) -> !transform.param<i64>
      %13 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %12, %13 {tt.error = "IREE gets math.fpowi wrong unless its exponent is a constant: emit the script with the payload at hand"} : !transform.param<i64>
    }
    transform.yield 
  }
  util.func private @tt.distinct(%arg0: index) -> index {
    %0 = util.optimization_barrier %arg0 : index
    util.return %0 : index
  }

  // Each executable runs this later, to bufferize and to lower its vectors.
  transform.named_sequence @lower_dispatch(%arg0: !transform.any_op {transform.readonly}) {
    transform.apply_patterns to %arg0 {
      transform.apply_patterns.tensor.reassociative_reshape_folding
      transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
    } {transform.silence_tracking_failures} : !transform.any_op
    %0 = transform.structured.match attributes {tt.spacer} in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.generalize %0 : (!transform.any_op) -> !transform.any_op
    %2 = transform.structured.match ops{["vector.broadcast"]} filter_operand_types = [vector<f16>] in %arg0 : (!transform.any_op) -> !transform.any_op
    %3 = transform.structured.match ops{["vector.broadcast"]} filter_operand_types = [vector<bf16>] in %arg0 : (!transform.any_op) -> !transform.any_op
    %4 = transform.structured.match ops{["vector.broadcast"]} filter_operand_types = [vector<f32>] in %arg0 : (!transform.any_op) -> !transform.any_op
    %5 = transform.structured.match ops{["vector.broadcast"]} filter_operand_types = [vector<f64>] in %arg0 : (!transform.any_op) -> !transform.any_op
    %6 = transform.structured.match ops{["vector.broadcast"]} filter_operand_types = [vector<i8>] in %arg0 : (!transform.any_op) -> !transform.any_op
    %7 = transform.structured.match ops{["vector.broadcast"]} filter_operand_types = [vector<i16>] in %arg0 : (!transform.any_op) -> !transform.any_op
    %8 = transform.structured.match ops{["vector.broadcast"]} filter_operand_types = [vector<i32>] in %arg0 : (!transform.any_op) -> !transform.any_op
    %9 = transform.structured.match ops{["vector.broadcast"]} filter_operand_types = [vector<i64>] in %arg0 : (!transform.any_op) -> !transform.any_op
    %10 = transform.merge_handles deduplicate %2, %3, %4, %5, %6, %7, %8, %9 : !transform.any_op
    %11 = transform.get_parent_op %10 : (!transform.any_op) -> !transform.any_op
    %12 = transform.merge_handles deduplicate %11 : !transform.any_op
    transform.apply_patterns to %12 {
      transform.apply_patterns.vector.lower_broadcast
    } {transform.silence_tracking_failures} : !transform.any_op
    transform.apply_patterns to %arg0 {
      transform.apply_patterns.vector.elementwise_to_vector
    } {transform.silence_tracking_failures} : !transform.any_op
    %13 = transform.get_parent_op %arg0 <isolated_from_above, deduplicate> : (!transform.any_op) -> !transform.any_op
    %14 = transform.apply_registered_pass "canonicalize" to %13 : (!transform.any_op) -> !transform.any_op
    %15 = transform.apply_registered_pass "cse" to %14 : (!transform.any_op) -> !transform.any_op
    %16 = transform.apply_registered_pass "iree-codegen-llvmcpu-bufferization-pipeline" to %15 : (!transform.any_op) -> !transform.any_op
    %17 = transform.apply_registered_pass "iree-codegen-remove-single-iteration-loop" to %16 : (!transform.any_op) -> !transform.any_op
    %18 = transform.structured.match ops{["linalg.fill", "linalg.copy"]} in %17 : (!transform.any_op) -> !transform.any_op
    %19 = transform.structured.generalize %18 : (!transform.any_op) -> !transform.any_op
    %20 = transform.structured.match ops{["linalg.generic"]} in %17 : (!transform.any_op) -> !transform.any_op
    transform.foreach %20 : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %31 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %40 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %41 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %42 = num_associations %41 : (!transform.any_op) -> !transform.param<i64>
          %43 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %42, %43 : !transform.param<i64>
          %44 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %45 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %46 = transform.param.constant 1 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %45, %46 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %47 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %47 : !transform.param<i64>
          }
          yield %arg3 : !transform.any_op
        }
        yield %40 : !transform.any_op
      }
      %32 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %40 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %41 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %42 = num_associations %41 : (!transform.any_op) -> !transform.param<i64>
          %43 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %42, %43 : !transform.param<i64>
          %44 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %48 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %49 = transform.param.constant 2 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %48, %49 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %50 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %50 : !transform.param<i64>
          }
          %45 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %48 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %49 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %44, %49 : !transform.param<i64>
              %50 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %44, %50 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %48 : !transform.any_op
          }
          %46 = num_associations %45 : (!transform.any_op) -> !transform.param<i64>
          %47 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %46, %47 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %40 : !transform.any_op
      }
      %33 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %40 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %41 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %42 = num_associations %41 : (!transform.any_op) -> !transform.param<i64>
          %43 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %42, %43 : !transform.param<i64>
          %44 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %48 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %49 = transform.param.constant 2 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %48, %49 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %50 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %50 : !transform.param<i64>
          }
          %45 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %48 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %49 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %44, %49 : !transform.param<i64>
              %50 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %44, %50 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %48 : !transform.any_op
          }
          %46 = num_associations %45 : (!transform.any_op) -> !transform.param<i64>
          %47 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %46, %47 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %40 : !transform.any_op
      }
      %34 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %40 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %41 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %42 = num_associations %41 : (!transform.any_op) -> !transform.param<i64>
          %43 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %42, %43 : !transform.param<i64>
          %44 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %48 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %49 = transform.param.constant 3 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %48, %49 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %50 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %50 : !transform.param<i64>
          }
          %45 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %48 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %49 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %44, %49 : !transform.param<i64>
              %50 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %44, %50 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %48 : !transform.any_op
          }
          %46 = num_associations %45 : (!transform.any_op) -> !transform.param<i64>
          %47 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %46, %47 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %40 : !transform.any_op
      }
      %35 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %40 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %41 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %42 = num_associations %41 : (!transform.any_op) -> !transform.param<i64>
          %43 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %42, %43 : !transform.param<i64>
          %44 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %48 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %49 = transform.param.constant 3 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %48, %49 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %50 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %50 : !transform.param<i64>
          }
          %45 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %48 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %49 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %44, %49 : !transform.param<i64>
              %50 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %44, %50 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %48 : !transform.any_op
          }
          %46 = num_associations %45 : (!transform.any_op) -> !transform.param<i64>
          %47 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %46, %47 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %40 : !transform.any_op
      }
      %36 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %40 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %41 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %42 = num_associations %41 : (!transform.any_op) -> !transform.param<i64>
          %43 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %42, %43 : !transform.param<i64>
          %44 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %48 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %49 = transform.param.constant 4 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %48, %49 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %50 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %50 : !transform.param<i64>
          }
          %45 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %48 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %49 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %44, %49 : !transform.param<i64>
              %50 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %44, %50 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %48 : !transform.any_op
          }
          %46 = num_associations %45 : (!transform.any_op) -> !transform.param<i64>
          %47 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %46, %47 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %40 : !transform.any_op
      }
      %37 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %40 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %41 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %42 = num_associations %41 : (!transform.any_op) -> !transform.param<i64>
          %43 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %42, %43 : !transform.param<i64>
          %44 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %48 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %49 = transform.param.constant 4 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %48, %49 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %50 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %50 : !transform.param<i64>
          }
          %45 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %48 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %49 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %44, %49 : !transform.param<i64>
              %50 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %44, %50 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %48 : !transform.any_op
          }
          %46 = num_associations %45 : (!transform.any_op) -> !transform.param<i64>
          %47 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %46, %47 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %40 : !transform.any_op
      }
      %38 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %40 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %41 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %42 = num_associations %41 : (!transform.any_op) -> !transform.param<i64>
          %43 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %42, %43 : !transform.param<i64>
          %44 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %48 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %49 = transform.param.constant 5 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %48, %49 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %50 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %50 : !transform.param<i64>
          }
          %45 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %48 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %49 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %44, %49 : !transform.param<i64>
              %50 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %44, %50 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %48 : !transform.any_op
          }
          %46 = num_associations %45 : (!transform.any_op) -> !transform.param<i64>
          %47 = transform.param.constant 0 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %46, %47 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %40 : !transform.any_op
      }
      %39 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %40 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %41 = transform.structured.match in %arg3 : (!transform.any_op) -> !transform.any_op
          %42 = num_associations %41 : (!transform.any_op) -> !transform.param<i64>
          %43 = transform.param.constant 2 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %42, %43 : !transform.param<i64>
          %44 = transform.match.structured failures(propagate) %arg3 : (!transform.any_op) -> !transform.param<i64> {
          ^bb0(%arg4: !transform.any_op):
            %48 = transform.match.structured.rank %arg4 : (!transform.any_op) -> !transform.param<i64>
            %49 = transform.param.constant 5 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %48, %49 : !transform.param<i64>
            transform.match.structured.input %arg4[all] projected_permutation : !transform.any_op
            transform.match.structured.init %arg4[all] permutation : !transform.any_op
            %50 = transform.match.structured.dim %arg4[-1] : (!transform.any_op) -> !transform.param<i64>
            transform.match.structured.yield %50 : !transform.param<i64>
          }
          %45 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(suppress) {
          ^bb0(%arg4: !transform.any_op):
            %48 = sequence %arg4 : !transform.any_op -> !transform.any_op failures(propagate) {
            ^bb0(%arg5: !transform.any_op):
              %49 = transform.param.constant 4 : i64 -> !transform.param<i64>
              transform.match.param.cmpi le %44, %49 : !transform.param<i64>
              %50 = transform.param.constant 0 : i64 -> !transform.param<i64>
              transform.match.param.cmpi gt %44, %50 : !transform.param<i64>
              yield %arg5 : !transform.any_op
            }
            yield %48 : !transform.any_op
          }
          %46 = num_associations %45 : (!transform.any_op) -> !transform.param<i64>
          %47 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %46, %47 : !transform.param<i64>
          yield %arg3 : !transform.any_op
        }
        yield %40 : !transform.any_op
      }
      transform.foreach %31 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops = transform.structured.tile_using_for %arg2 tile_sizes [16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %40 = transform.sequence %loops : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %41 = transform.foreach %40 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %41 tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %42 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %43 = transform.foreach %42 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
      }
      transform.foreach %32 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:2 = transform.structured.tile_using_for %arg2 tile_sizes [1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
        %40 = transform.sequence %loops#1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %41 = transform.foreach %40 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %41 tile_sizes [0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %42 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %43 = transform.foreach %42 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
      }
      transform.foreach %33 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops = transform.structured.tile_using_for %arg2 tile_sizes [16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %40 = transform.sequence %loops : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %41 = transform.foreach %40 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %41 tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %42 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %43 = transform.foreach %42 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
      }
      transform.foreach %34 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:3 = transform.structured.tile_using_for %arg2 tile_sizes [1, 1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
        %40 = transform.sequence %loops#2 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %41 = transform.foreach %40 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %41 tile_sizes [0, 0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %42 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %43 = transform.foreach %42 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
      }
      transform.foreach %35 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:2 = transform.structured.tile_using_for %arg2 tile_sizes [1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
        %40 = transform.sequence %loops#1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %41 = transform.foreach %40 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %41 tile_sizes [0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %42 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %43 = transform.foreach %42 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
      }
      transform.foreach %36 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:4 = transform.structured.tile_using_for %arg2 tile_sizes [1, 1, 1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
        %40 = transform.sequence %loops#3 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %41 = transform.foreach %40 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %41 tile_sizes [0, 0, 0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %42 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %43 = transform.foreach %42 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
      }
      transform.foreach %37 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:3 = transform.structured.tile_using_for %arg2 tile_sizes [1, 1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
        %40 = transform.sequence %loops#2 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %41 = transform.foreach %40 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %41 tile_sizes [0, 0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %42 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %43 = transform.foreach %42 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
      }
      transform.foreach %38 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:5 = transform.structured.tile_using_for %arg2 tile_sizes [1, 1, 1, 1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
        %40 = transform.sequence %loops#4 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %41 = transform.foreach %40 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %41 tile_sizes [0, 0, 0, 0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %42 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %43 = transform.foreach %42 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
      }
      transform.foreach %39 : !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %tiled_linalg_op, %loops:4 = transform.structured.tile_using_for %arg2 tile_sizes [1, 1, 1, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
        %40 = transform.sequence %loops#3 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %41 = transform.foreach %40 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
        %tiled_linalg_op_0, %loops_1 = transform.structured.tile_using_for %41 tile_sizes [0, 0, 0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        %42 = transform.sequence %loops_1 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %44 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            %45 = cast %arg4 : !transform.any_op to !transform.op<"scf.for">
            %peeled_loop, %remainder_loop = transform.loop.peel %45 : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
            yield %remainder_loop : !transform.any_op
          }
          yield %44 : !transform.any_op
        }
        %43 = transform.foreach %42 : !transform.any_op -> !transform.any_op {
        ^bb0(%arg3: !transform.any_op):
          %44 = transform.structured.match ops{["linalg.generic"]} in %arg3 : (!transform.any_op) -> !transform.any_op
          transform.yield %44 : !transform.any_op
        }
      }
    }
    %21 = transform.apply_registered_pass "canonicalize" to %17 : (!transform.any_op) -> !transform.any_op
    %22 = transform.apply_registered_pass "iree-codegen-generic-vectorization" with options = {"max-vector-size" = 65 : i64, "use-configured-vector-sizes" = false} to %21 : (!transform.any_op) -> !transform.any_op
    %23 = transform.structured.match attributes {tt.narrow} in %22 : (!transform.any_op) -> !transform.any_op
    %24 = transform.get_parent_op %23 <isolated_from_above, deduplicate> : (!transform.any_op) -> !transform.any_op
    %25 = transform.sequence %22 : !transform.any_op -> !transform.any_op failures(suppress) {
    ^bb0(%arg1: !transform.any_op):
      %31 = sequence %arg1 : !transform.any_op -> !transform.any_op failures(propagate) {
      ^bb0(%arg2: !transform.any_op):
        transform.match.operation_empty %24 : !transform.any_op
        yield %arg2 : !transform.any_op
      }
      yield %31 : !transform.any_op
    }
    transform.apply_patterns to %24 {
      transform.apply_patterns.vector.cast_away_vector_leading_one_dim
    } {transform.silence_tracking_failures} : !transform.any_op
    transform.apply_patterns to %24 {
      transform.apply_patterns.vector.flatten_vector_transfer_ops
    } {transform.silence_tracking_failures} : !transform.any_op
    %26 = transform.apply_registered_pass "iree-llvmgpu-vector-flattening" to %24 : (!transform.any_op) -> !transform.any_op
    %27 = transform.merge_handles deduplicate %26, %25 : !transform.any_op
    %28 = transform.apply_registered_pass "iree-codegen-llvmcpu-vector-lowering-pipeline" to %27 : (!transform.any_op) -> !transform.any_op
    %29 = transform.structured.match ops{["affine.max"]} attributes {map = affine_map<(d0) -> (0, d0)>} in %28 : (!transform.any_op) -> !transform.any_op
    %30 = transform.param.constant affine_map<(d0) -> (d0)> -> !transform.any_param
    transform.annotate %29 "map" = %30 : !transform.any_op, !transform.any_param
    transform.yield 
  }

  // Keeps IREE from fusions that compute only a part of a result, or that it cannot compile.
  transform.named_sequence @isolate_partial_reads(%arg0: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["util.func"]} in %arg0 : (!transform.any_op) -> !transform.any_op
    %1 = transform.foreach %0 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %13 = transform.structured.match ops{["linalg.generic"]} in %arg1 : (!transform.any_op) -> !transform.any_op
      %14 = transform.foreach %13 : !transform.any_op -> !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %15 = transform.sequence %arg2 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %16 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            transform.match.structured failures(propagate) %arg4 : !transform.any_op {
            ^bb0(%arg5: !transform.any_op):
              transform.match.structured.dim %arg5[all] parallel : !transform.any_op
            }
            %17 = transform.match.structured failures(suppress) %arg4 : (!transform.any_op) -> !transform.param<i64> {
            ^bb0(%arg5: !transform.any_op):
              transform.match.structured.input %arg5[all] projected_permutation : !transform.any_op
              %31 = transform.match.structured.rank %arg5 : (!transform.any_op) -> !transform.param<i64>
              transform.match.structured.yield %31 : !transform.param<i64>
            }
            %18 = num_associations %17 : (!transform.param<i64>) -> !transform.param<i64>
            %19 = transform.param.constant 0 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %18, %19 : !transform.param<i64>
            %20 = get_operand %arg4[all] : (!transform.any_op) -> !transform.any_value
            %21 = foreach %20 : !transform.any_value -> !transform.any_op {
            ^bb0(%arg5: !transform.any_value):
              %31 = transform.sequence %arg4 : !transform.any_op -> !transform.any_op failures(suppress) {
              ^bb0(%arg6: !transform.any_op):
                %32 = get_defining_op %arg5 : (!transform.any_value) -> !transform.any_op
                yield %32 : !transform.any_op
              }
              transform.yield %31 : !transform.any_op
            }
            %22 = merge_handles deduplicate %21 : !transform.any_op
            %23 = select "hal.tensor.import" in %22 : (!transform.any_op) -> !transform.any_op
            %24 = select "util.global.load" in %22 : (!transform.any_op) -> !transform.any_op
            %25 = select "arith.constant" in %22 : (!transform.any_op) -> !transform.any_op
            %26 = select "tensor.empty" in %22 : (!transform.any_op) -> !transform.any_op
            %27 = select "linalg.fill" in %22 : (!transform.any_op) -> !transform.any_op
            %28 = merge_handles deduplicate %23, %24, %25, %26, %27 : !transform.any_op
            %29 = num_associations %22 : (!transform.any_op) -> !transform.param<i64>
            %30 = num_associations %28 : (!transform.any_op) -> !transform.param<i64>
            transform.match.param.cmpi gt %29, %30 : !transform.param<i64>
            yield %arg4 : !transform.any_op
          }
          yield %16 : !transform.any_op
        }
        transform.yield %15 : !transform.any_op
      }
      transform.yield %14 : !transform.any_op
    }
    %function, %call = transform.loop.outline %1 func_name = "tt.part" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %2 = transform.param.constant "private" -> !transform.any_param
    transform.annotate %function "sym_visibility" = %2 : !transform.any_op, !transform.any_param
    %3 = transform.foreach %0 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %13 = transform.structured.match attributes {tt.start} in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %13 : !transform.any_op
    }
    %4 = transform.foreach %0 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %13 = transform.structured.match ops{["tensor.pad"]} in %arg1 : (!transform.any_op) -> !transform.any_op
      transform.yield %13 : !transform.any_op
    }
    %5 = transform.foreach %4 : !transform.any_op -> !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      %13 = transform.sequence %arg1 : !transform.any_op -> !transform.any_op failures(suppress) {
      ^bb0(%arg2: !transform.any_op):
        %14 = sequence %arg2 : !transform.any_op -> !transform.any_op failures(propagate) {
        ^bb0(%arg3: !transform.any_op):
          %15 = get_producer_of_operand %arg3[0] : (!transform.any_op) -> !transform.any_op
          %16 = select "tensor.pad" in %15 : (!transform.any_op) -> !transform.any_op
          %17 = get_producer_of_operand %16[0] : (!transform.any_op) -> !transform.any_op
          %18 = num_associations %17 : (!transform.any_op) -> !transform.param<i64>
          %19 = transform.param.constant 1 : i64 -> !transform.param<i64>
          transform.match.param.cmpi eq %18, %19 : !transform.param<i64>
          transform.match.structured failures(propagate) %17 : !transform.any_op {
          ^bb0(%arg4: !transform.any_op):
          }
          yield %17 : !transform.any_op
        }
        yield %14 : !transform.any_op
      }
      transform.yield %13 : !transform.any_op
    }
    %6 = transform.merge_handles deduplicate %5 : !transform.any_op
    %7 = transform.merge_handles deduplicate %6, %3 : !transform.any_op
    %function_0, %call_1 = transform.loop.outline %7 func_name = "tt.padded" : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %8 = transform.param.constant "private" -> !transform.any_param
    transform.annotate %function_0 "sym_visibility" = %8 : !transform.any_op, !transform.any_param
    %9 = transform.merge_handles deduplicate %function, %function_0 : !transform.any_op
    %10 = transform.get_parent_op %9 <deduplicate> : (!transform.any_op) -> !transform.any_op
    %11 = transform.apply_registered_pass "iree-dispatch-creation-form-dispatch-regions" to %function_0 : (!transform.any_op) -> !transform.any_op
    transform.foreach %function : !transform.any_op {
    ^bb0(%arg1: !transform.any_op):
      transform.apply_patterns to %arg1 {
        transform.apply_patterns.linalg.fold_unit_extent_dims_via_reshapes
      } {transform.silence_tracking_failures} : !transform.any_op
      %13 = transform.structured.match ops{["linalg.generic"]} in %arg1 : (!transform.any_op) -> !transform.any_op
      %14 = transform.foreach %13 : !transform.any_op -> !transform.any_op {
      ^bb0(%arg2: !transform.any_op):
        %17 = transform.sequence %arg2 : !transform.any_op -> !transform.any_op failures(suppress) {
        ^bb0(%arg3: !transform.any_op):
          %18 = sequence %arg3 : !transform.any_op -> !transform.any_op failures(propagate) {
          ^bb0(%arg4: !transform.any_op):
            transform.match.structured failures(propagate) %arg4 : !transform.any_op {
            ^bb0(%arg5: !transform.any_op):
              transform.match.structured.dim %arg5[all] parallel : !transform.any_op
            }
            %19 = transform.match.structured failures(suppress) %arg4 : (!transform.any_op) -> !transform.param<i64> {
            ^bb0(%arg5: !transform.any_op):
              transform.match.structured.input %arg5[all] projected_permutation : !transform.any_op
              %22 = transform.match.structured.rank %arg5 : (!transform.any_op) -> !transform.param<i64>
              transform.match.structured.yield %22 : !transform.param<i64>
            }
            %20 = num_associations %19 : (!transform.param<i64>) -> !transform.param<i64>
            %21 = transform.param.constant 0 : i64 -> !transform.param<i64>
            transform.match.param.cmpi eq %20, %21 : !transform.param<i64>
            yield %arg4 : !transform.any_op
          }
          yield %18 : !transform.any_op
        }
        transform.yield %17 : !transform.any_op
      }
      %15 = transform.get_parent_op %14 <isolated_from_above, deduplicate> : (!transform.any_op) -> !transform.any_op
      %16 = transform.apply_registered_pass "iree-dispatch-creation-form-dispatch-regions" to %15 : (!transform.any_op) -> !transform.any_op
    }
    %12 = transform.apply_registered_pass "inline" with options = {"default-pipeline" = ""} to %10 : (!transform.any_op) -> !transform.any_op
    transform.yield 
  }
}
