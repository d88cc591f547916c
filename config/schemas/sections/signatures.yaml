description: Published signatures by name, which are scored on the same folds as the rules.
type: object
propertyNames:
  description: A signature's name has only letters, digits, - and _.
  pattern: "^[A-Za-z0-9_-]{1,60}$"
additionalProperties:
  type: object
  additionalProperties: false
  minProperties: 1
  properties:
    up: {description: Symbols or ids of the genes that are higher in the case., type: array, items: {type: string}}
    down: {description: Those that are lower., type: array, items: {type: string}}
