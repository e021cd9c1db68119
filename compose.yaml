# Put DESKHAND_SECRET_KEY, POSTGRES_PASSWORD (letters and digits) and other settings into .env.
services:
  deskhand:
    build: .
    env_file: .env
    environment:
      DESKHAND_DATABASE_URL: postgresql://deskhand:${POSTGRES_PASSWORD:?}@database/deskhand
      DESKHAND_SECRET_KEY: ${DESKHAND_SECRET_KEY:?}
      # A proxy on the host reaches us from Docker's gateway. Only the host can reach the port.
      FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-172.16.0.0/12,192.168.0.0/16}
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["data:/data", "models:/cache"]
    depends_on:
      database: {condition: service_healthy}
    stop_grace_period: 45s # a write may take 30 s to finish
    restart: unless-stopped

  database:
    image: pgvector/pgvector:pg17
    environment:
      POSTGRES_USER: deskhand
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "deskhand"]
      interval: 3s
    restart: unless-stopped

volumes:
  data:
  models:
  database:
