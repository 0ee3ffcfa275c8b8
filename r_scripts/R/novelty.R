#' List the rows that are unlike the reference
#'
#' Lists novel rows with a proven limit on the expected share of false ones in the list.
#'
#' @inheritParams mixprop
#' @param ... Options, by name: `families`, `ignore`, `keep`, `rng`, `n_jobs` and `progress`. See
#'   [mixprop()].
#' @param fdr The false discovery rate.
#' @return A list with `n_novel` and the data frame `rows`: `novel`, `q_value` and `rank` for each
#'   row of the mixture. See [mixprop-methods].
#' @examplesIf engine_available()
#' normal <- data.frame(size = rnorm(500), weight = rnorm(500))
#' batch <- data.frame(size = c(rnorm(260), rnorm(40, mean = 6)), weight = rnorm(300))
#' found <- find_novelties(mixture = batch, reference = normal, families = "linear")
#' found
#' head(subset(augment(found), .novel))
#' @export
find_novelties <- function(..., mixture, reference, fdr = 0.1) {
  tables <- list(mixture = mixture, reference = reference)
  found <- call_on_tables("find_novelties", tables, list(fdr = fdr, ...))
  as_result(found, "mixprop_novelties", mixture)
}

#' Watch batches for change
#'
#' `monitor()` learns how far ordinary batches lie from the reference. `check_batch()` raises an
#' alarm when a new one lies farther. `timeline()` lists the baseline and any checks.
#'
#' @param ... Options, by name: `false_alarms`, `confidence`, `families`, `ignore`, `keep`, `rng`,
#'   `n_jobs` and `progress`. See [mixprop()].
#' @param reference A table of normal rows.
#' @param baseline A list of tables: past batches that were fine. Its names label them.
#' @param monitor A result of `monitor()`. It survives [saveRDS()], and checks do not change it.
#' @param batch A new table.
#' @param name A label for the batch.
#' @param checks A list of results of `check_batch()`.
#' @return `check_batch()` returns a list with `alarm`, `differs`, `differs_lower`, and the data
#'   frames `rows` and `columns`. See [mixprop-methods].
#' @examplesIf engine_available()
#' day <- function(n = 100, shift = 0) data.frame(size = rnorm(n, shift), weight = rnorm(n))
#' watch <- monitor(reference = day(600), baseline = replicate(19, day(), simplify = FALSE),
#'                  families = "linear")
#' today <- check_batch(watch, day(shift = 3), name = "today")
#' today$alarm
#' tail(timeline(watch, list(today)), 3)
#' @export
monitor <- function(..., reference, baseline) {
  if (is.data.frame(baseline)) refuse("`baseline` must be a list of tables. split() makes one.")
  if (!all(nzchar(names2(baseline))) || anyDuplicated(names(baseline))) baseline <- unname(baseline)
  options <- list(reference = reference, baseline = baseline, ...)
  as_result(call_engine("Monitor", options = options), "mixprop_monitor")
}

#' @rdname monitor
#' @export
check_batch <- function(monitor, batch, name = NULL) {
  options <- list(name = if (!is.null(name)) format(name))
  as_result(call_method(monitor, "check", list(batch), options), "mixprop_check", batch)
}

#' @rdname monitor
#' @export
timeline <- function(monitor, checks = list()) {
  if (inherits(checks, "mixprop_check")) checks <- list(checks)
  call_method(monitor, "timeline", list(unname(checks)))
}
