description: The comparator `forest`.
type: object
additionalProperties: false
properties:
  genes: {description: How many of the best genes it reads., type: integer, minimum: 1}
  trees: {type: integer, minimum: 1}
