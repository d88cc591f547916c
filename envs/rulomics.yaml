# What the analysis needs, for those who use conda in place of uv. From the top of a checkout:
#   conda env create --name rulomics --file envs/rulomics.yaml
#   conda run --name rulomics pip install .
# The second command adds rulomics itself, and Snakemake, which conda-forge lacks.
channels: [conda-forge]
dependencies:
  - python >=3.11
  - geoparse >=2.0.4
  - itables >=2.5,<3
  - jinja2 >=3.1.4
  - jsonschema >=4.18
  - matplotlib-base >=3.9
  - networkx >=3.2
  - numba >=0.62.1
  - numpy >=2.0
  - openpyxl >=3.1.2
  - pandas >=2.2.2
  - pip
  - platformdirs >=4.2
  - plotly >=6.0
  - pyarrow >=17
  - python-isal >=1.6
  - pyyaml >=6.0.1
  - requests >=2.32.3
  - scikit-learn >=1.8
  - scipy >=1.15
  - tenacity >=9.1.4
  - threadpoolctl >=3.5
  - tqdm >=4.66
  - typer >=0.16
