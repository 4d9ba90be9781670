ARG BASE=debian:bookworm-slim
FROM ${BASE}
# A base that has the tools already needs no network.
RUN (command -v g++ && command -v python3) || ( \
      apt-get update \
      && apt-get install -y --no-install-recommends ca-certificates g++ python3 python3-venv \
      && rm -rf /var/lib/apt/lists/* )
