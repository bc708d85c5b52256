version: 1
name: Café des bêtes
model: ollama:qwen3:8b
guide: |
  You look after pets.
  Be brief.
guide_file: guide.md
openapi:
  - document: pets.yaml
    url: ${PETS_URL:-http://127.0.0.1:1}
    auth:
      token: ${PETS_TOKEN:-}
    headers:
      X-Tenant: 7
approvals:
  allow: [feed_*]
  deny:
    - delete_*
code: false
limits:
  rounds: 4
  time: 90s
