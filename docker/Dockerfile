# One image for the web server, the workers and the clock. Build it from the repository's root.
FROM python:3.11-slim-bookworm

# The usual torch brings CUDA with it. The address of an index of CPU builds saves those gigabytes.
ARG TORCH_INDEX=
ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1

WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
RUN pip install --no-deps ${TORCH_INDEX:+--index-url $TORCH_INDEX} --constraint constraints.txt torch
COPY engines engines
COPY lti_tool lti_tool
COPY sample_lms sample_lms
COPY templates templates
RUN pip install --constraint constraints.txt . \
    && rm -r /src \
    && useradd --uid 10001 --create-home courselens \
    && install -d -o courselens -m 700 /data

USER 10001
WORKDIR /data
ENV COURSELENS_DATA_DIR=/data HF_HOME=/data/models
VOLUME /data
EXPOSE 8000
CMD ["courselens", "serve", "--host", "0.0.0.0"]
