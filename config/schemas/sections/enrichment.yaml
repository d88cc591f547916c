description: Terms that the differential genes, the genes of rules and those of network modules share.
type: object
additionalProperties: false
properties:
  gene_sets:
    description: >-
      Paths of GMT files, or library names: go_bp, go_cc, go_mf, kegg (each also with _mouse or _rat) and
      reactome. Unset, the organism's GO libraries and, for humans, reactome are used, if they can be had.
    type: [array, "null"]
    minItems: 1
    uniqueItems: true
    items: {type: string, minLength: 1}
  test:
    description: The test that decides which terms are significant. EASE is the more cautious.
    enum: [hypergeometric, ease]
  fdr:
    description: The false discovery rate of the significant terms, over all lists and libraries together.
    type: number
    exclusiveMinimum: 0
    maximum: 1
  min_size:
    description: Terms with fewer of the measured genes are not tested.
    type: integer
    minimum: 1
  max_size:
    description: Nor are those with more.
    type: [integer, "null"]
    minimum: 1
  hosts:
    description: Addresses in place of the usual ones, such as that of a dated GO release.
    type: object
    additionalProperties: false
    properties:
      go: {type: string, pattern: "^https?://"}
      reactome: {type: string, pattern: "^https?://"}
      kegg: {type: string, pattern: "^https?://"}
