// RUN: not tt-schedule compile "%s" --schedule "%S"/Inputs/schedules.py:parallel_sum -o "%t.vmfb" 2>&1 | FileCheck "%s"

// Generated checks, format 1. `tt-schedule lit --update` rewrites them.
// CHECK: error: {{.*}}k is a reduction, so its trips cannot run in parallel; see `split_reduction`
// End of generated checks.

func.func @main(%x: tensor<20x12xf32>, %w: tensor<12x40xf32>) -> tensor<20x40xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<20x40xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<20x40xf32>) -> tensor<20x40xf32>
  %y = linalg.matmul ins(%x, %w : tensor<20x12xf32>, tensor<12x40xf32>)
      outs(%zeros : tensor<20x40xf32>) -> tensor<20x40xf32>
  return %y : tensor<20x40xf32>
}
