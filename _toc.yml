format: jb-book
root: chapters/index
parts:
  - caption: The paper
    chapters:
      - file: chapters/setup
      - file: chapters/divergence
      - file: chapters/gap-bound
      - file: chapters/excess-risk
      - file: chapters/example
      - file: chapters/explorer
  - caption: The appendices
    chapters:
      - file: chapters/proofs
      - file: chapters/general-losses
  - caption: Does it reproduce?
    chapters:
      - file: chapters/report
  - caption: Beyond the paper
    chapters:
      - file: chapters/slack
      - file: chapters/learners
      - file: chapters/unbounded
      - file: chapters/own-data
      - file: chapters/scale
  - caption: Reference
    chapters:
      - file: chapters/commands
      - file: chapters/parameters
      - file: chapters/api
      - file: chapters/limits
      - file: chapters/bibliography
