"""Whole models from Hugging Face, beside ONNX Runtime and PyTorch: `python -m benchmarks.models`."""
