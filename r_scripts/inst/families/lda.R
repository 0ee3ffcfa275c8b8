# Shrunken linear discriminant analysis as a family: families = "lda.R"

# Ask for finite, scaled numbers: gaps are filled and flagged, and categories are 0/1 columns.
input <- "matrix"
max_rows <- 20000

fit <- function(x, is_reference) {
  centre <- function(rows) colMeans(x[rows, , drop = FALSE])
  centres <- rbind(centre(!is_reference), centre(is_reference))
  within <- x - centres[is_reference + 1, , drop = FALSE]
  covariance <- crossprod(within) / nrow(x) + diag(0.1, ncol(x))
  solve(covariance, centres[2, ] - centres[1, ])
}

score <- function(model, x) x %*% model
