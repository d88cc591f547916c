description: Where Weka is, and what it is given.
type: object
additionalProperties: false
properties:
  jar: {description: "Unset, envs/weka.jar and Debian's jar are tried.", type: [string, "null"]}
  java: {description: Java 11 or later., type: string}
  genes:
    description: The most genes that its learners get; a number, auto, or null for all that are selected.
    type: [integer, string, "null"]
    pattern: "^auto$"
    minimum: 2
  balanced: {description: Whether its scores are weighed against the classes' shares in training., type: boolean}
