// A file that carries its schedule needs no --schedule, and stock iree-opt applies it too.
// RUN: tt-schedule attach "%s" --schedule "%S"/Inputs/schedules.py:dense --set block=10,20 -o "%t.mlir"
// RUN: iree-opt --transform-interpreter "%t.mlir" | FileCheck "%s"
// RUN: tt-schedule apply "%t.mlir" | FileCheck "%s"

// CHECK:     scf.forall {{.*}} in (2, 2)
// CHECK:     util.func public @main(
// CHECK-NOT:   linalg.matmul
// CHECK:       flow.dispatch
// CHECK-NOT:   linalg.matmul
// CHECK:       util.return

func.func @main(%x: tensor<20x12xf32>, %w: tensor<12x40xf32>) -> tensor<20x40xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<20x40xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<20x40xf32>) -> tensor<20x40xf32>
  %y = linalg.matmul ins(%x, %w : tensor<20x12xf32>, tensor<12x40xf32>)
      outs(%zeros : tensor<20x40xf32>) -> tensor<20x40xf32>
  return %y : tensor<20x40xf32>
}
