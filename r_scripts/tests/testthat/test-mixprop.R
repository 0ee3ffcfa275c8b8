needs_engine()

test_that("the estimate and the bound are near the truth", {
  fit <- quick(families = NULL)
  expect_lt(abs(fit$kappa - 0.4), 0.08)
  expect_near_truth(fit$upper)
  expect_equal(min(fit$families$upper), fit$upper)
  expect_contains(fit$families$family, c("blend", "r.glm", "r.rpart", "linear"))
  expect_identical(fit$rows$row, 1:400)
  expect_gt(mean(fit$rows$p_reference[1:160]) - mean(fit$rows$p_reference[161:400]), 0.7)
})

test_that("R and Python give the same numbers", {
  both <- lapply(samples(), function(table) {
    n <- nrow(table)
    table$size <- round(table$size * 64) / 64
    table$weight <- replace(round(table$weight * 64) / 64, 1:9, NA)
    table$count <- replace(sample(50, n, TRUE), 5:12, NA)
    table$flag <- sample(c(TRUE, FALSE, NA), n, TRUE)
    table$`blood type` <- factor(sample(c("O", "B", "A", NA), n, TRUE), c("O", "B", "A"))
    table$town <- sample(c("Ayr", "Ely"), n, TRUE)
    table
  })
  paths <- vapply(both, function(table) {
    path <- tempfile()
    write.csv(table, path, row.names = FALSE)
    path
  }, "")
  script <- system.file("families", "naive_bayes.R", package = "mixpropbridge")
  families <- c("linear", "trees", "r.glm", "r.rpart", "r.ranger", script)
  printed <- in_child(reticulate::py_exe(), c(
    "import sys, pandas as pd, mixprop_bridge as mp",
    "mixture, reference = map(pd.read_csv, sys.argv[1:3])",
    "fit = mp.estimate(mixture=mixture, reference=reference, families=sys.argv[3:], rng=7)",
    "print(fit.kappa, *fit.families['upper'], *fit.rows['p_reference'], sep='\\n')"
  ), c(paths, families))

  fit <- quick(both, families, rng = 7)
  expect_true(all(is.na(fit$families$error)))
  expect_equal(
    c(fit$kappa, fit$families$upper, fit$rows$p_reference), as.numeric(printed),
    tolerance = 1e-9
  )
  expect_false("rpy2" %in% names(reticulate::import("sys")$modules))
})

test_that("a formula gives what the two tables give", {
  fit <- mixprop(status ~ size + weight, one_table(), reference_value = "case", families = "r.glm")
  expect_identical(fit[c("kappa", "upper")], quick()[c("kappa", "upper")])
  expect_identical(fit$rows$row, 301:700)
  expect_identical(is.na(augment(fit)$.p_reference), one_table()$status == "case")
})

test_that("a formula chooses and transforms columns, and keeps rows with gaps", {
  data <- transform(one_table(), leak = status == "case", weight = replace(weight, 400:420, NA))
  seen <- NULL
  spy <- by_size(function(x, is_reference) seen <<- union(seen, names(x)))
  fit <- mixprop(status == "case" ~ . - leak + I(size^2), data, families = spy)
  expect_setequal(seen, c("size", "weight", "I(size^2)"))
  expect_equal(fit$n_mixture, 400)
})

test_that("options pass through", {
  expect_gt(quick(confidence = 0.99)$upper, quick()$upper)
  expect_equal(quick(max_bias = 1.5)$upper, 1.5 * quick()$upper)
  expect_gt(quick(ignore = "size")$upper, 0.9)
  expect_identical(quick(rng = 3, n_jobs = 1)$run$seed, 3L)

  vc <- quick(families = "histogram", method = "vc", schedule = "weak")
  expect_equal(min(vc$levels$upper), vc$upper)

  pairs <- transform(one_table(), subject = (seq_len(700) + 1) %/% 2)
  pairs$site <- c("north", "south")
  fit <- function(...) {
    mixprop(status ~ size, pairs, reference_value = "case", families = "r.glm", ...)
  }
  expect_identical(fit(groups = "subject")$n_groups, 200L)
  expect_identical(fit(strata = "site")$strata$stratum, c("north", "south"))
})

test_that("matrices, sparse matrices and vectors are tables too", {
  dense <- lapply(samples(), \(table) unname(as.matrix(table)))
  forms <- list(dense, lapply(dense, Matrix::Matrix, sparse = TRUE), lapply(samples(), `[[`, 1))
  for (both in forms) {
    fit <- quick(both)
    expect_near_truth(fit$upper)
    expect_identical(nrow(augment(fit)), 400L)
  }
})

test_that("bad input is refused in plain words", {
  both <- samples()
  refused <- function(call, words) expect_error(call, words, class = "mixprop_input_error")
  refused(mixprop(both$mixture, both$reference), "Name both samples")
  refused(mixprop(mixture = both$mixture[1:3, ], reference = both$reference), "3 rows")
  refused(mixprop(~size, one_table()), "labels on its left")
  refused(mixprop(status ~ ., one_table(), reference_value = "cases"), "cases")
  refused(quick(families = "nothing"), "no family named")
  refused(quick(ignore = 1), "names, not numbers")
  both$mixture$notes <- as.list(1:400)
  refused(quick(both), "Column notes")
})

test_that("columns cross to Python and back with their gaps", {
  table <- data.frame(
    real = c(0.1, NA, -Inf), whole = 1:3, flag = c(TRUE, NA, FALSE), sure = c(TRUE, TRUE, FALSE),
    text = c("NA", NA, "na\u00efve"), level = factor(c("b", NA, "a"), c("b", "unused", "a"))
  )
  there <- function(x) reticulate::py_call(engine()$from_r, to_python(x))
  back <- function(x) from_python(engine()$to_r(there(x)))
  expect_identical(back(table), table)
  expect_identical(back(table[1, ]), table[1, ])
  expect_identical(back(data.frame(whole = c(1L, NA)))$whole, c(1, NA))
})

test_that("without the engine, the error says how to get it", {
  skip_on_os("windows")
  printed <- in_new_r(c(
    "reticulate::py_run_string(\"import sys; sys.modules['mixprop_bridge'] = None\")",
    "cat(engine_available(), tryCatch(list_families(), error = conditionMessage))"
  ))
  expect_match(printed[1], "^FALSE .*install_engine\\(\\)")
  expect_error(install_engine("mixprop"), "not a clone")
})
