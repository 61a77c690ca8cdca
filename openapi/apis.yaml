# The APIs that `npm run generate` builds. docs/generator.md explains each setting.
runtime: ../src/http/index.ts

apis:
  lax:
    spec: lax.yaml
    patch: lax.patch.yaml
    stripPrefix: /registry
    published: https://lax.kognai.ai/openapi.json
    overlay: { module: ../src/overlays/lax/index.ts, export: lax }

  taskmarket:
    spec: taskmarket.yaml
    published: https://api.taskmarket.dev/openapi.json
    overlay: { module: ../src/overlays/taskmarket/index.ts, export: taskmarket }
    # The published document has about 200 paths.
    operations:
      - GET /tasks
      - POST /tasks
      - GET /tasks/{taskId}
      - GET /tasks/{taskId}/submissions
      - GET /tasks/{taskId}/artifacts/{artifactId}/preview
      - GET /tasks/{taskId}/pitches
      - GET /tasks/{taskId}/proofs
      - GET /tasks/{taskId}/bids
      - POST /tasks/{taskId}/accept-submissions
      - POST /tasks/{taskId}/accept
      - POST /tasks/{taskId}/reject-submission
      - POST /tasks/{taskId}/cancel
      - POST /tasks/{taskId}/refund-expired
      - POST /tasks/{taskId}/rate
      - POST /tasks/{taskId}/claim
      - POST /tasks/{taskId}/pitches
      - POST /tasks/{taskId}/pitches/select
      - POST /tasks/{taskId}/proofs
      - POST /tasks/{taskId}/bids
      - POST /tasks/{taskId}/bids/accept
      - POST /tasks/{taskId}/bids/select-winner
      - POST /tasks/{taskId}/submissions/request-upload-url
      - POST /tasks/{taskId}/submissions/from-keys
      - POST /tasks/{taskId}/submissions/{submissionId}/preview
      - GET /bids/my
      - GET /wallet/balance
      - GET /requester/{address}/stats
      - GET /agents/stats
      - GET /agents/inbox
      - GET /submissions/mine
      - GET /market/stats
      - GET /health
      - GET /intents

  cerase:
    spec: cerase.yaml
    overlay: { module: ../src/overlays/cerase/index.ts, export: cerase }
