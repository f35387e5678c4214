# docs/operators.md explains this file. Settings go in a file called .env beside it.

x-environment: &environment
  DATABASE_URL: postgresql://foveal@postgres:5432/foveal
  DATABASE_PASSWORD_FILE: /secrets/postgres
  REDIS_URL: redis://redis:6379/0
  REDIS_PASSWORD_FILE: /secrets/redis
  FOVEAL_URL: ${FOVEAL_URL:-http://localhost:8000}
  FOVEAL_LOG_LEVEL: ${FOVEAL_LOG_LEVEL:-info}

x-build: &build
  context: .
  args:
    EXTRAS: ${FOVEAL_EXTRAS-models}

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-foveal: &foveal
  <<: *service
  build: *build
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - {path: .env, required: false}
  environment: *environment
  volumes: ["data:/data", "cache:/cache", "secrets:/secrets:ro"]

x-worker: &worker
  <<: *foveal
  depends_on:
    site: {condition: service_healthy}
  healthcheck:
    test: [CMD, foveal, worker, --check]
    interval: 60s
    timeout: 30s
    start_period: 60s

services:
  # Makes the passwords on the first start.
  secrets:
    build: *build
    command:
      - sh
      - -ec
      - |
        for file in /secrets/postgres /secrets/redis; do
          test -s $$file || python -c "import secrets; print(secrets.token_hex(24))" > $$file
        done
    volumes: ["secrets:/secrets"]
    network_mode: none

  postgres:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_USER: foveal
      POSTGRES_PASSWORD_FILE: /secrets/postgres
    volumes: ["postgres:/var/lib/postgresql/data", "secrets:/secrets:ro"]
    shm_size: 256mb
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, foveal]
      interval: 5s
      start_period: 60s

  # It holds only hints that workers send again, so it saves nothing.
  redis:
    <<: *service
    image: redis:7.2
    user: redis
    command: [sh, -c, 'exec redis-server --bind 0.0.0.0 --port 6379 --save "" --requirepass "$$(cat /secrets/redis)"']
    volumes: ["secrets:/secrets:ro"]
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD-SHELL, 'REDISCLI_AUTH="$$(cat /secrets/redis)" redis-cli -p 6379 ping | grep -q PONG']
      interval: 5s

  site:
    <<: *foveal
    command: [foveal, serve, --host, 0.0.0.0, --port, "8000", --no-workers]
    ports: ["${FOVEAL_LISTEN:-127.0.0.1:8000}:8000"]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/health')"]
      interval: 10s
      timeout: 10s
      start_period: 10m

  worker:
    <<: *worker
    command: [foveal, worker, --queues, "${FOVEAL_QUEUES:-cpu,gpu,interactive}"]

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build:
      context: .
      args:
        EXTRAS: ${FOVEAL_EXTRAS:-models}
        TORCH: cuda
    command: [foveal, worker, --queues, "gpu,interactive"]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

  https:
    <<: *service
    profiles: [https]
    image: caddy:2
    command: [caddy, run, --config, /etc/caddy/Caddyfile, --adapter, caddyfile]
    environment:
      FOVEAL_URL: ${FOVEAL_URL:-}
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    depends_on:
      site: {condition: service_healthy}

volumes:
  data:
  cache:
  secrets:
  postgres:
  certificates:
