name: everyagent
description: Checks that every agent's files are up to date, and runs the commit gate on the new commits.
inputs:
  working-directory:
    description: The folder that holds .everyagent/.
    default: .
  base:
    description: The commits after this one are checked. By default, those of the pull request or the push.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  check:
    description: With "false", everyagent is only installed.
    default: "true"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.15"
        update-environment: false
    - name: Install the everyagent that this action came with
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/everyagent"
        "$RUNNER_TEMP/everyagent/bin/pip" install --quiet "$GITHUB_ACTION_PATH/packages/core"
        mkdir -p "$RUNNER_TEMP/everyagent-bin"
        ln -sf "$RUNNER_TEMP/everyagent/bin/everyagent" "$RUNNER_TEMP/everyagent-bin/"
        echo "$RUNNER_TEMP/everyagent-bin" >> "$GITHUB_PATH"
    - name: Check
      if: inputs.check == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
      run: |
        status=0
        everyagent sync --check || status=$?
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          echo "::error::The commits were not checked. Give actions/checkout 'fetch-depth: 0'."
          exit 2
        fi
        # A new branch, a forced push and a scheduled run have no base.
        if ! git rev-parse --quiet --verify --end-of-options "$BASE^{commit}" > /dev/null; then
          echo "::warning::There is no base commit, so only HEAD is checked."
          BASE=HEAD~1
        fi
        everyagent check --trust --range="$BASE..HEAD" || status=$?
        exit "$status"
