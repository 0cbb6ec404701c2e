# See docs/operations.md. Settings come from docker/.env; no secret has a default.
name: courselens

x-tool: &tool
  image: courselens
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment:
    COURSELENS_URL: ${COURSELENS_URL:?Set it to the tool's public https address}
    COURSELENS_SECRET_KEY: ${COURSELENS_SECRET_KEY:?Set it to 32 or more random characters}
    COURSELENS_DATABASE_URL: postgresql://courselens:${POSTGRES_PASSWORD:?Set it to random letters and digits}@postgres/courselens
    COURSELENS_BROKER_URL: redis://:${BROKER_PASSWORD:?Set it to random letters and digits}@broker/0
    COURSELENS_PROXIES: ${COURSELENS_PROXIES:-1}
  # Shared, because erasing data has to reach the encoder's cache.
  volumes: ["data:/data"]

x-checked: &checked
  interval: 60s
  timeout: 20s
  start_period: 90s
  start_interval: 3s

x-worker: &worker
  <<: *tool
  # The image is the one that web builds, never a registry's of the same name.
  pull_policy: never
  # The web server migrates the database before it is healthy.
  depends_on:
    web: {condition: service_healthy}
  stop_grace_period: 2m
  healthcheck:
    <<: *checked
    test: [CMD, courselens, health]

services:
  web:
    <<: *tool
    # Only one service builds: several that build the same image at once can fail with "already exists".
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        TORCH_INDEX: ${TORCH_INDEX:-}
    command: [courselens, serve, --host, 0.0.0.0, --port, "8000"]
    # Only the TLS proxy on this machine should reach it.
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: {condition: service_healthy}
      broker: {condition: service_healthy}
    healthcheck:
      <<: *checked
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]

  lms:
    <<: *worker
    command: [courselens, worker, --queue, lms]

  engines:
    <<: *worker
    command: [courselens, worker, --queue, engines]

  slow:
    <<: *worker
    command: [courselens, worker, --queue, slow]

  beat:
    <<: *worker
    command: [courselens, beat]
    healthcheck:
      <<: *checked
      test: [CMD, courselens, health, --clock]

  postgres:
    image: postgres:17
    restart: unless-stopped
    user: postgres
    environment:
      POSTGRES_USER: courselens
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it to random letters and digits}
    command: [postgres, -c, max_connections=200]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *checked
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, courselens]

  # It keeps nothing: the database knows every job, and a lost message is sent again.
  broker:
    image: valkey/valkey:8
    restart: unless-stopped
    user: valkey
    environment:
      REDISCLI_AUTH: ${BROKER_PASSWORD:?Set it to random letters and digits}
    command: [valkey-server, --save, "", --requirepass, "${BROKER_PASSWORD:?Set it to random letters and digits}"]
    healthcheck:
      <<: *checked
      test: [CMD-SHELL, valkey-cli ping | grep -q PONG]

volumes:
  data:
  postgres:
