#' Estimate and bound the share of a mixed sample that is like a pure one
#'
#' The mixture is drawn from \eqn{\kappa P_0 + (1 - \kappa) P_1} and the reference from
#' \eqn{P_0}. `kappa` estimates \eqn{\kappa}, and `upper` is a proven bound at any sample size. The
#' bound holds if rows are independent, the reference is typical of its class, and columns and
#' families were chosen without looking at these labels.
#'
#' @param formula,data One table, as in `status ~ age + marker`. Rows with gaps are kept.
#' @param ... Options of the engine, by name:
#'   * `families`: the learners. Names from [list_families()], paths of R scripts and results of
#'     [mixprop_family()], in a vector or a list; or `"all"`.
#'   * `confidence`: the least probability with which the bound holds, by default 0.95.
#'   * `method`: `"exact"`, or `"vc"` for the VC sieve, which takes a `schedule`.
#'   * `ignore`, `keep`: columns to leave out, and to use although they look like identifiers.
#'   * `groups`: a column that names each row's subject. One random row of each is counted.
#'   * `strata`: a column whose levels the reference may hold in other shares than the mixture.
#'   * `max_bias`: how many times a kind of case may be over-represented in the reference.
#'   * `rng`: the seed, by default 0, or `NULL` for a fresh one. `set.seed()` has no effect.
#'   * `n_jobs`, `progress`: the number of threads, and whether to show a progress bar.
#' @param mixture,reference Two data frames, matrices or sparse matrices in the same columns. They
#'   must be named in the call, because a swap would go unnoticed.
#' @param reference_value With a formula, the label of the reference's rows. All other rows are
#'   the mixture.
#' @return A list of class `mixprop`, with `kappa`, `upper`, the data frame `families`, `notes`,
#'   and the data frame `rows`: for each mixture row its position `row` and its probability
#'   `p_reference`. It survives [saveRDS()].
#' @seealso [mixprop-methods] and [mixprop_by()] for what to do with the result.
#' @examplesIf engine_available()
#' biopsies <- breast_cancer()
#' fit <- mixprop(mixture = biopsies$mixture, reference = biopsies$reference)
#' fit
#' c(estimate = fit$kappa, at_most = fit$upper, truth = mean(biopsies$truth))
#'
#' flowers <- transform(iris, status = ifelse(seq_len(150) <= 25, "setosa", "unknown"))
#' mixprop(status ~ . - Species, data = flowers, reference_value = "setosa", families = "r.glm")
#' @export
mixprop <- function(formula = NULL, data = NULL, ..., mixture = NULL, reference = NULL,
                    reference_value = 1) {
  if (inherits(formula, "formula") && is.null(mixture) && is.null(reference)) {
    table <- labelled(formula, NULL, data, list(...))
    options <- list(reference_value = reference_value, ...)
    fit <- call_on_tables("estimate_from_labels", list(X = table$x, y = table$y), options)
    return(as_result(fit, "mixprop", data))
  }
  if (!is.null(formula) || !is.null(data) || is.null(mixture) || is.null(reference)) {
    refuse("Name both samples, as in mixprop(mixture = , reference = ), or give a formula.")
  }
  fit <- call_on_tables("estimate", list(mixture = mixture, reference = reference), list(...))
  as_result(fit, "mixprop", mixture)
}

#' Estimate and bound the share from scores or p-values
#'
#' For scores that you already have. Higher must mean more like the reference, and the model that
#' gave them must not have been trained on these rows.
#'
#' @param ... Options, by name, such as `confidence`. See [mixprop()].
#' @param mixture The mixture's scores.
#' @param reference The reference's scores, or their continuous distribution function, such as
#'   `punif` for p-values.
#' @return A result like that of [mixprop()].
#' @examplesIf engine_available()
#' p <- c(runif(700), rbeta(300, 0.1, 8))
#' estimate_from_scores(mixture = p, reference = punif)
#' @export
estimate_from_scores <- function(..., mixture, reference) {
  options <- list(mixture = mixture, reference = reference, ...)
  if (is.function(reference)) {
    # Scores outside the support would be clipped, so p-values go as they are and get checked.
    if (!identical(reference, stats::punif)) options$mixture <- reference(mixture)
    options$reference <- tagged("uniform")
  }
  fit <- call_engine("estimate_from_scores", options = options)
  as_result(fit, "mixprop", cbind(score = mixture))
}
