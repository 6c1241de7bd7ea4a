// IREE tells LLVM that each buffer starts on a multiple of 64 bytes, which NumPy's arrays do not. This takes that
// back, and changes only which loads and stores are chosen. IREE's own buffers stay aligned.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%executable: !transform.any_op {transform.readonly}) {
    %buffers = transform.structured.match ops{["hal.interface.binding.subspan"]} in %executable
        : (!transform.any_op) -> !transform.any_op
    %one = transform.param.constant 1 : index -> !transform.any_param
    transform.annotate %buffers "alignment" = %one : !transform.any_op, !transform.any_param
    transform.yield
  }
}
