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

test_that("follow-up calls read the rows as the first call did", {
  data <- transform(one_table(), person = seq_len(700) %/% 2, ward = rep(c("a", "b"), 350))
  fit <- through_disk(mixprop(
    status ~ ., data,
    reference_value = "case", families = "linear", groups = "person", ignore = "ward"
  ))
  columns <- mixprop_columns(fit)
  expect_identical(columns$column, c("size", "weight"))
  expect_equal(as.numeric(columns$mixture[1]), sort(data$size[301:700])[200], tolerance = 1e-3)
})

test_that("a saved list of novel rows reports its columns", {
  both <- samples()
  found <- find_novelties(mixture = both$mixture, reference = both$reference, families = "linear")
  columns <- mixprop_columns(through_disk(found))
  listed <- sort(both$mixture$size[found$rows$novel])
  expect_equal(as.numeric(columns$mixture[1]), listed[(length(listed) + 1) %/% 2], tolerance = 1e-3)
})

test_that("the engine's part of a result holds no second copy of the cells", {
  set.seed(1)
  both <- lapply(c(mixture = 1, reference = 0), \(mean) matrix(rnorm(1e5, mean), ncol = 200))
  expect_lt(length(attr(quick(both, "linear"), "saved")), object.size(both) / 4)
})

test_that("a result from files outlives them", {
  paths <- lapply(samples(), \(table) {
    path <- tempfile(fileext = ".csv")
    write.csv(table, path, row.names = FALSE)
    path
  })
  fit <- quick(paths, "linear")
  unlink(unlist(paths))
  expect_identical(mixprop_columns(fit)$column, c("size", "weight"))
})

test_that("a matrix keeps its columns' names and its gaps", {
  both <- samples()
  both$mixture$weight[1] <- NA
  expect_identical(mixprop_columns(quick(lapply(both, as.matrix))), mixprop_columns(quick(both)))
})
