description: Networks of genes that predict each other's state.
type: object
additionalProperties: false
properties:
  targets:
    description: How many of the genes that best separate the classes are predicted, or their ids or symbols.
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
      With `published`, a gene that has no cut can be a source, which makes false hubs, and hundreds of samples
      give so many cuts that few edges remain.
    enum: [corrected, published]
  bootstraps:
    description: Resamples behind each edge's stability; 0 leaves it out.
    type: integer
    minimum: 0
  permutations:
    description: Shuffles of each target behind the estimate of false edges; 0 leaves it out.
    type: integer
    minimum: 0
