version: "2"
run:
  build-tags: [guest]
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - nilerr
    - revive
    - rowserrcheck
    - unconvert
    - unparam
  settings:
    gocognit:
      min-complexity: 30
    errcheck:
      # Closing what was only read, and printing to a terminal, have no remedy.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
  exclusions:
    rules:
      - linters: [errcheck]
        source: 'defer .*\.(Close|RemoveAll)\('
      # Only assembly calls this code, which the linter cannot see.
      - linters: [unused]
        path: internal/submit/guard/early_
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
