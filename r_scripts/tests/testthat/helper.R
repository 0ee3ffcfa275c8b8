needs_engine <- function() {
  if (nzchar(Sys.getenv("MIXPROP_REQUIRE_ENGINE"))) engine()
  skip_if_not(engine_available(), "The Python engine is not installed")
}

# The first `n_like` rows are like the reference, and the others lie far off in `size`.
draw <- function(n_like, n_other = 0) {
  n <- n_like + n_other
  data.frame(size = rnorm(n, rep(c(0, 6), c(n_like, n_other))), weight = rnorm(n))
}

samples <- function() {
  set.seed(1)
  list(mixture = draw(160, 240), reference = draw(300))
}

expect_near_truth <- function(upper) expect_true(upper > 0.37 && upper < 0.55)

one_table <- function(both = samples()) {
  rbind(cbind(both$reference, status = "case"), cbind(both$mixture, status = "unknown"))
}

quick <- function(both = samples(), families = "r.glm", ...) {
  mixprop(mixture = both$mixture, reference = both$reference, families = families, ...)
}

by_size <- function(fit = \(x, is_reference) NULL, ...) {
  mixprop_family(fit, \(model, x) -x$size, name = "by_size", ...)
}

# Run a script in a new R or Python process, and return the lines that it prints.
in_child <- function(program, lines, arguments = character()) {
  script <- tempfile()
  writeLines(lines, script)
  system2(program, shQuote(c(script, arguments)), stdout = TRUE, env = "R_TESTS=")
}

in_new_r <- function(lines, ...) {
  in_child(file.path(R.home("bin"), "Rscript"), c("library(mixpropbridge)", lines), ...)
}

through_disk <- function(object) {
  path <- tempfile()
  saveRDS(object, path)
  readRDS(path)
}
