description: The rule panel.
type: object
additionalProperties: false
properties:
  max_genes:
    description: The most genes that the panel may read.
    type: [integer, "null"]
    minimum: 2
