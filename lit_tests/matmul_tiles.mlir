// RUN: tt-schedule apply "%s" --schedule "%S"/Inputs/schedules.py:dense --plain | FileCheck "%s"
// RUN: tt-schedule compile "%s" --schedule "%S"/Inputs/schedules.py:dense --verify -o "%t.vmfb" --summary | FileCheck "%s" --check-prefix=COMPILED

// Generated checks, format 1. `tt-schedule lit --update` rewrites them.
// CHECK-LABEL: util.func {{.*}}@main(
// CHECK-NOT:     {{(linalg.matmul)[ ]}}
// CHECK:         scf.forall {{.*}} in (3, 3)
// CHECK:           affine.apply {{.*}} * 8)>
// CHECK:           affine.apply {{.*}} * 16)>
// CHECK:           scf.for {{.*}} to %c12{{(_[0-9]+)?}} step %c4{{[ _]}}
// CHECK:             linalg.matmul{{.*}}outs({{.*}}<?x?xf32>
// CHECK:           scf.forall.in_parallel
// CHECK-NOT:     {{(linalg.matmul)[ ]}}
// CHECK:         util.return
// COMPILED: dispatches: 1{{$}}
// End of generated checks.

func.func @main(%x: tensor<20x12xf32>, %w: tensor<12x40xf32>) -> tensor<20x40xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<20x40xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<20x40xf32>) -> tensor<20x40xf32>
  %y = linalg.matmul ins(%x, %w : tensor<20x12xf32>, tensor<12x40xf32>)
      outs(%zeros : tensor<20x40xf32>) -> tensor<20x40xf32>
  return %y : tensor<20x40xf32>
}
