# Two replicas on one PostgreSQL database, behind one address:
#   POSTGRES_PASSWORD=choose-one docker compose up --build
name: sidelight

services:
  database:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 1gb
    environment:
      POSTGRES_USER: sidelight
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sidelight]
      interval: 2s
      retries: 30

  sidelight:
    build: .
    restart: unless-stopped
    deploy:
      replicas: 2
    environment:
      SIDELIGHT_GALLERY: postgresql://sidelight@database/sidelight
      PGPASSWORD: ${POSTGRES_PASSWORD}
      SIDELIGHT_PUBLIC_URL: http://localhost:8000
    volumes:
      - cache:/cache
    stop_grace_period: 40s
    depends_on:
      database:
        condition: service_healthy

  proxy:
    image: caddy:2
    restart: unless-stopped
    ports:
      - 127.0.0.1:8000:8000
    configs:
      - source: caddyfile
        target: /etc/caddy/Caddyfile
    depends_on:
      - sidelight

configs:
  caddyfile:
    content: |
      {
        admin off
        # These lines would quote a failed request's key and path.
        log {
          exclude http.log.error http.handlers.reverse_proxy
        }
      }
      :8000 {
        reverse_proxy {
          dynamic a sidelight 8000 {
            refresh 5s
          }
          lb_policy least_conn
          lb_try_duration 5s
        }
      }

volumes:
  database:
  cache:
