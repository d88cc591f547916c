description: For each classifier, how often its whole CV is repeated on shuffled labels; 0 for never.
type: object
additionalProperties: false
properties:
  # Each classifier of rulomics/methods.py has a key like this one.
  weka: {type: integer, minimum: 0, maximum: 100000}
