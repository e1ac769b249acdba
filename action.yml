name: Sibling file consistency
description: Warns when a guard or flag reaches one sibling file and not the others, and hands over the patch.
branding:
  icon: copy
  color: yellow

inputs:
  rules:
    description: The rules file, from the repository's root. By default rules.yaml, else .github/rules.yaml.
    default: ""
  fail-on:
    description: The least severity that fails the check. One of error, warning and never.
    default: error
  comment:
    description: Whether to keep a comment on the pull request. Either true or false.
    default: "true"
  status:
    description: The name of the commit status. Empty for none.
    default: consistency
  workflow:
    description: The file name of the pull request's workflow, which a waiver runs again. Empty for none.
    default: consistency.yml
  token:
    description: Fetches the commits, and writes the comment and the status.
    default: ${{ github.token }}
  push-token:
    description: Pushes the commit of `/consistency fix`. With an App's token, CI starts on it. By default `token`.
    default: ""
  model:
    description: A language model to ask whether each change was forgotten. It is sent the code. By default none.
    default: ""
  model-url:
    description: The address of that model's chat completions API, up to `/chat/completions`.
    default: ""
  model-key:
    description: The key for that address, if it takes one. Give a secret.
    default: ""
  python:
    description: Your own Python, 3.11 or later with pip, as a command or an absolute path. By default one is set up.
    default: ""

outputs:
  errors:
    description: The number of errors that are not waived.
    value: ${{ steps.check.outputs.errors }}
  warnings:
    description: The number of warnings that are not waived.
    value: ${{ steps.check.outputs.warnings }}
  waived:
    description: The number of errors and warnings that are waived.
    value: ${{ steps.check.outputs.waived }}
  fixable:
    description: The number of findings that the patch mends.
    value: ${{ steps.check.outputs.fixable }}
  patch:
    description: The path of the patch, for `git apply` on the head. The file is empty if there is nothing to port.
    value: ${{ steps.check.outputs.patch }}
  json:
    description: The path of the JSON report.
    value: ${{ steps.check.outputs.json }}
  sarif:
    description: The path of the SARIF report.
    value: ${{ steps.check.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: python
      if: inputs.python == ''
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.14"
        update-environment: false

    # The workspace may hold the pull request's files. `-I` keeps it off Python's import path, and the steps run
    # elsewhere because Windows, or a PATH with `.`, would find a `git` in the current directory.
    - id: install
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ inputs.python || steps.python.outputs.python-path }}
        SET_UP: ${{ steps.python.outputs.python-path }}
        PIP_ROOT_USER_ACTION: ignore
      run: |
        # What `update-environment: false` leaves out. In a container or on your own runner, Python cannot start without.
        if [[ -n $SET_UP && $RUNNER_OS == Linux ]]; then
          export LD_LIBRARY_PATH="${SET_UP%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        fi
        echo "library-path=${LD_LIBRARY_PATH:-}" >> "$GITHUB_OUTPUT"
        if ! "$PYTHON" -I -c 'import sys, pip; sys.exit(sys.version_info < (3, 11))'; then
          echo "::error::This Action needs Python 3.11 or later, with pip. Name one in the input 'python'."
          exit 2
        fi
        libraries="$RUNNER_TEMP/consistency-libraries-$RANDOM$RANDOM"
        "$PYTHON" -I -m pip install --quiet --disable-pip-version-check \
          --require-hashes --only-binary :all: --no-deps --no-compile \
          --target "$libraries" --requirement "$GITHUB_ACTION_PATH/action/requirements.txt"
        echo "libraries=$libraries" >> "$GITHUB_OUTPUT"

    - id: check
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ inputs.python || steps.python.outputs.python-path }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.library-path }}
        LIBRARIES: ${{ steps.install.outputs.libraries }}
        GITHUB_TOKEN: ${{ inputs.token }}
        CONSISTENCY_PUSH_TOKEN: ${{ inputs.push-token }}
        RULES: ${{ inputs.rules }}
        FAIL_ON: ${{ inputs.fail-on }}
        COMMENT: ${{ inputs.comment }}
        STATUS: ${{ inputs.status }}
        WORKFLOW: ${{ inputs.workflow }}
        MODEL: ${{ inputs.model }}
        OPENAI_BASE_URL: ${{ inputs.model-url }}
        OPENAI_API_KEY: ${{ inputs.model-key }}
      run: |
        "$PYTHON" -I -S "$GITHUB_ACTION_PATH/action/launch.py" "$LIBRARIES" github --defer-to-status --model="$MODEL" \
          --rules="$RULES" --fail-on="$FAIL_ON" --comment="$COMMENT" --status="$STATUS" --workflow="$WORKFLOW"
