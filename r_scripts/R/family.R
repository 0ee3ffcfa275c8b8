#' Make a family from two R functions
#'
#' A family is a learner that orders rows from most to least like the reference. A poor one can
#' make the bound loose, but not wrong, provided that it learns from its arguments alone. So `fit`
#' and `score` must not read the labelled data from the workspace, nor keep anything between fits.
#'
#' @param fit `function(x, is_reference)`, which returns any object. R's random numbers are seeded
#'   for it, and the session's own stream is left as it was.
#' @param score `function(model, x)`, which returns one finite number for each row, on any scale.
#'   Higher means more like the reference. A row's score must not depend on the other rows.
#' @param name What results call it.
#' @param input `"frame"` gives `x` as a data frame, with the user's names, factors and gaps.
#'   `"matrix"` gives finite, scaled numbers in columns `x1`, `x2` and so on.
#' @param max_rows The most training rows that it can use, or `NULL`.
#' @param families What [mixprop()] takes as `families`.
#' @return `mixprop_family()` returns an object to pass as `families`, alone or in a list.
#'   `list_families()` returns a data frame of the installed families. `check_family()` runs the
#'   conformance checks and returns a data frame in which `problem` says what to change.
#' @examplesIf engine_available()
#' centres <- mixprop_family(
#'   fit = function(x, is_reference) crossprod(x, is_reference - mean(is_reference)),
#'   score = function(model, x) x %*% model,
#'   name = "centres", input = "matrix"
#' )
#' biopsies <- breast_cancer()
#' mixprop(
#'   mixture = biopsies$mixture, reference = biopsies$reference,
#'   families = list(centres, "r.glm")
#' )
#'
#' list_families()[c("family", "default")]
#' check_family(system.file("families", "lda.R", package = "mixpropbridge"))
#' @export
mixprop_family <- function(fit, score, name = "custom", input = c("frame", "matrix"),
                           max_rows = NULL) {
  if (!is.function(fit) || !is.function(score)) refuse("`fit` and `score` must be functions.")
  family <- list(fit = fit, score = score, name = name, input = match.arg(input))
  structure(c(family, max_rows = max_rows), class = "mixprop_family")
}

#' @rdname mixprop_family
#' @export
list_families <- function() call_engine("families")

#' @rdname mixprop_family
#' @export
check_family <- function(families) call_engine("checks", options = list(families = families))

#' @export
print.mixprop_family <- function(x, ...) {
  cat("The family", x$name, "of two R functions, which take a", x$input, "\n")
  invisible(x)
}

as_families <- function(families) {
  if (identical(families, "all") || inherits(families, "python.builtin.object")) {
    return(families)
  }
  if (is_pair(families)) families <- list(families)
  unname(Map(function(family, name) {
    if (!is_pair(family)) {
      return(family)
    }
    family <- do.call(mixprop_family, unclass(family))
    # In an environment, reticulate leaves the functions as they are.
    tagged("family", name = if (nzchar(name)) name else family$name, functions = list2env(family))
  }, as.list(families), names2(families)))
}

is_pair <- function(x) is.list(x) && is.function(x[["fit"]])
