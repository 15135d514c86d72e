FROM python:3.12-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/sidelight UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --extra postgres --no-install-project
COPY README.md LICENSE NOTICE ./
COPY src src
RUN uv sync --frozen --no-dev --extra postgres --no-editable

FROM python:3.12-slim
COPY --from=build /opt/sidelight /opt/sidelight
RUN useradd --uid 10001 --create-home sidelight && install -d -o sidelight -m 700 /data /cache
USER 10001
ENV PATH=/opt/sidelight/bin:$PATH SIDELIGHT_GALLERY=/data/sidelight.db SIDELIGHT_CACHE=/cache
VOLUME /data /cache
WORKDIR /data
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health', timeout=5)"]
ENTRYPOINT ["sidelight"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
