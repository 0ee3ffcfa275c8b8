needs_engine()
fit <- quick()

test_that("print and summary give the bound with its conditions", {
  expect_output(print(fit), "At most")
  expect_output(print(fit), "rows are independent")
  expect_output(print(summary(fit)), "r.glm")
})

test_that("the interval is one-sided, at the level of the fit", {
  expect_identical(coef(fit), c(kappa = fit$kappa))
  expect_identical(confint(fit)["kappa", ], c(`0 %` = 0, `95 %` = fit$upper))
  expect_error(confint(fit, level = 0.9), "confidence = 0.9")
  expect_error(tidy(fit, conf.level = 0.9), "confidence = 0.9")
})

test_that("the tidiers use broom's names", {
  expect_identical(
    tidy(fit),
    data.frame(term = "kappa", estimate = fit$kappa, conf.low = 0, conf.high = fit$upper)
  )
  expect_equal(glance(fit)[c("conf.high", "nobs")], data.frame(conf.high = fit$upper, nobs = 700))
  expect_identical(augment(fit), cbind(samples()$mixture, .p_reference = fit$rows$p_reference))
  expect_error(augment(fit, iris), "400 rows")
})

test_that("plot draws on R's device and leaves its settings alone", {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  grDevices::dev.control("enable")
  margins <- par("mar")
  plot(fit)
  drawn <- vapply(grDevices::recordPlot()[[1]], \(step) c(step[[2]][[1]]$name, "")[1], "")
  expect_contains(drawn, "C_raster")
  expect_identical(par("mar"), margins)
})

test_that("a saved result works in a new session, without Python", {
  path <- tempfile()
  saveRDS(fit, path)
  printed <- in_new_r(c(
    "fit <- readRDS(commandArgs(TRUE))",
    "text <- capture.output(summary(fit), augment(fit))",
    "cat(sprintf('%.17g', tidy(fit)$conf.high), reticulate::py_available(), sep = '\\n')"
  ), path)
  expect_identical(printed, c(sprintf("%.17g", fit$upper), "FALSE"))
  expect_identical(through_disk(fit), fit)
})
