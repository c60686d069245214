name: Orven
description: Record a test report, and on a pull request check what the change does to the claims.
branding:
  icon: check-circle
  color: green

inputs:
  report:
    description: The test reports that this job wrote, as paths or patterns, one per line.
    default: ""
  base:
    description: The revision to compare with. Defaults to the base of the pull request or merge group.
    default: ""
  fail-on:
    description: "`regression`, `stale` to fail on untested claims too, or empty to annotate without failing."
    default: regression
  root:
    description: The project's directory in the checkout. Reports are relative to it.
    default: .

outputs:
  comment:
    description: The path of a file with the comparison as Markdown.
    value: ${{ steps.compare.outputs.comment }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    # Install from the action's checkout. Only `orven` goes on PATH, so the job keeps its Python.
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        home="$RUNNER_TEMP/orven"
        scripts=bin
        if [ "$RUNNER_OS" = Windows ]; then scripts=Scripts; fi
        # Outside /opt/hostedtoolcache, as in a container, Python needs this to find libpython.
        libraries="${PYTHON%/*/*}/lib"
        export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$libraries"
        "$PYTHON" -I -m venv "$home"
        "$home/$scripts/python" -I -m pip install -q "$GITHUB_ACTION_PATH"
        mkdir -p "$home/path"
        if [ "$RUNNER_OS" = Windows ]; then
          cp "$home/Scripts/orven.exe" "$home/path"
        else
          cat > "$home/path/orven" <<END
        #!/bin/sh
        export LD_LIBRARY_PATH="\${LD_LIBRARY_PATH:+\$LD_LIBRARY_PATH:}$libraries"
        exec "$home/bin/orven" "\$@"
        END
          chmod +x "$home/path/orven"
        fi
        echo "$home/path" >> "$GITHUB_PATH"

    - id: record
      shell: bash
      working-directory: ${{ inputs.root }}
      env:
        REPORTS: ${{ inputs.report }}
      run: |
        options=()
        while read -r line; do
          if [ -n "$line" ]; then options+=(--report "$line"); fi
        done <<< "$REPORTS"
        if [ "${#options[@]}" = 0 ]; then exit 0; fi
        # Stop the runner from interpreting a claim's text as a workflow command.
        token="orven-$RANDOM$RANDOM$RANDOM$RANDOM"
        echo "::stop-commands::$token"
        trap 'echo "::$token::"' EXIT
        orven -C . theory evidence "${options[@]}" --commit HEAD 2>&1

    # Compare with the working tree, which contains the evidence that was just recorded.
    - id: compare
      shell: bash
      working-directory: ${{ inputs.root }}
      env:
        BASE: ${{ inputs.base }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        base="${BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}"
        base="${base:-$MERGE_GROUP_BASE}"
        if [ -z "$base" ]; then exit 0; fi
        comment="$RUNNER_TEMP/orven-comment.md"
        options=("$base" ${FAIL_ON:+--fail-on "$FAIL_ON"})
        status=0
        orven -C . theory diff "${options[@]}" --format markdown > "$comment" || status=$?
        # Status 1 reports problems, which the annotations below repeat.
        if [ "$status" -gt 1 ]; then
          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
            echo "::error::The checkout is shallow. Set 'fetch-depth: 0' on actions/checkout."
          fi
          exit 2
        fi
        cat "$comment" >> "$GITHUB_STEP_SUMMARY"
        echo "comment=$comment" >> "$GITHUB_OUTPUT"
        orven -C . theory diff "${options[@]}" --format github
