needs_engine()

test_that("every built-in R family and example script works from R", {
  scripts <- list.files(system.file("families", package = "mixpropbridge"), full.names = TRUE)
  fit <- quick(families = c("r", scripts))
  expect_length(fit$families$family, 9)
  expect_true(all(fit$families$upper < 0.75))
  expect_true(all(check_family(scripts)$passed))
  expect_true(all(is.na(list_families()$unavailable)))
})

test_that("two functions are a family, and their model keeps its class", {
  pair <- list(
    fit = \(x, is_reference) lm(is_reference ~ ., x),
    score = \(model, x) predict(model, x)
  )
  fit <- quick(families = list(mine = pair, "linear"))
  expect_lt(fit$families$upper[fit$families$family == "mine"], 0.65)
})

test_that("a family sees names, factors and gaps as the user has them", {
  both <- lapply(samples(), function(table) {
    table$`a b` <- sample(c("x", "y", NA), nrow(table), TRUE)
    table$weight[1:100] <- NA
    table
  })
  seen <- NULL
  quick(both, by_size(function(x, is_reference) seen <<- x, max_rows = 50))
  expect_identical(nrow(seen), 50L)
  expect_identical(levels(seen$`a b`), c("x", "y"))
  expect_true(anyNA(seen$`a b`) && anyNA(seen$weight) && !any(is.nan(seen$weight)))
})

test_that("a family's warnings and errors name it, and the run goes on", {
  expect_warning(quick(families = by_size(\(...) warning("wobbly"))), "by_size: wobbly")
  fit <- quick(families = list(by_size(\(...) stop("no luck")), "r.glm"))
  expect_match(fit$notes, "by_size: no luck", all = FALSE)
  expect_lt(fit$upper, 0.65)
  expect_error(quick(families = by_size(\(...) stop("no luck"))), "no luck")
})

test_that("Ctrl-C inside a family interrupts the call, and the next call works", {
  skip_on_os("windows")
  pressing <- by_size(function(...) {
    tools::pskill(Sys.getpid(), tools::SIGINT)
    for (step in seq_len(1e9)) NULL
  })
  outcome <- tryCatch(quick(families = pressing), interrupt = \(condition) "interrupted")
  expect_identical(outcome, "interrupted")
  expect_lt(quick()$upper, 0.65)
})

test_that("the session's random numbers neither change the answer nor are changed", {
  both <- samples()
  noisy <- mixprop_family(\(...) runif(1), \(model, x) model * x$weight - x$size)
  first <- quick(both, noisy)
  set.seed(2, kind = "Wichmann-Hill")
  on.exit(RNGkind("default"))
  before <- .Random.seed
  expect_identical(quick(both, noisy)$rows, first$rows)
  expect_identical(.Random.seed, before)
})
