description: Differential genes by the unified framework.
type: object
additionalProperties: false
properties:
  p_values:
    description: With `published`, the paper's R-test and fusion, whose p-values promise no error rate.
    enum: [calibrated, published]
  fdr:
    description: Genes are selected up to this q-value.
    type: number
    exclusiveMinimum: 0
    exclusiveMaximum: 1
  permutations:
    description: Draws of each null distribution behind the p-values.
    type: integer
    minimum: 20
  levels:
    description: How often the gene clusters are halved.
    type: integer
    minimum: 1
    maximum: 10
  stop_at_rise:
    description: Stop halving at the first rise of the Davies-Bouldin index.
    type: boolean
  free_theta1:
    description: Fit θ1 too, as the paper does. It can rank genes by low variance alone.
    type: boolean
