description: Networks of genes that predict each other's state.
type: object
additionalProperties: false
properties:
  targets:
    description: How many of the best differential genes are predicted, or their ids or symbols.
    type: [integer, array]
    minimum: 1
    minItems: 1
    items: {type: string}
  alpha:
    description: The confidence at which nodes, modules, patterns, GraphML and figures are made.
    type: number
    exclusiveMinimum: 0
    maximum: 1
  alphas:
    description: Further confidences, at which edges, degrees, tests and false edges are listed.
    type: array
    items: {type: number, exclusiveMinimum: 0, maximum: 1}
  treatment:
    description: >-
      `published` is the paper's method to the letter. Its edges are not tested within the classes, and a gene
      that has no cut can be a source, which makes false hubs.
    enum: [corrected, published]
  bootstraps:
    description: Resamples behind each edge's stability; 0 leaves it out.
    type: integer
    minimum: 0
  permutations:
    description: Shuffles of each target within its classes, which an edge must beat; 0 keeps every edge.
    type: integer
    minimum: 0
