description: For each classifier, how often its whole CV is repeated on shuffled labels; 0 for never.
type: object
additionalProperties: false
properties:
  panel: &count {type: integer, minimum: 0, maximum: 100000}
  statbicrm: *count
  dqb: *count
  svm: *count
  forest: *count
  weka: *count
