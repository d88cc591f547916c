description: One data set. It also takes the keys of settings.yaml and one section per file in sections/.
type: object
additionalProperties: false
properties:
  matrix: {type: string}
  samples: {type: string}
  class_from: {type: string}
