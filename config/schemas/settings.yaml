description: Keys that both the run's config and a data set's YAML may hold.
properties:
  seed: {type: integer, minimum: 0, maximum: 4294967295}
  analyses:
    type: array
    uniqueItems: true
    items: {enum: [statbicrm, dqb, panel, network, unified, enrichment]}
  comparators:
    description: Unset, all three run, and Weka is left out where it is not installed.
    type: [array, "null"]
    uniqueItems: true
    items: {enum: [weka, svm, forest]}
