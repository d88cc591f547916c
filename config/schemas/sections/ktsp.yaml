description: The comparator `ktsp`.
type: object
additionalProperties: false
properties:
  genes: {description: How many of the best genes it reads., type: integer, minimum: 1}
