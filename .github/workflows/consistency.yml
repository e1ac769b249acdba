name: Consistency

on:
  pull_request:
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
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # The pull request's own version of the Action is what this job is meant to try.
      - uses: ./ # zizmor: ignore[self-repository]
