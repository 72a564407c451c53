release: node dist/cli/main.js migrate
web: node dist/cli/main.js web
normalize: node dist/cli/main.js worker normalize
upsert: node dist/cli/main.js worker upsert
dispatch: node dist/cli/main.js worker dispatch
pied: node dist/cli/main.js worker pied
payments: node dist/cli/main.js worker payments
scheduler: node dist/cli/main.js worker scheduler
worker: node dist/cli/main.js worker
