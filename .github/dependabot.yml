version: 2
updates:
  - package-ecosystem: github-actions # the workflows and action.yml
    directory: /
    schedule: {interval: weekly}
    cooldown: {default-days: 7}
    groups:
      actions: {patterns: ["*"]}

  - package-ecosystem: pip # pyproject.toml and the Action's lock
    directories: [/, /action]
    schedule: {interval: weekly}
    cooldown: {default-days: 7}
    versioning-strategy: increase-if-necessary
    groups:
      libraries: {patterns: ["*"]}
