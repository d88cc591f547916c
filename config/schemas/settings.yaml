description: Keys that both the run's config and a data set's YAML may hold.
properties:
  seed: {type: integer, minimum: 0, maximum: 4294967295}
  analyses:
    description: Also the rule learners of rulomics/methods.py.
    type: array
    uniqueItems: true
    items: {enum: [network, unified, enrichment]}
  comparators:
    description: Also the other classifiers of rulomics/methods.py. Unset, all run, and Weka is left out where it is not installed.
    type: [array, "null"]
    uniqueItems: true
    items: {enum: [weka]}
