# What perfmine needs, for a machine without root or without apt:
#     conda env create --file environment.yml && conda activate perfmine
name: perfmine
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cmake >=3.18
  - make
  - pkg-config
  - glib >=2.56
  - gsl >=2.5
  - openblas
  - expat
  - jansson
  - yajl
  - nettle
  - libarchive
  - sqlite >=3.26
  - muparser
  - zlib
  - gnuplot >=5.2
