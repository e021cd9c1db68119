FROM python:3.11-slim

COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[postgres]" \
    && rm -r /source \
    && useradd --create-home deskhand \
    && install -d -o deskhand /data /cache

USER deskhand
WORKDIR /data
ENV DESKHAND_DATA_DIR=/data DESKHAND_CACHE_DIR=/cache
VOLUME /data /cache
EXPOSE 8000
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["deskhand"]
CMD ["serve", "--host", "0.0.0.0"]
