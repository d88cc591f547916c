description: Repeated, stratified, grouped cross-validation.
type: object
additionalProperties: false
properties:
  folds: {description: Lowered to the size of the smallest class., type: integer, minimum: 2}
  repeats: {type: integer, minimum: 1, maximum: 1000}
  protocols:
    description: "`nested` always runs. `published` selects genes on all samples first, and is optimistic."
    type: array
    uniqueItems: true
    items: {enum: [nested, published]}
  jobs: {description: The number of jobs that share each method's folds and permutations., type: integer, minimum: 1, maximum: 1000}
