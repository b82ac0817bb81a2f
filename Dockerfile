# Untried: it has not been built or run.
FROM python:3.12-slim
# Backups of PostgreSQL need pg_dump.
RUN apt-get update && apt-get install -y --no-install-recommends postgresql-client && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY bridge /src/bridge
COPY channels /src/channels
COPY storage /src/storage
RUN pip install --no-cache-dir -c /src/constraints.txt '/src[postgres]' \
    && useradd --system askbridge && install -d -o askbridge -m 700 /data
USER askbridge
WORKDIR /data
VOLUME /data
ENV ASKBRIDGE_DATA_DIR=/data ASKBRIDGE_HOST=0.0.0.0 PYTHONUNBUFFERED=1
EXPOSE 8765
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8765/healthz')"]
CMD ["askbridge", "serve"]
