# Settings come from .env (see docs/reference/settings.md). Scale a role with: docker compose up -d --scale dispatch=3
# To upgrade, follow docs/operating/deployment.md. A plain `up --build` would leave PIED with no web during the migration.
name: vigia

x-vigia: &vigia
  build: .
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://vigia@postgres/vigia
    # Apart from the URL, where / or # in it would need escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:-vigia}
    REDIS_URL: redis://redis
    PORT: 3000
  # For your own connector or mapping: ERP_CONNECTOR=./connectors/erp.js
  volumes: [./connectors:/app/connectors:ro]
  restart: unless-stopped
  # Lets a call in flight finish. Docker's own 10 seconds would make it ambiguous.
  stop_grace_period: 30s
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-worker: &worker
  <<: *vigia
  depends_on:
    web: { condition: service_healthy }

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: vigia
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-vigia}
    volumes: [postgres:/var/lib/postgresql/data]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=vigia]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    # A spooled webhook lives only here until Postgres is back.
    command: [redis-server, --maxmemory-policy, noeviction, --appendonly, "yes"]
    volumes: [redis:/data]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 12

  migrate:
    <<: *vigia
    command: [migrate]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *vigia
    command: [web]
    ports: ["${PORT:-3000}:3000"]
    healthcheck:
      test:
        [
          CMD,
          node,
          -e,
          "fetch('http://127.0.0.1:3000/readyz').then((answer) => process.exit(answer.ok ? 0 : 1))",
        ]
      interval: 10s
      start_period: 10s

  normalize: { <<: *worker, command: [worker, normalize] }
  upsert: { <<: *worker, command: [worker, upsert] }
  dispatch: { <<: *worker, command: [worker, dispatch] }
  pied: { <<: *worker, command: [worker, pied] }
  payments: { <<: *worker, command: [worker, payments] }
  scheduler: { <<: *worker, command: [worker, scheduler] }

volumes:
  postgres:
  redis:
