- id: consistency
  name: consistency
  description: Finds the guard or flag that a change gave to only one of several sibling files.
  entry: consistency check --pre-commit
  language: python
  # The rules name the files, and a deleted one counts too.
  pass_filenames: false
  always_run: true
  verbose: true # or pre-commit hides the warnings of a hook that passes
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
