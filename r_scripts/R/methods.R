# `data` is the table that `rows` speaks of. It is kept for augment().
as_result <- function(fields, class, data = NULL) {
  fields$notes <- as.character(unlist(fields[["notes"]]))
  structure(fields, data = data, class = c(class, "mixprop_object"))
}

#' Methods for results
#'
#' `print()`, `summary()`, `plot()`, `glance()` and `augment()` work on the result of every task,
#' and `coef()`, `confint()` and `tidy()` on that of [mixprop()]. Only `plot()` needs Python.
#'
#' The interval is one-sided, because no distribution-free lower bound exists. Its level is fixed
#' when the result is made.
#'
#' @param x,object A result.
#' @param parm Unused: there is one parameter.
#' @param level The level that the result was made with.
#' @param data The table that was analysed.
#' @param ... For `plot()`, options of the engine's plot, such as a monitor's `checks`.
#' @return `tidy()` and `glance()` return data frames of one row. `augment()` returns `data` with
#'   the columns of `rows`, each after a dot. They are `NA` in the reference's rows.
#' @examplesIf engine_available()
#' biopsies <- breast_cancer()
#' fit <- mixprop(mixture = biopsies$mixture, reference = biopsies$reference, families = "linear")
#' summary(fit)
#' confint(fit)
#' tidy(fit)
#' head(augment(fit)$.p_reference)
#' plot(fit)
#' @name mixprop-methods
NULL

#' @rdname mixprop-methods
#' @export
print.mixprop_object <- function(x, ...) {
  writeLines(strwrap(strsplit(attr(x, "text"), "\n")[[1]], exdent = 2))
  invisible(x)
}

#' @rdname mixprop-methods
#' @export
summary.mixprop_object <- function(object, ...) {
  tables <- Filter(\(x) is.data.frame(x) || is.matrix(x), unclass(object))
  tables[c("rows", "probabilities")] <- NULL
  structure(tables, text = attr(object, "text"), class = "mixprop_summary")
}

#' @export
print.mixprop_summary <- function(x, digits = 3, ...) {
  print.mixprop_object(x)
  for (name in names(x)) {
    cat("\n", name, ":\n", sep = "")
    table <- x[[name]]
    if (is.data.frame(table)) table <- Filter(\(column) !all(is.na(column)), table)
    print(table, digits = digits, ...)
  }
  invisible(x)
}

#' @rdname mixprop-methods
#' @export
plot.mixprop_object <- function(x, ...) {
  before <- graphics::par(mar = c(0, 0, 0, 0))
  on.exit(graphics::par(before))
  graphics::plot.new()
  # The engine draws it at the size of the panel, so both languages show the same picture.
  picture <- call_engine("picture", list(x, graphics::par("pin"), 200), list(...))
  edges <- graphics::par("usr")
  graphics::rasterImage(grDevices::as.raster(picture), edges[1], edges[3], edges[2], edges[4])
  invisible(x)
}

#' @rdname mixprop-methods
#' @importFrom stats coef
#' @export
coef.mixprop <- function(object, ...) c(kappa = object$kappa)

#' @rdname mixprop-methods
#' @importFrom stats confint
#' @export
confint.mixprop <- function(object, parm, level = object$confidence, ...) {
  if (!isTRUE(all.equal(level, object$confidence))) {
    refuse("The level is ", object$confidence, ". Fit again with confidence = ", level, ".")
  }
  matrix(c(0, object$upper), 1, dimnames = list("kappa", paste(c(0, 100 * level), "%")))
}

#' @rdname mixprop-methods
#' @export
tidy.mixprop <- function(x, ...) {
  interval <- confint(x, level = c(list(...)$conf.level, x$confidence)[1])
  data.frame(term = "kappa", estimate = x$kappa, conf.low = 0, conf.high = interval[[2]])
}

#' @rdname mixprop-methods
#' @export
glance.mixprop <- function(x, ...) {
  data.frame(
    estimate = x$kappa, conf.high = x$upper, conf.level = x$confidence, method = x$method,
    n.reference = c(x$n_reference, NA)[1], n.mixture = x$n_mixture,
    nobs = sum(x$n_reference, x$n_mixture)
  )
}

#' @rdname mixprop-methods
#' @export
glance.mixprop_object <- function(x, ...) {
  is_figure <- function(value) is.atomic(value) && length(value) == 1 && is.null(names(value))
  list2DF(Filter(is_figure, unclass(x)[names(x) != "notes"]))
}

#' @rdname mixprop-methods
#' @export
augment.mixprop_object <- function(x, data = attr(x, "data"), ...) {
  if (is.null(x[["rows"]])) refuse("A model has no rows. Use predict() or check_batch().")
  n_rows <- NROW(attr(x, "data"))
  if (NROW(data) != n_rows) refuse("`data` must be the ", n_rows, " rows that were analysed.")
  if (inherits(data, "sparseMatrix")) data <- data.frame(row = seq_len(n_rows))
  if (!is.data.frame(data)) data <- as.data.frame(data)
  found <- x$rows[match(seq_len(n_rows), x$rows$row), -1, drop = FALSE]
  data[paste0(".", names(found))] <- as.list(found)
  data
}
