#' Count and find wrong labels
#'
#' @param x A formula such as `label ~ .`, or a table of features.
#' @param y With a table, the labels.
#' @param ... Options, by name: `families`, `confidence`, `ignore`, `keep`, `rng`, `n_jobs` and
#'   `progress`. See [mixprop()].
#' @param data With a formula, the data frame.
#' @return A list with the estimate `n_wrong`, the proven `at_most`, the matrix `flip_rates` (true
#'   by observed), and the data frames `classes` and `rows`, which has `p_wrong` and `suggested`.
#'   See [mixprop-methods].
#' @examplesIf engine_available()
#' flowers <- iris
#' flowers$Species[1:6] <- "virginica"
#' audit <- audit_labels(Species ~ ., data = flowers, families = "linear")
#' audit
#' head(audit$rows[order(-audit$rows$p_wrong), ])
#' @export
audit_labels <- function(x, y = NULL, ..., data = NULL) {
  table <- labelled(x, y, data, list(...))
  audit <- call_engine("audit_labels", list(table$x, table$y), list(...))
  rates <- audit$flip_rates
  audit$flip_rates <- as.matrix(rates[-1])
  dimnames(audit$flip_rates) <- list(true = rates[[1]], observed = names(rates)[-1])
  as_result(audit, "mixprop_audit", table$data)
}

#' Estimate each class's share of an unlabelled batch
#'
#' @inheritParams audit_labels
#' @param mixture The unlabelled batch.
#' @param all_known Whether the batch is known to hold only the labelled classes.
#' @return A list with the named vector `shares`, the estimate `unseen` of the share in no known
#'   class, its proven `unseen_lower`, and the data frames `classes` and `rows`. See
#'   [mixprop-methods].
#' @examplesIf engine_available()
#' known <- iris[c(TRUE, FALSE), ]
#' batch <- iris[seq(2, 110, by = 2), 1:4]
#' class_shares(Species ~ ., data = known, mixture = batch, families = "linear")$shares
#' @export
class_shares <- function(x, y = NULL, ..., data = NULL, mixture, all_known = FALSE) {
  table <- labelled(x, y, data, list(...))
  options <- list(mixture = features_of(mixture, table$recipe), all_known = all_known, ...)
  as_result(call_engine("class_shares", list(table$x, table$y), options), "mixprop_shares", mixture)
}
