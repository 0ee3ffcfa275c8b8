needs_engine()

test_that("scores and p-values give a share", {
  both <- lapply(samples(), \(table) -table$size)
  from_scores <- estimate_from_scores(mixture = both$mixture, reference = both$reference)
  from_law <- estimate_from_scores(mixture = both$mixture, reference = pnorm)
  expect_near_truth(from_scores$upper)
  expect_near_truth(from_law$upper)
  from_p <- estimate_from_scores(mixture = pnorm(both$mixture), reference = punif)
  expect_identical(glance(from_p), glance(from_law))
})

test_that("novel rows are found", {
  both <- samples()
  found <- find_novelties(mixture = both$mixture, reference = both$reference, families = "r.glm")
  expect_gt(mean(augment(found)$.novel[161:400]), 0.95)
  expect_lt(mean(augment(found)$.novel[1:160]), 0.35)
  expect_identical(glance(found)$n_novel, sum(found$rows$novel))
})

test_that("a saved monitor raises an alarm for a changed batch", {
  set.seed(1)
  baseline <- replicate(19, draw(100), simplify = FALSE)
  watch <- through_disk(monitor(reference = draw(600), baseline = baseline, families = "r.glm"))
  checks <- list(check_batch(watch, draw(100), "quiet"), check_batch(watch, draw(60, 40), "loud"))
  expect_identical(vapply(checks, `[[`, NA, "alarm"), c(FALSE, TRUE))
  expect_identical(tail(timeline(watch, checks)$batch, 2), c("quiet", "loud"))
  expect_output(print(checks[[2]]), "loud")
})

test_that("wrong labels are counted and found", {
  set.seed(1)
  data <- cbind(draw(300, 300), label = factor(rep(c("small", "large"), c(270, 330))))
  audit <- audit_labels(label ~ ., data, families = "r.glm")
  expect_lt(abs(audit$n_wrong - 30), 15)
  expect_gte(audit$at_most, 30)
  expect_lt(abs(audit$flip_rates["small", "large"] - 0.1), 0.05)
  expect_gt(mean(augment(audit)$.suggested[271:300] == "small"), 0.8)
  expect_identical(audit_labels(data[1:2], data$label, families = "r.glm")$n_wrong, audit$n_wrong)
})

test_that("class shares are named by class", {
  set.seed(1)
  data <- cbind(draw(300, 300), label = rep(c("small", "large"), each = 300))
  shares <- class_shares(label ~ size, data, mixture = draw(100, 300), families = "r.glm")$shares
  expect_lt(max(abs(shares[c("small", "large")] - c(0.25, 0.75))), 0.06)
})

test_that("a classifier of R functions predicts in a new session", {
  pair <- mixprop_family(\(x, is_reference) lm(is_reference ~ ., x), \(model, x) predict(model, x))
  model <- pu_classifier(status ~ ., one_table(), reference_value = "case", families = pair)
  new <- data.frame(size = c(0, 6), weight = 0)
  expect_identical(predict(model, new), c(TRUE, FALSE))

  path <- tempfile()
  saveRDS(list(model, new, type = "prob"), path)
  printed <- in_new_r("cat(do.call(predict, readRDS(commandArgs(TRUE))), sep = '\\n')", path)
  expect_equal(as.numeric(printed), predict(model, new, type = "prob"), tolerance = 1e-6)
})
