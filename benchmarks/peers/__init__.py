"""The other ways in which a user could run each program."""

from benchmarks.peers import halide, iree, onnx_runtime, openblas, pytorch, xla
from benchmarks.peers.peer import Peer

PEERS: dict[str, Peer] = {
    "iree": iree,
    "xla": xla,
    "halide": halide,
    "openblas": openblas,
    "onnxruntime": onnx_runtime,
    "pytorch": pytorch,
}
