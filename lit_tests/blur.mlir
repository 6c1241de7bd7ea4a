// RUN: tt-schedule apply "%s" --schedule separable_blur --set tile=16,48 --plain | FileCheck "%s"
// RUN: tt-schedule compile "%s" --schedule separable_blur --set tile=16,48 -o "%t.vmfb" --summary | FileCheck "%s" --check-prefix=COMPILED

// Generated checks, format 1. `tt-schedule lit --update` rewrites them.
// CHECK-LABEL: util.func {{.*}}@main(
// CHECK-NOT:     {{(linalg.generic)[ ]}}
// CHECK:         scf.forall {{.*}} in (34, 20)
// CHECK:           affine.apply {{.*}} * 16)>
// CHECK:           affine.apply {{.*}} * 48)>
// CHECK:           linalg.generic{{.*}}separable_blur = true
// CHECK:           linalg.generic{{.*}}outs({{.*}}<1x?x?x1xf32>
// CHECK:           scf.forall.in_parallel
// CHECK-NOT:     {{(linalg.generic)[ ]}}
// CHECK:         scf.forall {{.*}} in (34, 20)
// CHECK:           affine.apply {{.*}} * 16)>
// CHECK:           affine.apply {{.*}} * 48)>
// CHECK:           linalg.generic{{.*}}separable_blur = true
// CHECK:           linalg.generic{{.*}}outs({{.*}}<1x?x?x1xf32>
// CHECK:           scf.forall.in_parallel
// CHECK-NOT:     {{(linalg.generic)[ ]}}
// CHECK:         util.return
// COMPILED: dispatches: 2{{$}}
// End of generated checks.

// A 3x3 and then a 5x5 binomial blur of a 540x960 image, each as a pass across and a pass down.
// The first op of each pair bears the tag that the schedule `separable_blur` looks for.

#convolution = {
  indexing_maps = [
    affine_map<(n, y, x, c, ky, kx) -> (n, y + ky, x + kx, c)>,
    affine_map<(n, y, x, c, ky, kx) -> (ky, kx, c)>,
    affine_map<(n, y, x, c, ky, kx) -> (n, y, x, c)>
  ],
  iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction"]
}

func.func @main(%image: tensor<1x540x960x1xf32>) -> tensor<1x534x954x1xf32> {
  %zero = arith.constant 0.0 : f32

  %across3_taps = arith.constant dense<[[[0.25], [0.5], [0.25]]]> : tensor<1x3x1xf32>
  %across3_empty = tensor.empty() : tensor<1x540x958x1xf32>
  %across3_zeros = linalg.fill ins(%zero : f32) outs(%across3_empty : tensor<1x540x958x1xf32>) -> tensor<1x540x958x1xf32>
  %across3 = linalg.generic #convolution
      ins(%image, %across3_taps : tensor<1x540x960x1xf32>, tensor<1x3x1xf32>)
      outs(%across3_zeros : tensor<1x540x958x1xf32>) attrs = {separable_blur = true} {
  ^bb0(%pixel: f32, %tap: f32, %sum: f32):
    %product = arith.mulf %pixel, %tap : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<1x540x958x1xf32>

  %down3_taps = arith.constant dense<[[[0.25]], [[0.5]], [[0.25]]]> : tensor<3x1x1xf32>
  %down3_empty = tensor.empty() : tensor<1x538x958x1xf32>
  %down3_zeros = linalg.fill ins(%zero : f32) outs(%down3_empty : tensor<1x538x958x1xf32>) -> tensor<1x538x958x1xf32>
  %down3 = linalg.generic #convolution
      ins(%across3, %down3_taps : tensor<1x540x958x1xf32>, tensor<3x1x1xf32>)
      outs(%down3_zeros : tensor<1x538x958x1xf32>) {
  ^bb0(%pixel: f32, %tap: f32, %sum: f32):
    %product = arith.mulf %pixel, %tap : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<1x538x958x1xf32>

  %across5_taps = arith.constant dense<[[[0.0625], [0.25], [0.375], [0.25], [0.0625]]]> : tensor<1x5x1xf32>
  %across5_empty = tensor.empty() : tensor<1x538x954x1xf32>
  %across5_zeros = linalg.fill ins(%zero : f32) outs(%across5_empty : tensor<1x538x954x1xf32>) -> tensor<1x538x954x1xf32>
  %across5 = linalg.generic #convolution
      ins(%down3, %across5_taps : tensor<1x538x958x1xf32>, tensor<1x5x1xf32>)
      outs(%across5_zeros : tensor<1x538x954x1xf32>) attrs = {separable_blur = true} {
  ^bb0(%pixel: f32, %tap: f32, %sum: f32):
    %product = arith.mulf %pixel, %tap : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<1x538x954x1xf32>

  %down5_taps = arith.constant dense<[[[0.0625]], [[0.25]], [[0.375]], [[0.25]], [[0.0625]]]> : tensor<5x1x1xf32>
  %down5_empty = tensor.empty() : tensor<1x534x954x1xf32>
  %down5_zeros = linalg.fill ins(%zero : f32) outs(%down5_empty : tensor<1x534x954x1xf32>) -> tensor<1x534x954x1xf32>
  %down5 = linalg.generic #convolution
      ins(%across5, %down5_taps : tensor<1x538x954x1xf32>, tensor<5x1x1xf32>)
      outs(%down5_zeros : tensor<1x534x954x1xf32>) {
  ^bb0(%pixel: f32, %tap: f32, %sum: f32):
    %product = arith.mulf %pixel, %tap : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<1x534x954x1xf32>

  return %down5 : tensor<1x534x954x1xf32>
}
