FROM node:22-bookworm-slim
WORKDIR /srv/trialyard
COPY . .
RUN node scripts/setup.mjs start
ENTRYPOINT ["node", "packages/cli/dist/bin.js"]
