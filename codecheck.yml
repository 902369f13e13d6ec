---
# No CODECHECK has taken place, so there is no checker and no report.
version: https://codecheck.org.uk/spec/config/1.0/

# `make book` recreates every file.
manifest:
  - file: figures/figure1.svg
    comment: Figure 1 of the paper, reconstructed
  - file: figures/figure1.csv
    comment: The data of Figure 1
  - file: figures/figure2.svg
    comment: Figure 2 of the paper as its formula gives it, and with the weights of (6) swapped
  - file: figures/figure2.csv
    comment: The data of Figure 2, for the formula as printed

paper:
  title: Information-Theoretic Bounds on Transfer Generalization Gap Based on Jensen-Shannon Divergence
  authors:
    - name: Sharu Theresa Jose
    - name: Osvaldo Simeone
  reference: https://arxiv.org/abs/2010.09484v4

source: An independent reproduction. The paper's authors had no part in this code.
