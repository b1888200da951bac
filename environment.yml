# Create it from the repository's root: conda env create -f environment.yml
name: lipbook
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.15
  - pip
  - pip:
      # pyproject.toml lists the libraries, all of them available as wheels.
      - --constraint constraints.txt
      - --editable .[dev]
