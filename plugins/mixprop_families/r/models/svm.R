input <- "matrix"

fit <- function(x, is_reference) {
  columns <- strongest(x, is_reference, 100)
  if (!length(columns)) {
    return(NULL)
  }
  y <- factor(is_reference)
  machine <- e1071::svm(
    x[, columns, drop = FALSE], y,
    scale = FALSE, fitted = FALSE, class.weights = length(y) / (2 * c(table(y)))
  )
  list(columns = columns, machine = machine)
}

score <- function(model, x) {
  if (is.null(model)) {
    return(ties(x))
  }
  labels <- stats::predict(model$machine, x[, model$columns, drop = FALSE], decision.values = TRUE)
  margins <- attr(labels, "decision.values")
  # The sign favours whichever label came first in the training rows.
  if (colnames(margins) == "TRUE/FALSE") margins else -margins
}
