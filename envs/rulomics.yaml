# What the analysis needs, for those who use conda in place of uv. From the top of a checkout:
#   conda env create --name rulomics --file envs/rulomics.yaml
#   conda run --name rulomics pip install .
# The second command adds rulomics itself, and Snakemake, which conda-forge lacks.
channels: [conda-forge, nodefaults]
dependencies:
  - python >=3.11
  - geoparse
  - jinja2
  - jsonschema
  - matplotlib-base
  - networkx
  - numba
  - numpy
  - openpyxl
  - pandas
  - pip
  - platformdirs
  - pyarrow
  - python-isal
  - pyyaml
  - requests
  - scikit-learn >=1.6
  - scipy
  - statsmodels
  - tqdm
  - typer
