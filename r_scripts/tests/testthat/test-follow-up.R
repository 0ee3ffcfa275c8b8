needs_engine()
fit <- through_disk(quick())

test_that("a saved result gives the share in each subgroup", {
  kind <- rep(c(7L, 9L), c(160, 240))
  shares <- mixprop_by(fit, kind)
  expect_identical(shares$subgroup, c(7L, 9L))
  expect_equal(shares$kappa, as.vector(tapply(fit$rows$p_reference, kind, mean)))
})

test_that("subgroups may come from a column that the formula left out", {
  data <- transform(one_table(), ward = rep(c("a", "b"), c(460, 240)))
  fit <- mixprop(status ~ size, data, reference_value = "case", families = "r.glm")
  expect_identical(
    mixprop_by(fit, "ward")[c("ward", "n_rows")],
    data.frame(ward = c("a", "b"), n_rows = c(160L, 240L))
  )
})

test_that("a saved result names the telling column", {
  expect_identical(mixprop_columns(fit)[[1]][1], "size")
})

test_that("a saved result gives its curve, and weights that pick out the other rows", {
  expect_named(mixprop_roc(fit), c("alpha", "beta", "estimate", "bound"))
  expect_gt(weighted.mean(samples()$mixture$size, mixprop_weights(fit)), 4.3)
})

test_that("a saved result writes its report", {
  path <- mixprop_report(fit, tempfile(fileext = ".html"))
  expect_match(readLines(path, warn = FALSE), "r.glm", all = FALSE, fixed = TRUE)
})
