input <- "matrix"

fit <- function(x, is_reference) {
  columns <- strongest(x, is_reference, 1000)
  if (!length(columns)) {
    return(list(columns = columns, slopes = numeric()))
  }
  y <- softened(is_reference)
  # glmnet wants two columns or more, so it gets a spare one.
  path <- glmnet::glmnet(
    cbind(x[, columns, drop = FALSE], 0), cbind(1 - y, y),
    family = "binomial", alpha = 0.5, nlambda = 20, lambda.min.ratio = 0.01
  )
  # AIC chooses the penalty, without the refits of cross-validation. An empty model orders nothing.
  aic <- stats::deviance(path) + 2 * path$df
  best <- order(path$df == 0, aic)[1]
  list(columns = columns, slopes = path$beta[seq_along(columns), best])
}

score <- function(model, x) x[, model$columns, drop = FALSE] %*% model$slopes
