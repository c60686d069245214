- id: orven
  name: Orven claims
  description: Fails if the commit makes a claim fail or go stale, or deletes a claim, a refutation or a tombstone.
  entry: orven theory diff HEAD --staged --fail-on regression
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
