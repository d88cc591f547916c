description: One data set. It also takes the keys of settings.yaml and one section per file in sections/.
type: object
additionalProperties: false
properties:
  geo:
    description: A series or a curated data set, such as GSE10245 or GDS507.
    type: string
    pattern: "^([Gg][Ss][Ee]|[Gg][Dd][Ss])[0-9]+$"
  platform:
    description: A GEO platform, such as GPL96. It chooses among a series' platforms, and gives the symbols.
    type: string
    pattern: "^[Gg][Pp][Ll][0-9]+$"
  matrix:
    description: A table (TSV, CSV, xlsx), a GCT, h5ad, ARFF or GEO file, or a folder or pattern of per-sample files.
    type: string
  values_from:
    description: The column, or an h5ad file's layer, to read where each sample has several measures.
    type: string
  url:
    description: Where to download such a file from, starting with https:// or http://.
    type: string
    pattern: "^https?://"
  sha256:
    description: The SHA-256 of the file at `url`, as 64 hexadecimal digits.
    type: string
    pattern: "^[0-9a-fA-F]{64}$"
  mirror_path:
    description: The place of the file at `url` in a mirror.
    type: string
  simulate:
    description: Artificial data with the classes `experimental` and `control`.
    type: object
    additionalProperties: false
    properties:
      genes: {type: integer, minimum: 2}
      samples:
        description: The sizes of the two classes.
        type: array
        minItems: 2
        maxItems: 2
        items: {type: integer, minimum: 2}
      shifted: {description: The share of genes that differ., type: number, minimum: 0, maximum: 1}
      shift: {description: By how many standard deviations; 0 gives pure noise., type: number, minimum: 0}
      seed: {type: integer, minimum: 0}
  cohorts:
    description: Other data sets (YAML files or shipped names), which are joined and then left out one at a time.
    type: array
    minItems: 2
    maxItems: 200
    uniqueItems: true
    items: {type: string}
  samples:
    description: A sheet with a row for each sample, matched to the matrix by id.
    type: string
  id_from:
    description: The sheet's column of sample ids. Unset, it is the column that matches the matrix.
    type: string
  drop_unmatched:
    description: Leave out samples that are only in the matrix or only in the sheet, instead of stopping.
    type: boolean
  symbols:
    description: A table of gene ids and their symbols, or a GEO platform file.
    type: string
  organism:
    description: The species, as human, mouse, rat or a Latin name. Unset, GEO or the gene ids tell it.
    type: string
  also_on:
    description: A GEO platform, such as GPL96. Only genes that it measures too are used, so models carry over to it.
    type: string
    pattern: "^[Gg][Pp][Ll][0-9]+$"
  class_from:
    description: A column of the sheet; or a GEO characteristic, `title` or `source`.
    type: string
  classes:
    description: Each class's name with its value, its values or a pattern. Other samples are left out.
    type: object
    minProperties: 1
    propertyNames: {minLength: 1}
    additionalProperties:
      type: [string, array, object]
      minItems: 1
      items: {type: string}
      additionalProperties: false
      minProperties: 1
      properties:
        pattern: {description: A regular expression that is searched for in any letter case., type: string}
  keep:
    description: The samples to use, as fields with their value, their values or a pattern. All fields must match.
    type: object
    additionalProperties:
      type: [string, array, object]
      minItems: 1
      items: {type: string}
      additionalProperties: false
      minProperties: 1
      properties:
        pattern: {description: A regular expression that is searched for in any letter case., type: string}
  exclude:
    description: The ids of samples to leave out.
    type: array
    items: {type: string}
  case:
    description: The positive class.
    type: string
  expect:
    description: Each class's number of samples; reading stops if they differ.
    type: object
    additionalProperties: {type: integer, minimum: 1}
  group_from:
    description: The field that names each sample's patient. Unset, a field named like one is used; null, none.
    type: [string, "null"]
  group_pattern:
    description: A regular expression for the part of that field, or in its first brackets, that names the patient.
    type: string
  batch_from:
    description: The field, or the fields, that name each sample's batch; null says that there is none.
    type: [string, array, "null"]
    items: {type: string}
  cohort_from:
    description: The field that names each sample's study, in a matrix that joins several.
    type: string
  covariates:
    description: Fields that the gene test adjusts for, such as age and sex.
    type: [string, array]
    items: {type: string}
  kind:
    description: Unset, it is expression unless GEO says otherwise.
    enum: [expression, methylation]
  transform:
    description: What is done to the values; `auto` decides from their range.
    enum: [auto, none, log2, log2_floor, log2_plus_one, log_cpm, log2_counts, ln_counts, log10_counts, ct,
      m_value, m_value_percent]
  reference_genes:
    description: With `transform` ct, the genes whose mean is subtracted from each sample.
    type: array
    minItems: 1
    items: {type: string}
  methylation:
    description: The methylation data set, by name or YAML file, that is paired with this expression data set.
    type: string
