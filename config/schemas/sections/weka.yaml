description: Where Weka is, and what it is given.
type: object
additionalProperties: false
properties:
  jar: {description: "Unset, envs/weka.jar and Debian's jar are tried.", type: [string, "null"]}
  java: {description: Java 11 or later., type: string}
  genes: {description: The most genes that its learners get; null for all selected., type: [integer, "null"], minimum: 2}
