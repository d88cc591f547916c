type: object
additionalProperties: false
properties:
  p_value:
    description: A gene is selected if its p-value is below this in all four tests of its branch.
    type: number
    exclusiveMinimum: 0
    maximum: 1
  min_fold:
    description: The least fold change of a selected gene; its class means differ by log2 of this or more.
    type: number
    minimum: 1
  variance_filter:
    description: The share of least variable genes that is not tested.
    type: number
    minimum: 0
    exclusiveMaximum: 1
  normality:
    description: A gene takes the tests for normal data if its Jarque-Bera p-value is at least this.
    type: number
    minimum: 0
    maximum: 1
  standardise:
    description: Test z-scores, as the paper does, rather than the values as they are.
    type: boolean
  permutations:
    description: Label permutations of the permutation t-test.
    type: integer
    minimum: 1
  sam_permutations:
    description: Label permutations of SAM.
    type: integer
    minimum: 1
  pearson:
    description: Correlate each gene with the label or, as the paper does, one class's values with the other's.
    enum: [label, classes]
  max_genes:
    description: Mine only this many of the selected genes, those of largest effect; null mines all.
    type: [integer, "null"]
    minimum: 1
  max_rules:
    description: The number of rules of highest support to keep for each class.
    type: integer
    minimum: 1
  min_support:
    description: The fewest training samples that a rule must match.
    type: integer
    minimum: 1
  vote:
    description: >-
      graded lets every rule vote by how far its conditions hold. paper counts only rules that match in full,
      and gives an unmatched sample a class that depends on the other samples being predicted.
    enum: [graded, paper]
