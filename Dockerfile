FROM python:3.13-slim AS build
WORKDIR /source
COPY requirements.lock ./
# The tools that build the wheel come from the lock too, and stay behind in this stage.
RUN python -m venv /opt/tools && /opt/tools/bin/pip install --no-cache-dir --require-hashes -r requirements.lock
COPY . .
# With --build-arg EXTRAS=receipts, the image reads pictures of receipts, and is about 360 MB larger.
ARG EXTRAS=""
RUN /opt/tools/bin/hatchling build --target wheel \
    && /opt/tools/bin/pip freeze > pins.txt \
    && python -m venv /opt/pursefold \
    && /opt/pursefold/bin/pip install --no-cache-dir --constraint pins.txt "$(echo dist/*.whl)${EXTRAS:+[$EXTRAS]}"

FROM python:3.13-slim
RUN useradd --uid 10001 --no-create-home pursefold && install -d -o pursefold -m 700 /data
COPY --from=build /opt/pursefold /opt/pursefold
ENV PATH=/opt/pursefold/bin:$PATH PURSEFOLD_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz', timeout=20)"]
CMD ["pursefold", "serve", "--host", "0.0.0.0"]
