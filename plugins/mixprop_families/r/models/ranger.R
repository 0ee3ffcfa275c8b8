input <- "matrix"

fit <- function(x, is_reference) {
  columns <- strongest(x, is_reference, 200)
  if (!length(columns)) {
    return(NULL)
  }
  # On 0/1 labels, regression trees split as probability trees do and are smaller.
  forest <- ranger::ranger(
    x = x[, columns, drop = FALSE], y = as.numeric(is_reference),
    num.trees = 100, min.node.size = 20, oob.error = FALSE, num.threads = 1, verbose = FALSE
  )
  list(columns = columns, forest = forest)
}

score <- function(model, x) {
  if (is.null(model)) {
    return(ties(x))
  }
  x <- x[, model$columns, drop = FALSE]
  stats::predict(model$forest, x, num.threads = 1, verbose = FALSE)$predictions
}
