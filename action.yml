name: harness
description: Put a built harness on PATH, and run it
inputs:
  package:
    description: >-
      The URL or path of an archive, a wheel or the binary itself, for this runner's platform.
      End it with #sha256=HEX to have it checked.
    required: true
  arguments:
    description: What harness is run with, split at white space. If empty, it is only installed.
    default: verify
  working-directory:
    description: The folder that holds harness.toml
    default: .
runs:
  using: composite
  steps:
    - shell: bash
      env:
        HARNESS_PACKAGE: ${{ inputs.package }}
        HARNESS_BIN: ${{ runner.temp }}/harness-bin
      run: |
        sh -e "$GITHUB_ACTION_PATH/config/templates/get-harness.sh"
        echo "$HARNESS_BIN" >> "$GITHUB_PATH"
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        set -f
        set -- $ARGUMENTS
        [ $# = 0 ] || harness "$@"
