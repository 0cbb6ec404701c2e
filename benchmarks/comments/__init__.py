"""Accuracy and speed of comment triage and of the encoder."""

import os

# The rival encoders import ONNX Runtime before our own back end can switch its reporting off.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
