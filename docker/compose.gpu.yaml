# Runs the engines on an NVIDIA GPU: docker compose -f compose.yaml -f compose.gpu.yaml up -d --build
x-gpu: &gpu
  image: courselens-gpu
  build:
    args:
      TORCH_INDEX: ""
  deploy:
    resources:
      reservations:
        devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

services:
  engines: *gpu
  slow: *gpu
