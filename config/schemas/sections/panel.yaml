description: The rule panel.
type: object
additionalProperties: false
properties:
  max_genes:
    description: The most genes that the panel may read.
    type: [integer, "null"]
    minimum: 2
  include:
    description: Genes that the panel must read, by symbol or id.
    type: [array, "null"]
    items: {type: [string, integer]}
  sensitivity:
    description: The share of new cases that the panel is to find. It sets the threshold.
    type: [number, "null"]
    exclusiveMinimum: 0
    exclusiveMaximum: 1
  specificity:
    description: The share of new controls that the panel is to clear, in place of a sensitivity.
    type: [number, "null"]
    exclusiveMinimum: 0
    exclusiveMaximum: 1
