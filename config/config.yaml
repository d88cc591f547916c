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
weka: {jar: null, java: java}

statbicrm: {}
dqb: {}
panel: {}
network: {}
unified: {}
enrichment: {}
