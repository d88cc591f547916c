description: Other data sets (YAML files or shipped names) on which the saved models are scored.
type: [array, "null"]
uniqueItems: true
items: {type: string}
