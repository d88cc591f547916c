description: The comparator `lasso`.
type: object
additionalProperties: false
properties:
  genes: {description: How many of the best genes it reads., type: integer, minimum: 1}
