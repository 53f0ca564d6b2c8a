name: varve

services:
  varve:
    build: .
    restart: unless-stopped
    environment:
      DATABASE_URL: postgres://varve@postgres/varve
      # Apart from the address, where some characters would need escaping.
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?put a password for the database in .env}
      VARVE_PUBLIC_URL: ${VARVE_PUBLIC_URL:-}
      VARVE_TIME_ZONE: ${VARVE_TIME_ZONE:-}
    ports: ['127.0.0.1:${VARVE_PORT:-5000}:5000']
    volumes: ['data:/data']
    # Longer than the server takes to drain.
    stop_grace_period: 30s
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: varve
      POSTGRES_PASSWORD: *password
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --no-locale
    volumes: ['postgres:/var/lib/postgresql/data']
    shm_size: 256mb
    healthcheck:
      # By TCP, which the image's temporary server for its first start does not open.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=varve]
      interval: 2s
      retries: 30

volumes:
  data:
  postgres:
