# One labelled table, from `x` and `y` or from a formula and `data`.
#
# Returns the features `x`, the labels `y`, the user's `data`, and the `recipe` with which
# features_of() reads new rows in the same way.
labelled <- function(x, y, data, options) {
  if (!inherits(x, "formula")) {
    if (is.null(y)) refuse("Give the labels as `y`, or a formula and `data`.")
    return(list(x = x, y = y, data = x))
  }
  if (is.null(data)) data <- y
  if (!is.data.frame(data)) refuse("A formula needs a data frame as `data`.")
  if (length(x) != 3) refuse("The formula needs the labels on its left, as in status ~ age.")
  # Columns that options name must reach the engine, whether or not they are in the formula.
  named <- unlist(Filter(is.character, options[c("groups", "strata", "ignore", "keep")]))
  recipe <- if (identical(x[[3]], quote(.))) {
    # Without terms(), which overflows R's stack on wide tables.
    list(columns = setdiff(names(data), all.vars(x[[2]])))
  } else {
    list(terms = right_side(x, data), columns = intersect(named, names(data)))
  }
  labels <- eval(x[[2]], data, environment(x))
  list(x = features_of(data, recipe), y = labels, data = data, recipe = recipe)
}

# model.frame() would keep the `id` of `status ~ . - id`, so start again from the terms that stay.
right_side <- function(formula, data) {
  used <- attr(stats::terms(formula, data = data), "term.labels")
  if (!length(used)) refuse("The formula has no columns on its right. Name some, or write `~ .`.")
  formula <- stats::reformulate(used, env = environment(formula))
  attr(stats::model.frame(formula, data, na.action = stats::na.pass), "terms")
}

features_of <- function(data, recipe) {
  if (is.null(recipe)) {
    return(data)
  }
  data <- as.data.frame(data)
  made <- if (!is.null(recipe$terms)) {
    stats::model.frame(recipe$terms, data, na.action = stats::na.pass)
  }
  as_they_are <- as.list(data)[names(data) %in% setdiff(recipe$columns, names(made))]
  structure(c(made, as_they_are), class = "data.frame", row.names = .set_row_names(nrow(data)))
}
