input <- "matrix"

fit <- function(x, is_reference) {
  columns <- strongest(x, is_reference, min(50, nrow(x) %/% 4 + 1))
  model <- stats::glm.fit(
    cbind(1, x[, columns, drop = FALSE]), softened(is_reference),
    family = stats::quasibinomial(), control = list(epsilon = 1e-4, maxit = 50)
  )
  slopes <- model$coefficients[-1]
  list(columns = columns, slopes = replace(slopes, is.na(slopes), 0))
}

score <- function(model, x) x[, model$columns, drop = FALSE] %*% model$slopes
