virtualenv <- "r-mixpropbridge"

state <- new.env()

#' Set up the Python engine
#'
#' `install_engine()` puts the Python package `mixprop_bridge` into a virtual environment of its
#' own, which later sessions find by themselves. To use another Python that has the package, set
#' the environment variable `RETICULATE_PYTHON`.
#'
#' @param source The folder of a clone of the project, or its git URL, starting with `git+`. The
#'   project is on no package index.
#' @return `install_engine()` returns the path of the environment's Python, invisibly.
#'   `engine_available()` starts Python and says whether the engine loads.
#' @examples
#' engine_available()
#' \dontrun{
#' install_engine("~/src/mixprop_bridge")
#' }
#' @export
install_engine <- function(source) {
  if (!startsWith(source, "git+")) {
    if (!file.exists(file.path(source, "pyproject.toml"))) {
      refuse(source, " is not a clone of the project. Give the folder that holds pyproject.toml.")
    }
    source <- normalizePath(source)
  }
  if (!reticulate::virtualenv_exists(virtualenv)) {
    reticulate::virtualenv_create(virtualenv, version = ">=3.11", packages = FALSE)
  }
  python <- reticulate::virtualenv_python(virtualenv)
  if (system2(python, c("-m", "pip", "install", "--quiet", shQuote(source))) != 0) {
    stop("pip could not install ", source, ". Its messages are above.", call. = FALSE)
  }
  invisible(python)
}

#' @rdname install_engine
#' @export
engine_available <- function() !inherits(try(engine(), silent = TRUE), "try-error")

engine <- function() {
  if (is.null(state$engine)) {
    module <- tryCatch(import_engine(), error = function(condition) {
      stop(
        "The Python package mixprop_bridge cannot be loaded. Run install_engine() on a clone of ",
        "the project and restart R, or set RETICULATE_PYTHON to a Python that has it.\n",
        conditionMessage(condition),
        call. = FALSE
      )
    })
    runtime <- new.env(parent = baseenv())
    sys.source(module$RUNTIME, runtime)
    module$use_host(runtime$serve)
    state$engine <- module
  }
  state$engine
}

import_engine <- function() {
  # Left to itself, reticulate might download a Python, and that one would lack the engine.
  managed <- Sys.getenv("RETICULATE_USE_MANAGED_VENV", NA)
  if (is.na(managed)) {
    Sys.setenv(RETICULATE_USE_MANAGED_VENV = "no")
    on.exit(Sys.unsetenv("RETICULATE_USE_MANAGED_VENV"))
  }
  is_chosen <- reticulate::py_available() || nzchar(Sys.getenv("RETICULATE_PYTHON"))
  if (!is_chosen && reticulate::virtualenv_exists(virtualenv)) {
    # Required, or a stray .venv in the working folder would win.
    reticulate::use_virtualenv(virtualenv, required = TRUE)
  }
  reticulate::import_from_path("mixprop_for_r", system.file("python", package = "mixpropbridge"))
}

# Call a function of the Python package. Its warnings and errors become R's own.
call_engine <- function(name, arguments = list(), options = list(), rows_stay = FALSE) {
  reply <- engine()$run(name, lapply(arguments, to_python), options_to_python(options), rows_stay)
  for (text in reply$warnings) warning(text, call. = FALSE)
  if (isTRUE(reply$refused)) refuse(reply$error)
  if (!is.null(reply$error)) stop(reply$error, call. = FALSE)
  from_python(reply$value)
}

# Follow-up calls need the rows. R can keep its tables without a copy, so they are read again then.
call_on_tables <- function(name, tables, options) {
  may_vanish <- function(x) is_python(x) || (is.character(x) && length(x) == 1)
  rows_stay <- !any(vapply(tables, may_vanish, NA))
  result <- call_engine(name, options = c(tables, options), rows_stay = rows_stay)
  reading <- options[names2(options) %in% c("ignore", "keep", "groups", "strata")]
  structure(result, inputs = if (rows_stay) c(tables, reading))
}

call_method <- function(object, name, arguments = list(), options = list()) {
  if (!inherits(object, "mixprop_object")) refuse("Give a result, such as that of mixprop().")
  call_engine("method", c(list(object, name), arguments), options)
}

refuse <- function(...) stop(errorCondition(paste0(...), class = "mixprop_input_error"))
