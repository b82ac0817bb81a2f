# Untried: it has not been run. From the project's folder:
#   docker compose --env-file .env -f deploy/compose.yaml up
services:
  askbridge:
    build: ..
    env_file: ../.env
    environment:
      ASKBRIDGE_HOST: 0.0.0.0
      ASKBRIDGE_DATABASE_URL: postgresql://askbridge:${POSTGRES_PASSWORD:?set it in .env}@database/askbridge
      ASKBRIDGE_SECRET_KEY: ${ASKBRIDGE_SECRET_KEY:?set it in .env}
      ASKBRIDGE_API_KEY: ${ASKBRIDGE_API_KEY:?set it in .env}
    ports: ["127.0.0.1:8765:8765"]
    volumes: ["askbridge:/data"]
    depends_on:
      database: { condition: service_healthy }
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: askbridge
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-U", "askbridge", "-h", "127.0.0.1"]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  askbridge:
  database:
