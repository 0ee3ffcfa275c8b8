# Helpers that every built-in model may call.

# The positions of at most `most` columns that vary, those first whose centre or spread differs
# most between the samples. This keeps wide tables quick.
strongest <- function(x, is_reference, most) {
  x <- data.matrix(x)
  x <- x - rep(colMeans(x, na.rm = TRUE), each = nrow(x))
  gaps <- is.na(x)
  x[gaps] <- 0
  label <- is_reference - mean(is_reference)
  agreement <- function(z) {
    spread <- colSums(z^2) - colSums(z)^2 / nrow(z)
    ifelse(spread > 1e-20, drop(crossprod(z, label))^2 / spread, -1)
  }
  strength <- pmax(agreement(x), agreement(abs(x)), if (any(gaps)) agreement(gaps) else -1)
  utils::head(order(-strength)[seq_len(sum(strength >= 0, na.rm = TRUE))], most)
}

# Labels a little short of 0 and 1, so that a logistic fit converges even on separable samples.
softened <- function(is_reference) ifelse(is_reference, 0.99, 0.01)

# With no column that varies there is no model, and all rows tie.
ties <- function(x) numeric(nrow(x))
