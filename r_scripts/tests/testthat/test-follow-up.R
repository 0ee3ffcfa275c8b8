needs_engine()
fit <- through_disk(quick())

test_that("a saved result gives the share in each subgroup", {
  shares <- mixprop_by(fit, rep(c("like", "other"), c(160, 240)))
  expect_lt(max(abs(shares$kappa[match(c("like", "other"), shares[[1]])] - c(1, 0))), 0.15)
})

test_that("a saved result names the telling column", {
  expect_identical(mixprop_columns(fit)[[1]][1], "size")
})

test_that("a saved result writes its report", {
  path <- mixprop_report(fit, tempfile(fileext = ".html"))
  expect_match(readLines(path, warn = FALSE), "r.glm", all = FALSE, fixed = TRUE)
})
