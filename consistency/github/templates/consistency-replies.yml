name: Consistency replies

# These events carry a token that can write. Neither job checks out or runs the pull request's code.
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [Consistency]
    types: [completed]
  issue_comment:
    types: [created, edited, deleted]

permissions: {}

jobs:
  fork:
    if: >-
      github.event.workflow_run.event == 'pull_request'
      && github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # the comment
      statuses: write # the `consistency` status
    steps:
      - uses: OWNER/consistency@REF
        with:
          fail-on: error

  command:
    if: >-
      github.event.issue.pull_request
      && (contains(github.event.comment.body, '/consistency')
      || contains(github.event.changes.body.from, '/consistency'))
    runs-on: ubuntu-latest
    permissions:
      actions: write # re-runs the check after `/consistency waive`
      contents: write # commits `/consistency fix`
      pull-requests: write # the comment and replies
      statuses: write # the `consistency` status
    steps:
      - uses: OWNER/consistency@REF
        with:
          fail-on: error
