version: "2"

run:
  build-tags: [live]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    # Users read our generated code, so it is linted like the rest.
    generated: disable
    presets: [std-error-handling]
    paths: [decode/ogen] # a peer's output

formatters:
  enable: [gofmt]
  exclusions:
    generated: disable
