# Python and R together. `make test` builds this and installs the checkout into it.
name: mixprop
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11  # the oldest that the package supports
  - pip
  - rpy2 >=3.6,<4
  - r-base >=4.4,<4.6
  # The R families
  - r-e1071
  - r-glmnet
  - r-mgcv
  - r-ranger
  - r-rpart
  # The R package and its checks
  - r-generics
  - r-lintr >=3.2,<4
  - r-matrix
  - r-reticulate >=1.41,<2
  - r-roxygen2
  - r-testthat >=3.2,<4
