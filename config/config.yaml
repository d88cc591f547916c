# Every default; docs/config.md and config/schemas/ explain the keys.

# Names in config/datasets/, or paths to your own YAML files.
datasets: [golub]
# A folder or URL that is read in place of the public hosts.
mirror: null
# Where downloads are kept, relative to the working directory.
cache: resources/downloads
# `snakemake papers`.
papers:
  reduced: false  # far less effort than the papers, for testing
  datasets: {}    # your own YAML files for gastric, gse31699_expression and gse31699_methylation
  kegg: false     # download KEGG, which needs a licence outside academia

# A data set's own YAML can override any key from here on.

seed: 0
analyses: [statbicrm, dqb, panel, network, unified, enrichment]
# Any of svm, forest, lasso, ktsp and weka. Unset, all run, and Weka is left out where it is not installed.
comparators: null
# Published ones to compare with, such as {sweeney3: {up: [GBP5, DUSP3], down: [KLF2]}}.
signatures: {}
prevalence: null     # the share of cases where the test would be used, for predictive values
no_call_below: null  # the panel gives no call where the called class's score is lower

# The genes that classifiers may use: lists of ids or symbols, or files of them.
genes:
  only: null
  exclude: null

cv:
  folds: 4
  repeats: 10
  protocols: [nested]  # add `published` to see the papers' optimistic figure too
  jobs: 1              # jobs per classifier, for clusters

# How often each classifier's CV is repeated on shuffled labels.
permutations:
  panel: 200
  statbicrm: 20
  dqb: 20

svm:
  genes: 500

forest:
  genes: 500
  trees: 200

lasso:
  genes: 500

ktsp:
  genes: 200

weka:
  jar: null   # unset: envs/weka.jar, else Debian's
  java: java
  genes: auto     # 500, and fewer above 400 samples; null: all that StatBicRM selects
  balanced: true  # false: Weka's own calls, which favour a large class

panel:
  max_genes: null  # unset: 10 for two classes, 8 a class for more
  include: null  # a list of genes that it must read
  sensitivity: null  # a target for this or for specificity, such as 0.95, sets the threshold
  specificity: null

statbicrm:
  # Gene selection, for genes.tsv too.
  p_value: 0.05
  min_fold: 1.0
  variance_filter: 0.1
  normality: 0.05
  standardise: true
  permutations: 1000
  sam_permutations: 100
  # Rules.
  max_genes: null
  max_rules: 1000
  min_support: 2
  vote: graded

dqb:
  items: 2
  form: committee
  rules: 5
  bees: null    # unset: 40 for the committee, 200 as published
  cycles: null  # unset: 20 for the committee, 2,500 as published
  limit: 10
  search: dynamic

# The DQB paper's leave-one-out study.
loocv:
  enabled: false
  items: [1, 2, 3]
  runs: 30
  protocols: [published, loocv, nested]
  searches: [dynamic, original]
  jobs: 1  # jobs that share the held-out samples

network:
  targets: 20  # how many of the best genes, or a list of ids and symbols
  alpha: 0.8
  alphas: [1.0, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7]
  treatment: corrected
  bootstraps: 100
  permutations: 20

unified:
  p_values: calibrated
  fdr: 0.05
  permutations: 200
  levels: 6

enrichment:
  gene_sets: null  # library names or GMT files; unset: GO and Reactome, if they can be had
  test: hypergeometric
  fdr: 0.05
  min_size: 5
  max_size: 500
  hosts: {}
