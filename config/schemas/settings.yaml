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
  prevalence:
    description: The share of cases where the test would be used, for predictive values.
    type: [number, "null"]
    exclusiveMinimum: 0
    exclusiveMaximum: 1
  no_call_below:
    description: The panel gives no call where the called class's score is lower.
    type: [number, "null"]
    exclusiveMinimum: 0
    exclusiveMaximum: 1
