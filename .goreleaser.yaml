# A trial build of every archive, into dist/: goreleaser release --snapshot --clean
version: 2
project_name: crows

builds:
  - main: ./cmd/crows
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags: ["-s -w -X crows.example/crows/internal/door/cli.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, EVENTS.md, docs/*]

checksum:
  name_template: checksums.txt

# The archives are built, and published nowhere.
release:
  disable: true
