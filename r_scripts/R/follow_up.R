#' Follow-up questions and the report
#'
#' `mixprop_by()` gives the share in each subgroup of the mixture. `mixprop_columns()` says which
#' columns tell the other rows from the reference. `mixprop_roc()` gives the ROC curve from which
#' the share was read, and `mixprop_weights()` the weights that turn the mixture into a sample of
#' the other rows. `mixprop_report()` writes one self-contained HTML page for any result.
#'
#' @param fit A result of [mixprop()], or for the report of any task.
#' @param by The name of a column, or one value for each row of the mixture.
#' @param path Where to write the page.
#' @return A data frame, a vector of weights, or invisibly the page's path.
#' @examplesIf engine_available()
#' biopsies <- breast_cancer()
#' fit <- mixprop(mixture = biopsies$mixture, reference = biopsies$reference, families = "linear")
#' mixprop_by(fit, ifelse(biopsies$mixture[["mean texture"]] > 19, "rough", "smooth"))
#' head(mixprop_columns(fit))
#' mixprop_report(fit, tempfile(fileext = ".html"))
#' @export
mixprop_by <- function(fit, by) {
  name <- if (is.character(by) && length(by) == 1) by else "subgroup"
  # With a formula, the engine has not seen every column.
  data <- attr(fit, "data")
  if (length(by) == 1 && is.data.frame(data) && name %in% names(data)) by <- data[[name]]
  shares <- call_method(fit, "by", list(by))
  names(shares)[1] <- name
  shares
}

#' @rdname mixprop_by
#' @export
mixprop_columns <- function(fit) call_method(fit, "columns")

#' @rdname mixprop_by
#' @export
mixprop_roc <- function(fit) call_method(fit, "roc")

#' @rdname mixprop_by
#' @export
mixprop_weights <- function(fit) unname(call_method(fit, "residual_weights"))

#' @rdname mixprop_by
#' @export
mixprop_report <- function(fit, path) invisible(call_method(fit, "report", list(path.expand(path))))
