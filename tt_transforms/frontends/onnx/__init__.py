"""ONNX graphs to linalg, op by op, with open sizes as symbols."""
