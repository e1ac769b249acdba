name: Consistency

on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # `edited` covers a new base branch
  merge_group:

permissions: {}

jobs:
  siblings:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # the comment
      statuses: write # the `consistency` status
    steps:
      - uses: OWNER/consistency@REF
        with:
          fail-on: error
