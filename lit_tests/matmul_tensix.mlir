// RUN: tt-schedule apply "%s" --schedule "%S"/Inputs/schedules.py:blocked --target n150 --plain | FileCheck "%s"
// RUN: tt-schedule compile "%s" --schedule "%S"/Inputs/schedules.py:blocked --target n150 -o "%t.vmfb" --summary | FileCheck "%s" --check-prefix=COMPILED

// Generated checks, format 1. `tt-schedule lit --update` rewrites them.
// CHECK-LABEL: util.func {{.*}}@main(
// CHECK-NOT:     {{(linalg.matmul)[ ]}}
// CHECK:         scf.forall {{.*}} in (2, 4)
// CHECK:           affine.apply {{.*}} * 64)>
// CHECK:           affine.apply {{.*}} * 32)>
// CHECK:           scf.for {{.*}} to %c128{{(_[0-9]+)?}} step %c64{{[ _]}}
// CHECK:             linalg.matmul{{.*}}outs({{.*}}<64x32xf32>
// CHECK:           scf.forall.in_parallel
// CHECK-NOT:     {{(linalg.matmul)[ ]}}
// CHECK:         util.return
// COMPILED: dispatches: 0{{$}}
// End of generated checks.

// 128x128 matmul (JAX 0.10.2, StableHLO)
module @jit_main attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<128x128xf32>, %arg1: tensor<128x128xf32>) -> (tensor<128x128xf32> {jax.result_info = "result"}) {
    %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<128x128xf32>, tensor<128x128xf32>) -> tensor<128x128xf32>
    return %0 : tensor<128x128xf32>
  }
}
