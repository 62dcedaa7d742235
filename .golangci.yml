version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    misspell:
      # SQLite gives a column its affinity by these four letters.
      ignore-rules: [doub]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
