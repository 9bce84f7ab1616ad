- id: harness
  name: harness verify
  description: Refuses a push unless every check is stable on the commit. Needs harness on PATH.
  entry: packaging/pre-push
  language: script
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
