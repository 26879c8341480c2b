# Two replicas on one PostgreSQL, at 127.0.0.1:8080 and 127.0.0.1:8081:
#   LAGCAST_API_KEY=$(openssl rand -hex 24) POSTGRES_PASSWORD=$(openssl rand -hex 24) docker compose up --build
# Keep both values: the volume remembers the first password that it was given.
name: lagcast

services:
  lagcast:
    build: ..
    deploy:
      replicas: 2
    environment:
      LAGCAST_DATABASE: postgres://lagcast@postgres/lagcast
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
      LAGCAST_API_KEY: ${LAGCAST_API_KEY:?set LAGCAST_API_KEY}
      LAGCAST_READ_KEY:
    ports:
      - 127.0.0.1:8080-8081:8080
    depends_on:
      postgres:
        condition: service_healthy
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: lagcast
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that initialises a new volume listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, lagcast]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
