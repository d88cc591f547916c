description: Interval rules from a bee colony.
type: object
additionalProperties: false
properties:
  items: {description: Genes in a rule; the committee drops those that add nothing., type: integer, minimum: 1, maximum: 50}
  form:
    description: A few open-ended rules a class that vote, or the paper's one rule a class, which does worse on new samples.
    enum: [committee, published]
  rules: {description: The most rules that a class has in the committee., type: integer, minimum: 1, maximum: 100}
  bees: {description: "The colony's size. Unset, 40 for the committee and 200 as published.", type: [integer, "null"], minimum: 4, maximum: 100000}
  cycles: {description: "The most cycles of a search. Unset, 20 for the committee and 2,500 as published.", type: [integer, "null"], minimum: 1}
  limit: {description: Failed trials after which a scout may replace a rule., type: integer, minimum: 1}
  search: {description: "The paper's dynamic local search, or the original one.", enum: [dynamic, original]}
  mix:
    description: In the published form, the share of fitness in a rule's weight. Unset, it is drawn at random.
    type: [number, "null"]
    minimum: 0
    maximum: 1
