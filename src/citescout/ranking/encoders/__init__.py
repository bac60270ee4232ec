"""Small local models on ONNX Runtime. The modules here are slow to import: do it on first use."""
