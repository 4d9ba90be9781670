# A queue and its workers on one machine:  docker compose -f deploy/compose.yaml up --scale worker=4
# Then:  trialyard eval-set discovery --model openai/gpt-5 --queue redis://:$QUEUE_PASSWORD@localhost:6379
services:
  queue:
    image: valkey/valkey:8
    command:
      - valkey-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${QUEUE_PASSWORD:?choose a password for the queue}
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["queue:/data"]
    restart: unless-stopped

  worker:
    build: { context: .., dockerfile: deploy/Dockerfile }
    command: ["worker", "--sandbox", "bwrap", "--queue", "redis://:${QUEUE_PASSWORD}@queue:6379"]
    environment: [OPENAI_API_KEY, ANTHROPIC_API_KEY, GOOGLE_GENERATIVE_AI_API_KEY, HF_TOKEN, TRIALYARD_CACHE=/cache]
    # bubblewrap makes namespaces, which a container may not do by default.
    privileged: true
    init: true
    volumes: ["cache:/cache"]
    depends_on: [queue]
    restart: unless-stopped

volumes:
  queue:
  cache:
