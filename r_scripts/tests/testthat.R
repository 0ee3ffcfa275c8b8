library(testthat)
library(mixpropbridge)

test_check("mixpropbridge")
