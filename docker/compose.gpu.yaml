# Runs the engines on an NVIDIA GPU: docker compose -f compose.yaml -f compose.gpu.yaml up -d --build
x-gpu: &gpu
  image: courselens-gpu
  deploy:
    resources:
      reservations:
        devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

services:
  engines:
    <<: *gpu
    build:
      context: ..
      dockerfile: docker/Dockerfile
  slow: *gpu
