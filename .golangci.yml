version: "2"

run:
  build-tags: [long]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - gosec
    - misspell
    - modernize
    - nolintlint
    - revive
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    depguard:
      rules:
        root-imports-only-leaves:
          files: ["${base-path}/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/google/uuid
            - github.com/elizago/elizago/internal/platform/fetch
            - github.com/elizago/elizago/internal/platform/source
            - github.com/elizago/elizago/internal/format/filetype
            - github.com/elizago/elizago/internal/format/handlebars
            - github.com/elizago/elizago/internal/format/jsonx
            - github.com/elizago/elizago/internal/format/modeltext
            - github.com/elizago/elizago/internal/format/schema
            - github.com/elizago/elizago/internal/format/words
            - github.com/elizago/elizago/internal/seal
        plugins-use-the-public-api:
          files: ["${base-path}/plugins/**", "${base-path}/connector/**", "${base-path}/modelapi/**", "${base-path}/docfolder/**", "${base-path}/examples/**"]
          deny:
            - pkg: github.com/elizago/elizago/internal
              desc: a plugin uses only what an outside author could use
          list-mode: lax
          allow:
            - github.com/elizago/elizago/internal/vendortest
        only-tests-fake-vendors:
          files: ["!$test"]
          deny:
            - pkg: github.com/elizago/elizago/internal/vendortest
              desc: the fake vendors stay out of the binary
        internal-imports-point-down:
          files: ["${base-path}/internal/**", "!$test"]
          deny:
            - pkg: github.com/elizago/elizago/agent
              desc: agent imports internal packages, not the reverse
            - pkg: github.com/elizago/elizago/cli
              desc: cli imports internal packages, not the reverse
            - pkg: github.com/elizago/elizago/plugins
              desc: the engine has no special cases for plugins
        leaves-import-no-part:
          files: ["${base-path}/internal/format/**", "${base-path}/internal/platform/**", "!$test"]
          deny:
            - {pkg: github.com/elizago/elizago/internal/cluster, desc: format and platform are leaves}
            - {pkg: github.com/elizago/elizago/internal/store, desc: format and platform are leaves}
            - {pkg: github.com/elizago/elizago/internal/engine, desc: format and platform are leaves}
            - {pkg: github.com/elizago/elizago/internal/remote, desc: format and platform are leaves}
            - {pkg: github.com/elizago/elizago/internal/fleet, desc: format and platform are leaves}
            - {pkg: github.com/elizago/elizago/internal/frontend, desc: format and platform are leaves}
            - {pkg: github.com/elizago/elizago/internal/tooling, desc: format and platform are leaves}
        the-store-is-below-the-engine:
          files: ["${base-path}/internal/store/**", "${base-path}/internal/cluster/**", "!$test"]
          deny:
            - {pkg: github.com/elizago/elizago/internal/engine, desc: the engine imports the store}
            - {pkg: github.com/elizago/elizago/internal/remote, desc: the engine imports the store}
        the-engine-is-below-the-fleet:
          files: ["${base-path}/internal/engine/**", "${base-path}/internal/remote/**", "!$test"]
          deny:
            - {pkg: github.com/elizago/elizago/internal/fleet, desc: imports point down}
            - {pkg: github.com/elizago/elizago/internal/frontend, desc: imports point down}
            - {pkg: github.com/elizago/elizago/internal/tooling, desc: imports point down}
        children-get-what-plugins-get:
          files: ["${base-path}/internal/remote/**", "${base-path}/child/**", "!$test"]
          deny:
            - {pkg: github.com/elizago/elizago/internal/engine, desc: a child can do only what elizago.Runtime offers}
            - {pkg: github.com/elizago/elizago/internal/store, desc: a child can do only what elizago.Runtime offers}
        the-runtime-needs-no-tooling:
          files: ["${base-path}/internal/fleet/**", "${base-path}/internal/server/**", "${base-path}/internal/frontend/**", "!$test"]
          deny:
            - {pkg: github.com/elizago/elizago/internal/tooling, desc: tooling is for the author's commands}
        only-the-cli-serves:
          files: ["!${base-path}/cli/**", "!${base-path}/internal/server/**", "!$test"]
          deny:
            - pkg: github.com/elizago/elizago/internal/server
              desc: only cli imports the server
        only-programs-import-the-cli:
          files: ["!${base-path}/cmd/**", "!${base-path}/examples/**", "!${base-path}/e2e/**", "!$test"]
          deny:
            - pkg: github.com/elizago/elizago/cli
              desc: only a main package imports cli
    gosec:
      excludes:
        - G104 # errcheck does this
        - G115 # conversions of lengths and counts
        - G304 # reading the files that the operator names is the job
        - G703 # likewise
    modernize:
      disable: [stringsbuilder] # It objects to any short text that grows in a loop.
    misspell:
      ignore-rules: [cancelled]
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [gosec, unparam]
      - path: internal/format/words/
        linters: [misspell] # Its lists are in many languages.
      - path: plugins/bootstrap/internal/cue/
        linters: [misspell] # Its phrases are in many languages.
      - path: internal/remote/sandbox/kernel/
        text: G103 # system calls take pointers
      - path: examples/dice/
        text: G404 # a game needs no secure randomness

issues:
  max-same-issues: 0

formatters:
  enable: [gofmt]
