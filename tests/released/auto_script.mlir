#map = affine_map<(d0, d1, d2) -> (d0, d2)>
#map1 = affine_map<(d0, d1, d2) -> (d2, d1)>
#map2 = affine_map<(d0, d1, d2) -> (d0, d1)>
#translation = #iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline>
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
  stream.executable private @tt_64x64_b6b9ab5b65fd {
    stream.executable.export public @tt_64x64_b6b9ab5b65fd workgroups(%arg0: index) -> (index, index, index) {
      %c1 = arith.constant 1 : index
      stream.return %arg0, %c1, %c1 : index, index, index
    }
    builtin.module {
      func.func @tt_64x64_b6b9ab5b65fd(%arg0: !stream.binding, %arg1: !stream.binding, %arg2: !stream.binding) attributes {translation_info = #translation} {
        %c0 = arith.constant 0 : index
        %c6144 = arith.constant 6144 : index
        %0 = stream.binding.subspan %arg0[%c0] : !stream.binding -> memref<6144xf32>
        %1 = stream.binding.subspan %arg1[%c0] : !stream.binding -> memref<6144xf32>
        %c4096 = arith.constant 4096 : index
        %2 = stream.binding.subspan %arg2[%c0] : !stream.binding -> memref<4096xf32>
        %alloc = memref.alloc() : memref<3088xf32, #iree_codegen.workgroup_local>
        %c0_0 = arith.constant 0 : index
        %intptr = memref.extract_aligned_pointer_as_index %alloc : memref<3088xf32, #iree_codegen.workgroup_local> -> index
        %3 = arith.subi %c0_0, %intptr : index
        %c63 = arith.constant 63 : index
        %4 = arith.andi %3, %c63 : index
        %c16 = arith.constant 16 : index
        %5 = arith.divui %4, %c16 : index
        %c0_1 = arith.constant 0 : index
        %workgroup_id_0 = stream.dispatch.workgroup.id[0] : index
        %6 = arith.subi %workgroup_id_0, %c0 : index
        %c96 = arith.constant 96 : index
        %c1 = arith.constant 1 : index
        scf.for %arg3 = %c0 to %c96 step %c1 {
          %c32 = arith.constant 32 : index
          %7 = arith.muli %6, %c32 : index
          %c64 = arith.constant 64 : index
          %8 = arith.muli %arg3, %c64 : index
          %9 = arith.addi %7, %8 : index
          %10 = vector.load %0[%9] : memref<6144xf32>, vector<16xf32>
          %c4 = arith.constant 4 : index
          %11 = arith.muli %5, %c4 : index
          %12 = arith.muli %arg3, %c32 : index
          %13 = arith.addi %11, %12 : index
          vector.store %10, %alloc[%13] : memref<3088xf32, #iree_codegen.workgroup_local>, vector<16xf32>
          %c16_3 = arith.constant 16 : index
          %14 = arith.addi %9, %c16_3 : index
          %15 = vector.load %0[%14] : memref<6144xf32>, vector<16xf32>
          %16 = arith.addi %13, %c16_3 : index
          vector.store %15, %alloc[%16] : memref<3088xf32, #iree_codegen.workgroup_local>, vector<16xf32>
        }
        %c8 = arith.constant 8 : index
        %c1_2 = arith.constant 1 : index
        scf.for %arg3 = %c0 to %c8 step %c1_2 {
          %cst = arith.constant dense<0.000000e+00> : vector<16xf32>
          %c24 = arith.constant 24 : index
          %7:16 = scf.for %arg4 = %c0 to %c24 step %c1_2 iter_args(%arg5 = %cst, %arg6 = %cst, %arg7 = %cst, %arg8 = %cst, %arg9 = %cst, %arg10 = %cst, %arg11 = %cst, %arg12 = %cst, %arg13 = %cst, %arg14 = %cst, %arg15 = %cst, %arg16 = %cst, %arg17 = %cst, %arg18 = %cst, %arg19 = %cst, %arg20 = %cst) -> (vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>) {
            %c768 = arith.constant 768 : index
            %26 = arith.muli %arg3, %c768 : index
            %c4 = arith.constant 4 : index
            %27 = arith.muli %arg4, %c4 : index
            %28 = arith.addi %26, %27 : index
            %29 = memref.load %1[%28] : memref<6144xf32>
            %30 = arith.muli %5, %c4 : index
            %c128_4 = arith.constant 128 : index
            %31 = arith.muli %arg4, %c128_4 : index
            %32 = arith.addi %30, %31 : index
            %33 = vector.load %alloc[%32] : memref<3088xf32, #iree_codegen.workgroup_local>, vector<16xf32>
            %34 = vector.broadcast %29 : f32 to vector<16xf32>
            %35 = arith.mulf %34, %33 : vector<16xf32>
            %36 = arith.addf %35, %arg5 : vector<16xf32>
            %c16_5 = arith.constant 16 : index
            %37 = arith.addi %32, %c16_5 : index
            %38 = vector.load %alloc[%37] : memref<3088xf32, #iree_codegen.workgroup_local>, vector<16xf32>
            %39 = arith.mulf %34, %38 : vector<16xf32>
            %40 = arith.addf %39, %arg6 : vector<16xf32>
            %c96_6 = arith.constant 96 : index
            %41 = arith.addi %28, %c96_6 : index
            %42 = memref.load %1[%41] : memref<6144xf32>
            %43 = vector.broadcast %42 : f32 to vector<16xf32>
            %44 = arith.mulf %43, %33 : vector<16xf32>
            %45 = arith.addf %44, %arg7 : vector<16xf32>
            %46 = arith.mulf %43, %38 : vector<16xf32>
            %47 = arith.addf %46, %arg8 : vector<16xf32>
            %c192_7 = arith.constant 192 : index
            %48 = arith.addi %28, %c192_7 : index
            %49 = memref.load %1[%48] : memref<6144xf32>
            %50 = vector.broadcast %49 : f32 to vector<16xf32>
            %51 = arith.mulf %50, %33 : vector<16xf32>
            %52 = arith.addf %51, %arg9 : vector<16xf32>
            %53 = arith.mulf %50, %38 : vector<16xf32>
            %54 = arith.addf %53, %arg10 : vector<16xf32>
            %c288 = arith.constant 288 : index
            %55 = arith.addi %28, %c288 : index
            %56 = memref.load %1[%55] : memref<6144xf32>
            %57 = vector.broadcast %56 : f32 to vector<16xf32>
            %58 = arith.mulf %57, %33 : vector<16xf32>
            %59 = arith.addf %58, %arg11 : vector<16xf32>
            %60 = arith.mulf %57, %38 : vector<16xf32>
            %61 = arith.addf %60, %arg12 : vector<16xf32>
            %c384_8 = arith.constant 384 : index
            %62 = arith.addi %28, %c384_8 : index
            %63 = memref.load %1[%62] : memref<6144xf32>
            %64 = vector.broadcast %63 : f32 to vector<16xf32>
            %65 = arith.mulf %64, %33 : vector<16xf32>
            %66 = arith.addf %65, %arg13 : vector<16xf32>
            %67 = arith.mulf %64, %38 : vector<16xf32>
            %68 = arith.addf %67, %arg14 : vector<16xf32>
            %c480 = arith.constant 480 : index
            %69 = arith.addi %28, %c480 : index
            %70 = memref.load %1[%69] : memref<6144xf32>
            %71 = vector.broadcast %70 : f32 to vector<16xf32>
            %72 = arith.mulf %71, %33 : vector<16xf32>
            %73 = arith.addf %72, %arg15 : vector<16xf32>
            %74 = arith.mulf %71, %38 : vector<16xf32>
            %75 = arith.addf %74, %arg16 : vector<16xf32>
            %c576 = arith.constant 576 : index
            %76 = arith.addi %28, %c576 : index
            %77 = memref.load %1[%76] : memref<6144xf32>
            %78 = vector.broadcast %77 : f32 to vector<16xf32>
            %79 = arith.mulf %78, %33 : vector<16xf32>
            %80 = arith.addf %79, %arg17 : vector<16xf32>
            %81 = arith.mulf %78, %38 : vector<16xf32>
            %82 = arith.addf %81, %arg18 : vector<16xf32>
            %c672 = arith.constant 672 : index
            %83 = arith.addi %28, %c672 : index
            %84 = memref.load %1[%83] : memref<6144xf32>
            %85 = vector.broadcast %84 : f32 to vector<16xf32>
            %86 = arith.mulf %85, %33 : vector<16xf32>
            %87 = arith.addf %86, %arg19 : vector<16xf32>
            %88 = arith.mulf %85, %38 : vector<16xf32>
            %89 = arith.addf %88, %arg20 : vector<16xf32>
            %90 = arith.addi %28, %c1_2 : index
            %91 = memref.load %1[%90] : memref<6144xf32>
            %c32_9 = arith.constant 32 : index
            %92 = arith.addi %32, %c32_9 : index
            %93 = vector.load %alloc[%92] : memref<3088xf32, #iree_codegen.workgroup_local>, vector<16xf32>
            %94 = vector.broadcast %91 : f32 to vector<16xf32>
            %95 = arith.mulf %94, %93 : vector<16xf32>
            %96 = arith.addf %95, %36 : vector<16xf32>
            %c48 = arith.constant 48 : index
            %97 = arith.addi %32, %c48 : index
            %98 = vector.load %alloc[%97] : memref<3088xf32, #iree_codegen.workgroup_local>, vector<16xf32>
            %99 = arith.mulf %94, %98 : vector<16xf32>
            %100 = arith.addf %99, %40 : vector<16xf32>
            %c97 = arith.constant 97 : index
            %101 = arith.addi %28, %c97 : index
            %102 = memref.load %1[%101] : memref<6144xf32>
            %103 = vector.broadcast %102 : f32 to vector<16xf32>
            %104 = arith.mulf %103, %93 : vector<16xf32>
            %105 = arith.addf %104, %45 : vector<16xf32>
            %106 = arith.mulf %103, %98 : vector<16xf32>
            %107 = arith.addf %106, %47 : vector<16xf32>
            %c193 = arith.constant 193 : index
            %108 = arith.addi %28, %c193 : index
            %109 = memref.load %1[%108] : memref<6144xf32>
            %110 = vector.broadcast %109 : f32 to vector<16xf32>
            %111 = arith.mulf %110, %93 : vector<16xf32>
            %112 = arith.addf %111, %52 : vector<16xf32>
            %113 = arith.mulf %110, %98 : vector<16xf32>
            %114 = arith.addf %113, %54 : vector<16xf32>
            %c289 = arith.constant 289 : index
            %115 = arith.addi %28, %c289 : index
            %116 = memref.load %1[%115] : memref<6144xf32>
            %117 = vector.broadcast %116 : f32 to vector<16xf32>
            %118 = arith.mulf %117, %93 : vector<16xf32>
            %119 = arith.addf %118, %59 : vector<16xf32>
            %120 = arith.mulf %117, %98 : vector<16xf32>
            %121 = arith.addf %120, %61 : vector<16xf32>
            %c385 = arith.constant 385 : index
            %122 = arith.addi %28, %c385 : index
            %123 = memref.load %1[%122] : memref<6144xf32>
            %124 = vector.broadcast %123 : f32 to vector<16xf32>
            %125 = arith.mulf %124, %93 : vector<16xf32>
            %126 = arith.addf %125, %66 : vector<16xf32>
            %127 = arith.mulf %124, %98 : vector<16xf32>
            %128 = arith.addf %127, %68 : vector<16xf32>
            %c481 = arith.constant 481 : index
            %129 = arith.addi %28, %c481 : index
            %130 = memref.load %1[%129] : memref<6144xf32>
            %131 = vector.broadcast %130 : f32 to vector<16xf32>
            %132 = arith.mulf %131, %93 : vector<16xf32>
            %133 = arith.addf %132, %73 : vector<16xf32>
            %134 = arith.mulf %131, %98 : vector<16xf32>
            %135 = arith.addf %134, %75 : vector<16xf32>
            %c577 = arith.constant 577 : index
            %136 = arith.addi %28, %c577 : index
            %137 = memref.load %1[%136] : memref<6144xf32>
            %138 = vector.broadcast %137 : f32 to vector<16xf32>
            %139 = arith.mulf %138, %93 : vector<16xf32>
            %140 = arith.addf %139, %80 : vector<16xf32>
            %141 = arith.mulf %138, %98 : vector<16xf32>
            %142 = arith.addf %141, %82 : vector<16xf32>
            %c673 = arith.constant 673 : index
            %143 = arith.addi %28, %c673 : index
            %144 = memref.load %1[%143] : memref<6144xf32>
            %145 = vector.broadcast %144 : f32 to vector<16xf32>
            %146 = arith.mulf %145, %93 : vector<16xf32>
            %147 = arith.addf %146, %87 : vector<16xf32>
            %148 = arith.mulf %145, %98 : vector<16xf32>
            %149 = arith.addf %148, %89 : vector<16xf32>
            %c2 = arith.constant 2 : index
            %150 = arith.addi %28, %c2 : index
            %151 = memref.load %1[%150] : memref<6144xf32>
            %c64_10 = arith.constant 64 : index
            %152 = arith.addi %32, %c64_10 : index
            %153 = vector.load %alloc[%152] : memref<3088xf32, #iree_codegen.workgroup_local>, vector<16xf32>
            %154 = vector.broadcast %151 : f32 to vector<16xf32>
            %155 = arith.mulf %154, %153 : vector<16xf32>
            %156 = arith.addf %155, %96 : vector<16xf32>
            %c80_11 = arith.constant 80 : index
            %157 = arith.addi %32, %c80_11 : index
            %158 = vector.load %alloc[%157] : memref<3088xf32, #iree_codegen.workgroup_local>, vector<16xf32>
            %159 = arith.mulf %154, %158 : vector<16xf32>
            %160 = arith.addf %159, %100 : vector<16xf32>
            %c98 = arith.constant 98 : index
            %161 = arith.addi %28, %c98 : index
            %162 = memref.load %1[%161] : memref<6144xf32>
            %163 = vector.broadcast %162 : f32 to vector<16xf32>
            %164 = arith.mulf %163, %153 : vector<16xf32>
            %165 = arith.addf %164, %105 : vector<16xf32>
            %166 = arith.mulf %163, %158 : vector<16xf32>
            %167 = arith.addf %166, %107 : vector<16xf32>
            %c194 = arith.constant 194 : index
            %168 = arith.addi %28, %c194 : index
            %169 = memref.load %1[%168] : memref<6144xf32>
            %170 = vector.broadcast %169 : f32 to vector<16xf32>
            %171 = arith.mulf %170, %153 : vector<16xf32>
            %172 = arith.addf %171, %112 : vector<16xf32>
            %173 = arith.mulf %170, %158 : vector<16xf32>
            %174 = arith.addf %173, %114 : vector<16xf32>
            %c290 = arith.constant 290 : index
            %175 = arith.addi %28, %c290 : index
            %176 = memref.load %1[%175] : memref<6144xf32>
            %177 = vector.broadcast %176 : f32 to vector<16xf32>
            %178 = arith.mulf %177, %153 : vector<16xf32>
            %179 = arith.addf %178, %119 : vector<16xf32>
            %180 = arith.mulf %177, %158 : vector<16xf32>
            %181 = arith.addf %180, %121 : vector<16xf32>
            %c386 = arith.constant 386 : index
            %182 = arith.addi %28, %c386 : index
            %183 = memref.load %1[%182] : memref<6144xf32>
            %184 = vector.broadcast %183 : f32 to vector<16xf32>
            %185 = arith.mulf %184, %153 : vector<16xf32>
            %186 = arith.addf %185, %126 : vector<16xf32>
            %187 = arith.mulf %184, %158 : vector<16xf32>
            %188 = arith.addf %187, %128 : vector<16xf32>
            %c482 = arith.constant 482 : index
            %189 = arith.addi %28, %c482 : index
            %190 = memref.load %1[%189] : memref<6144xf32>
            %191 = vector.broadcast %190 : f32 to vector<16xf32>
            %192 = arith.mulf %191, %153 : vector<16xf32>
            %193 = arith.addf %192, %133 : vector<16xf32>
            %194 = arith.mulf %191, %158 : vector<16xf32>
            %195 = arith.addf %194, %135 : vector<16xf32>
            %c578 = arith.constant 578 : index
            %196 = arith.addi %28, %c578 : index
            %197 = memref.load %1[%196] : memref<6144xf32>
            %198 = vector.broadcast %197 : f32 to vector<16xf32>
            %199 = arith.mulf %198, %153 : vector<16xf32>
            %200 = arith.addf %199, %140 : vector<16xf32>
            %201 = arith.mulf %198, %158 : vector<16xf32>
            %202 = arith.addf %201, %142 : vector<16xf32>
            %c674 = arith.constant 674 : index
            %203 = arith.addi %28, %c674 : index
            %204 = memref.load %1[%203] : memref<6144xf32>
            %205 = vector.broadcast %204 : f32 to vector<16xf32>
            %206 = arith.mulf %205, %153 : vector<16xf32>
            %207 = arith.addf %206, %147 : vector<16xf32>
            %208 = arith.mulf %205, %158 : vector<16xf32>
            %209 = arith.addf %208, %149 : vector<16xf32>
            %c3 = arith.constant 3 : index
            %210 = arith.addi %28, %c3 : index
            %211 = memref.load %1[%210] : memref<6144xf32>
            %212 = arith.addi %32, %c96_6 : index
            %213 = vector.load %alloc[%212] : memref<3088xf32, #iree_codegen.workgroup_local>, vector<16xf32>
            %214 = vector.broadcast %211 : f32 to vector<16xf32>
            %215 = arith.mulf %214, %213 : vector<16xf32>
            %216 = arith.addf %215, %156 : vector<16xf32>
            %c112 = arith.constant 112 : index
            %217 = arith.addi %32, %c112 : index
            %218 = vector.load %alloc[%217] : memref<3088xf32, #iree_codegen.workgroup_local>, vector<16xf32>
            %219 = arith.mulf %214, %218 : vector<16xf32>
            %220 = arith.addf %219, %160 : vector<16xf32>
            %c99 = arith.constant 99 : index
            %221 = arith.addi %28, %c99 : index
            %222 = memref.load %1[%221] : memref<6144xf32>
            %223 = vector.broadcast %222 : f32 to vector<16xf32>
            %224 = arith.mulf %223, %213 : vector<16xf32>
            %225 = arith.addf %224, %165 : vector<16xf32>
            %226 = arith.mulf %223, %218 : vector<16xf32>
            %227 = arith.addf %226, %167 : vector<16xf32>
            %c195 = arith.constant 195 : index
            %228 = arith.addi %28, %c195 : index
            %229 = memref.load %1[%228] : memref<6144xf32>
            %230 = vector.broadcast %229 : f32 to vector<16xf32>
            %231 = arith.mulf %230, %213 : vector<16xf32>
            %232 = arith.addf %231, %172 : vector<16xf32>
            %233 = arith.mulf %230, %218 : vector<16xf32>
            %234 = arith.addf %233, %174 : vector<16xf32>
            %c291 = arith.constant 291 : index
            %235 = arith.addi %28, %c291 : index
            %236 = memref.load %1[%235] : memref<6144xf32>
            %237 = vector.broadcast %236 : f32 to vector<16xf32>
            %238 = arith.mulf %237, %213 : vector<16xf32>
            %239 = arith.addf %238, %179 : vector<16xf32>
            %240 = arith.mulf %237, %218 : vector<16xf32>
            %241 = arith.addf %240, %181 : vector<16xf32>
            %c387 = arith.constant 387 : index
            %242 = arith.addi %28, %c387 : index
            %243 = memref.load %1[%242] : memref<6144xf32>
            %244 = vector.broadcast %243 : f32 to vector<16xf32>
            %245 = arith.mulf %244, %213 : vector<16xf32>
            %246 = arith.addf %245, %186 : vector<16xf32>
            %247 = arith.mulf %244, %218 : vector<16xf32>
            %248 = arith.addf %247, %188 : vector<16xf32>
            %c483 = arith.constant 483 : index
            %249 = arith.addi %28, %c483 : index
            %250 = memref.load %1[%249] : memref<6144xf32>
            %251 = vector.broadcast %250 : f32 to vector<16xf32>
            %252 = arith.mulf %251, %213 : vector<16xf32>
            %253 = arith.addf %252, %193 : vector<16xf32>
            %254 = arith.mulf %251, %218 : vector<16xf32>
            %255 = arith.addf %254, %195 : vector<16xf32>
            %c579 = arith.constant 579 : index
            %256 = arith.addi %28, %c579 : index
            %257 = memref.load %1[%256] : memref<6144xf32>
            %258 = vector.broadcast %257 : f32 to vector<16xf32>
            %259 = arith.mulf %258, %213 : vector<16xf32>
            %260 = arith.addf %259, %200 : vector<16xf32>
            %261 = arith.mulf %258, %218 : vector<16xf32>
            %262 = arith.addf %261, %202 : vector<16xf32>
            %c675 = arith.constant 675 : index
            %263 = arith.addi %28, %c675 : index
            %264 = memref.load %1[%263] : memref<6144xf32>
            %265 = vector.broadcast %264 : f32 to vector<16xf32>
            %266 = arith.mulf %265, %213 : vector<16xf32>
            %267 = arith.addf %266, %207 : vector<16xf32>
            %268 = arith.mulf %265, %218 : vector<16xf32>
            %269 = arith.addf %268, %209 : vector<16xf32>
            scf.yield %216, %220, %225, %227, %232, %234, %239, %241, %246, %248, %253, %255, %260, %262, %267, %269 : vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>
          }
          %c512 = arith.constant 512 : index
          %8 = arith.muli %arg3, %c512 : index
          %c32 = arith.constant 32 : index
          %9 = arith.muli %6, %c32 : index
          %10 = arith.addi %8, %9 : index
          vector.store %7#0, %2[%10] : memref<4096xf32>, vector<16xf32>
          %c16_3 = arith.constant 16 : index
          %11 = arith.addi %10, %c16_3 : index
          vector.store %7#1, %2[%11] : memref<4096xf32>, vector<16xf32>
          %c64 = arith.constant 64 : index
          %12 = arith.addi %10, %c64 : index
          vector.store %7#2, %2[%12] : memref<4096xf32>, vector<16xf32>
          %c80 = arith.constant 80 : index
          %13 = arith.addi %10, %c80 : index
          vector.store %7#3, %2[%13] : memref<4096xf32>, vector<16xf32>
          %c128 = arith.constant 128 : index
          %14 = arith.addi %10, %c128 : index
          vector.store %7#4, %2[%14] : memref<4096xf32>, vector<16xf32>
          %c144 = arith.constant 144 : index
          %15 = arith.addi %10, %c144 : index
          vector.store %7#5, %2[%15] : memref<4096xf32>, vector<16xf32>
          %c192 = arith.constant 192 : index
          %16 = arith.addi %10, %c192 : index
          vector.store %7#6, %2[%16] : memref<4096xf32>, vector<16xf32>
          %c208 = arith.constant 208 : index
          %17 = arith.addi %10, %c208 : index
          vector.store %7#7, %2[%17] : memref<4096xf32>, vector<16xf32>
          %c256 = arith.constant 256 : index
          %18 = arith.addi %10, %c256 : index
          vector.store %7#8, %2[%18] : memref<4096xf32>, vector<16xf32>
          %c272 = arith.constant 272 : index
          %19 = arith.addi %10, %c272 : index
          vector.store %7#9, %2[%19] : memref<4096xf32>, vector<16xf32>
          %c320 = arith.constant 320 : index
          %20 = arith.addi %10, %c320 : index
          vector.store %7#10, %2[%20] : memref<4096xf32>, vector<16xf32>
          %c336 = arith.constant 336 : index
          %21 = arith.addi %10, %c336 : index
          vector.store %7#11, %2[%21] : memref<4096xf32>, vector<16xf32>
          %c384 = arith.constant 384 : index
          %22 = arith.addi %10, %c384 : index
          vector.store %7#12, %2[%22] : memref<4096xf32>, vector<16xf32>
          %c400 = arith.constant 400 : index
          %23 = arith.addi %10, %c400 : index
          vector.store %7#13, %2[%23] : memref<4096xf32>, vector<16xf32>
          %c448 = arith.constant 448 : index
          %24 = arith.addi %10, %c448 : index
          vector.store %7#14, %2[%24] : memref<4096xf32>, vector<16xf32>
          %c464 = arith.constant 464 : index
          %25 = arith.addi %10, %c464 : index
          vector.store %7#15, %2[%25] : memref<4096xf32>, vector<16xf32>
        }
        return
      }
    }
  }
  util.func private @group_1(%arg0: tensor<64x96xf32>, %arg1: tensor<96x64xf32>) -> tensor<64x64xf32> {
    %c2 = arith.constant 2 : index
    %0 = flow.dispatch @tt_64x64_b6b9ab5b65fd::@tt_64x64_b6b9ab5b65fd[%c2](%arg1, %arg0) : (tensor<96x64xf32>, tensor<64x96xf32>) -> tensor<64x64xf32>
    util.return %0 : tensor<64x64xf32>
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
      %11 = transform.structured.match ops{["linalg.fill"]} attributes {operandSegmentSizes = array<i32: 1, 1>} filter_result_type = tensor<64x64xf32> filter_operand_types = [f32, tensor<64x64xf32>] in %4#0 : (!transform.any_op) -> !transform.any_op
      %12 = num_associations %11 : (!transform.any_op) -> !transform.param<i64>
      %13 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %12, %13 {tt.error = "this script was made for another payload: op #0 differs"} : !transform.param<i64>
      %14 = get_producer_of_operand %4#0[1] : (!transform.any_op) -> !transform.any_op
      transform.match.operation_name %14 ["tensor.empty"] {tt.error = "this script was made for another payload: op #0 differs"} : !transform.any_op
      %15 = get_consumers_of_result %4#0[0] : (!transform.any_op) -> !transform.any_op
      %16 = num_associations %15 : (!transform.any_op) -> !transform.param<i64>
      %17 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %16, %17 {tt.error = "this script was made for another payload: op #0 differs"} : !transform.param<i64>
      %18 = get_producer_of_operand %4#0[0] : (!transform.any_op) -> !transform.any_op
      %19 = transform.structured.match ops{["arith.constant"]} attributes {value = 0.000000e+00 : f32} filter_result_type = f32 filter_operand_types = [] in %18 : (!transform.any_op) -> !transform.any_op
      %20 = num_associations %19 : (!transform.any_op) -> !transform.param<i64>
      %21 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %20, %21 {tt.error = "this script was made for another payload: op #0 differs"} : !transform.param<i64>
      %22 = transform.structured.match ops{["linalg.matmul"]} attributes {indexing_maps = [#map, #map1, #map2], operandSegmentSizes = array<i32: 2, 1>} filter_result_type = tensor<64x64xf32> filter_operand_types = [tensor<64x96xf32>, tensor<96x64xf32>, tensor<64x64xf32>] in %4#1 : (!transform.any_op) -> !transform.any_op
      %23 = num_associations %22 : (!transform.any_op) -> !transform.param<i64>
      %24 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %23, %24 {tt.error = "this script was made for another payload: op #1 differs"} : !transform.param<i64>
      %25 = get_producer_of_operand %4#1[2] : (!transform.any_op) -> !transform.any_op
      %26 = merge_handles deduplicate %25, %4#0 : !transform.any_op
      %27 = num_associations %26 : (!transform.any_op) -> !transform.param<i64>
      %28 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %27, %28 {tt.error = "this script was made for another payload: op #1 differs"} : !transform.param<i64>
      %29 = get_consumers_of_result %4#1[0] : (!transform.any_op) -> !transform.any_op
      %30 = num_associations %29 : (!transform.any_op) -> !transform.param<i64>
      %31 = transform.param.constant 1 : i64 -> !transform.param<i64>
      transform.match.param.cmpi eq %30, %31 {tt.error = "this script was made for another payload: op #1 differs"} : !transform.param<i64>
    }
    %5 = transform.get_operand %4#1[0] : (!transform.any_op) -> !transform.any_value
    %6 = transform.get_operand %4#1[1] : (!transform.any_op) -> !transform.any_value
    %7 = transform.util.import_symbol @tt_64x64_b6b9ab5b65fd into %0 if undefined : (!transform.any_op) -> !transform.any_op
    %8 = transform.get_result %4#1[0] : (!transform.any_op) -> !transform.any_value
    %9 = transform.util.lookup_nearest_symbol_from_self @group_1 : !transform.any_op
    %10 = transform.merge_handles %5, %6 : !transform.any_value
    transform.util.cast_and_call inline_call %9(%10) -> %8 before %4#1 : (!transform.any_op, !transform.any_value, !transform.any_value, !transform.any_op) -> ()
    transform.apply_dce to %0 : !transform.any_op
    transform.yield 
  }
}
