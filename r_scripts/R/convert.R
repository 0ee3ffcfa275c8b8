# Values on their way to and from Python. inst/python/mixprop_for_r.py mirrors this file.
#
# reticulate turns an integer NA into a number and a logical NA into TRUE, so columns travel as
# doubles or as codes.

tagged <- function(kind, ...) structure(list(.kind = kind, ...), class = "mixprop_tagged")

options_to_python <- function(options) {
  if (length(options) && !all(nzchar(names2(options)))) {
    refuse("An argument has no name. Name every one but the formula and its data.")
  }
  if (anyDuplicated(names(options))) {
    refuse("`", names(options)[anyDuplicated(names(options))], "` is given twice.")
  }
  for (name in intersect(names(options), c("ignore", "keep"))) {
    if (is.numeric(options[[name]])) refuse("Give `", name, "` the columns' names, not numbers.")
    options[name] <- list(as.list(options[[name]]))
  }
  if (!is.null(options[["families"]])) options$families <- as_families(options$families)
  lapply(options, to_python)
}

names2 <- function(x) if (is.null(names(x))) character(length(x)) else names(x)

is_python <- function(x) inherits(x, "python.builtin.object")

to_python <- function(x) {
  if (is.null(x) || is_python(x)) {
    x
  } else if (inherits(x, "mixprop_tagged")) {
    unclass(x)
  } else if (inherits(x, "mixprop_object")) {
    list(.kind = "saved", bytes = attr(x, "saved"), inputs = options_to_python(attr(x, "inputs")))
  } else if (is.data.frame(x) || length(dim(x)) == 2) {
    table_to_python(x)
  } else if (is.list(x)) {
    lapply(x, to_python)
  } else if (length(x) == 1) {
    scalar_to_python(x)
  } else {
    columns_to_python("column", list(values = x))
  }
}

# R writes the whole number 2 as a double, and Python wants an integer.
scalar_to_python <- function(x) {
  if (!is.atomic(x) || is.na(x)) refuse("An argument is NA or a function. Give a value.")
  x <- as.vector(x)
  if (is.double(x) && x == round(x) && abs(x) <= .Machine$integer.max) as.integer(x) else x
}

table_to_python <- function(x) {
  if (inherits(x, "sparseMatrix")) {
    return(methods::as(methods::as(methods::as(x, "dMatrix"), "generalMatrix"), "CsparseMatrix"))
  }
  if (!is.data.frame(x)) {
    x <- as.matrix(x)
    if (is.null(colnames(x)) && is.numeric(x) && (is.integer(x) || is.object(x))) {
      x <- array(as.double(x), dim(x))
    }
    names <- as.character(colnames(x))
    # Python reads a plain matrix of doubles where it lies.
    if (is.double(x) && !is.object(x) && isTRUE(all(nzchar(names, keepNA = TRUE)))) {
      return(list(.kind = "matrix", values = x, names = as.list(enc2utf8(names))))
    }
    x <- as.data.frame(x)
  }
  columns_to_python("table", flat_columns(x))
}

# The cells go in one data frame, which is the form that reticulate hands over fastest.
columns_to_python <- function(kind, columns) {
  if (!length(columns)) refuse("A table has no columns. Give at least one.")
  parts <- unname(Map(column_parts, columns, names(columns)))
  list(
    .kind = kind,
    names = as.list(enc2utf8(names(columns))),
    kinds = lapply(parts, `[[`, "kind"),
    levels = lapply(parts, `[[`, "levels"),
    cells = list2DF(stats::setNames(lapply(parts, `[[`, "values"), seq_along(parts)))
  )
}

# A matrix inside a data frame, as from poly() or scale(), is one column for each of its own.
flat_columns <- function(x) {
  parts <- Map(function(column, name) {
    if (length(dim(column)) != 2) {
      return(stats::setNames(list(column), name))
    }
    inner <- lapply(seq_len(ncol(column)), \(position) column[, position, drop = TRUE])
    stats::setNames(inner, if (length(inner) == 1) name else paste0(name, ".", seq_along(inner)))
  }, x, names(x))
  do.call(c, unname(parts))
}

column_parts <- function(x, name) {
  if (inherits(x, c("Date", "POSIXt"))) {
    return(list(kind = "time", values = as.double(as.POSIXct(x))))
  }
  if (is.factor(x) || is.character(x)) {
    return(coded_parts(x))
  }
  if (!typeof(x) %in% c("double", "integer", "logical")) {
    refuse("Column ", name, " is of type ", typeof(x), ". Make it numbers or text, or drop it.")
  }
  kind <- if (is.integer(x) && anyNA(x)) "double" else typeof(x)
  list(kind = kind, values = as.double(x))
}

coded_parts <- function(x) {
  kind <- if (is.ordered(x)) "ordered" else if (is.factor(x)) "factor" else "character"
  labels <- setdiff(if (is.factor(x)) levels(x) else unique(unclass(x)), NA)
  codes <- if (is.factor(x)) match(levels(x), labels)[x] else match(unclass(x), labels)
  codes[is.na(codes)] <- 0L
  list(kind = kind, values = codes - 1L, levels = as.list(enc2utf8(labels)))
}

from_python <- function(x) {
  if (!is.list(x)) {
    return(x)
  }
  kind <- x[[".kind"]]
  if (is.null(kind)) {
    return(lapply(x, from_python))
  }
  switch(kind,
    table = list2DF(stats::setNames(lapply(x$columns, from_python), unlist(x$names))),
    object = structure(from_python(x$fields), text = x$text, saved = x$bytes),
    stats::setNames(column_from_python(kind, as.vector(x$values), x$levels), unlist(x$names))
  )
}

column_from_python <- function(kind, values, levels) {
  values[is.nan(values)] <- NA
  if (kind == "integer" && any(abs(values) > .Machine$integer.max, na.rm = TRUE)) kind <- "double"
  if (!kind %in% c("factor", "character")) {
    return(as.vector(values, kind))
  }
  levels <- as.character(unlist(levels))
  text <- c(NA, levels)[values + 2]
  if (kind == "factor") factor(text, unique(levels)) else text
}
