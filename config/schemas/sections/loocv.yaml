description: The DQB paper's leave-one-out study, written to results/<dataset>/dqb/loocv.tsv.
type: object
additionalProperties: false
properties:
  enabled: {description: Whether the whole run includes it. The file can be a target either way., type: boolean}
  items:
    description: The rule lengths to try in the published form.
    type: array
    uniqueItems: true
    items: {type: integer, minimum: 1, maximum: 50}
  runs: {description: Independent runs of the published form on each fold., type: integer, minimum: 1, maximum: 1000}
  protocols:
    description: Only `nested` estimates the accuracy on new samples, so it must be among them.
    type: array
    contains: {const: nested}
    uniqueItems: true
    items: {enum: [published, loocv, nested]}
  searches:
    description: The local searches to compare.
    type: array
    minItems: 1
    uniqueItems: true
    items: {enum: [dynamic, original]}
  jobs: {description: How many jobs share the held-out samples., type: integer, minimum: 1, maximum: 1000}
