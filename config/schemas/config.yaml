description: The run's config. It also takes the keys of settings.yaml and one section per file in sections/.
type: object
additionalProperties: false
properties:
  datasets:
    description: Names in config/datasets/, or paths to YAML files.
    type: array
    minItems: 1
    items: {type: string}
  mirror:
    description: A folder or URL that is read in place of the public hosts.
    type: [string, "null"]
  cache:
    description: The folder that keeps downloads.
    type: string
  papers:
    description: Settings of `snakemake papers`.
    type: object
    additionalProperties: false
    properties:
      reduced: {description: Far fewer runs and cycles than the papers used; for testing., type: boolean}
      datasets:
        description: Your own YAML files for the data that is not shipped, or whose shipped labels are a guess.
        type: object
        additionalProperties: false
        properties:
          gastric: {type: string}
          gse31699_expression: {type: string}
          gse31699_methylation: {type: string}
      kegg: {description: "Download KEGG, which needs a licence outside academia.", type: boolean}
