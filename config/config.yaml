# Every default. A data set's own YAML can override any key from `seed` on.

# Names in config/datasets/, or paths to your own YAML files.
datasets: [golub]

# A folder or URL that is read in place of the public hosts.
mirror: null
# Where downloads are kept, relative to the working directory.
cache: resources/downloads

seed: 0
analyses: [statbicrm, dqb, panel, network, unified, enrichment]

cv:
  folds: 4
  repeats: 10
  protocols: [nested]
  jobs: 1

permutations: {panel: 200, statbicrm: 20, dqb: 20}

# Left unset, all three run, and Weka is left out where it is not installed.
comparators: null
weka: {jar: null, java: java, genes: 500}

statbicrm: {p_value: 0.05, variance_filter: 0.1, permutations: 1000, sam_permutations: 100, max_rules: 1000}
dqb: {items: 2}
loocv: {enabled: false}
panel: {}
network: {targets: 20, alpha: 0.8, treatment: corrected, bootstraps: 100, permutations: 20}
unified: {p_values: calibrated, fdr: 0.05}
enrichment: {gene_sets: null, test: hypergeometric, fdr: 0.05, min_size: 5, max_size: 500}
