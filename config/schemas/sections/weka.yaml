description: Where Weka is.
type: object
additionalProperties: false
properties:
  jar: {description: "Unset, envs/weka.jar and Debian's jar are tried.", type: [string, "null"]}
  java: {description: Java 11 or later., type: string}
