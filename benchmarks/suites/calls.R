# The R side of calls.py, on tables of the same recipe.
# Rscript calls.R SHAPE N_ROWS FAMILIES CALL...
# It prints the clock seconds of each call, start-up aside.

library(mixpropbridge)

arguments <- commandArgs(trailingOnly = TRUE)
shape <- arguments[1]
n_rows <- as.numeric(arguments[2])
families <- strsplit(arguments[3], ",")[[1]]

draw <- function(truth) {
  size <- length(truth)
  signal <- matrix(rnorm(4 * size), size) + 1.5 * !truth
  if (shape == "sparse") {
    return(cbind(pmax(signal, 0), Matrix::rsparsematrix(size, 9996, 0.002, rand.x = runif)))
  }
  n_noise <- c(numeric = 16, wide = 196, categorical = 6)[[shape]]
  rows <- as.data.frame(cbind(signal, matrix(rnorm(n_noise * size), size)))
  for (n_levels in if (shape == "categorical") seq(3, 48, 5)) {
    rows[[paste0("c", n_levels)]] <- factor(paste("level", seq_len(n_levels)))[
      sample.int(n_levels, size, replace = TRUE)
    ]
  }
  rows
}

set.seed(1)
truth <- runif(n_rows) < 0.6
y <- truth & runif(n_rows) < 2 / 3
reference <- draw(rep(TRUE, n_rows %/% 3))
mixture <- draw(truth[-seq_len(n_rows %/% 3)])
labelled <- if (shape == "categorical") draw(truth)
baseline <- lapply(1:3, function(batch) draw(rep(TRUE, min(n_rows / 10, 1000))))
scores <- runif(n_rows)^ifelse(y, 1, 2)

calls <- alist(
  estimate = mixprop(mixture = mixture, reference = reference, families = families),
  find_novelties = find_novelties(mixture = mixture, reference = reference, families = families),
  audit_labels = audit_labels(labelled, y, families = families),
  class_shares = class_shares(labelled, y, mixture = mixture, families = families),
  Monitor = check_batch(
    monitor(reference = reference, baseline = baseline, families = families), mixture
  ),
  PUClassifier = predict(pu_classifier(labelled, y, families = families), mixture),
  estimate_from_scores = estimate_from_scores(mixture = scores[!y], reference = scores[y])
)

biopsies <- breast_cancer()
invisible(mixprop(mixture = biopsies$mixture, reference = biopsies$reference, families = families))
for (call in calls[arguments[-(1:3)]]) cat(system.time(eval(call))[["elapsed"]], "\n")
