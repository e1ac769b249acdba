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

  runners:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: windows-latest
          - os: macos-latest
          - os: macos-15-intel
          - {os: ubuntu-latest, container: "buildpack-deps:noble-scm"}
          - {os: ubuntu-latest, container: "python:3.11", python: python3}
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }} # zizmor: ignore[unpinned-images]
    permissions:
      contents: read
      pull-requests: read # the waivers
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository]
        with:
          python: ${{ matrix.python }}
          fail-on: never # it still fails if it cannot run
          comment: false
          status: ""
