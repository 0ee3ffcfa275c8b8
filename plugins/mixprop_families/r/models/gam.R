input <- "matrix"

fit <- function(x, is_reference) {
  columns <- strongest(x, is_reference, min(30, nrow(x) %/% 8 + 1))
  if (!length(columns)) {
    return(NULL)
  }
  data <- as.data.frame(x[, columns, drop = FALSE])
  # Each curve costs five coefficients and needs enough distinct values.
  can_bend <- names(data)[lengths(lapply(data, unique)) >= 12]
  curved <- utils::head(can_bend, min(10, nrow(x) %/% 30))
  terms <- c(sprintf('s(%s, bs = "cr", k = 6)', curved), setdiff(names(data), curved))
  data$y <- as.numeric(is_reference)
  # Least squares, because only the order matters and a logistic link takes many more passes.
  mgcv::gam(stats::reformulate(terms, "y", env = baseenv()), data = data)
}

score <- function(model, x) {
  if (is.null(model)) ties(x) else stats::predict(model, as.data.frame(x))
}
