# Everything that hmmgenome stands on. The workflow runs its own copy of the package in it.
name: hmmgenome
channels:
  - conda-forge
dependencies:
  - python >=3.11,<3.14
  - biopython >=1.85
  - click >=8.2
  - jinja2 >=3.1
  - jsonschema >=4.18
  - numba >=0.61
  - numpy >=2.0
  - pandas >=2.2
  - psutil >=5.9
  - python-graphviz >=0.20
  - pyyaml >=6
  - starlette >=0.49.1
  - tqdm >=4.66
  - uvicorn >=0.30
  - xopen >=2.1
  - pip
  - pip:
      - igv-notebook>=0.6.2
      - pysam>=0.22
      - snakemake>=9
