description: The genes that classifiers may use. Each is a list of ids or symbols, or a file of them.
type: object
additionalProperties: false
properties:
  only: {description: Such as those that your assay measures., type: [array, string, "null"], minItems: 1, items: {type: string}}
  exclude: {type: [array, string, "null"], items: {type: string}}
