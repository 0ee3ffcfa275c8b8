# Naive Bayes as a family: families = "naive_bayes.R"
#
# `x` is a data frame under the user's own names. Categories are factors with the same levels in
# every call, and gaps are NA.

fit <- function(x, is_reference) {
  lapply(x, function(column) {
    breaks <- if (is.numeric(column)) unique(quantile(column, 1:7 / 8, na.rm = TRUE))
    counts <- table(cells(column, breaks), is_reference) + 1
    shares <- prop.table(counts, margin = 2)
    list(breaks = breaks, evidence = log(shares[, "TRUE"] / shares[, "FALSE"]))
  })
}

score <- function(model, x) {
  evidence <- Map(\(learnt, column) learnt$evidence[cells(column, learnt$breaks)], model, x)
  Reduce(`+`, evidence)
}

# Numbers fall into bins, and a gap is a cell of its own.
cells <- function(column, breaks) {
  if (is.numeric(column)) column <- cut(column, c(-Inf, na.omit(breaks), Inf))
  addNA(column)
}
