fit <- function(x, is_reference) {
  columns <- strongest(x, is_reference, 30)
  if (!length(columns)) {
    return(NULL)
  }
  # A tree would learn rare levels by heart.
  common <- lapply(x[columns], \(column) if (is.factor(column)) which(tabulate(column) >= 10))
  model <- list(columns = columns, common = common)
  # The formula's environment is stored with the tree, so it must not be this one.
  model$tree <- rpart::rpart(
    stats::as.formula("y ~ .", env = baseenv()),
    cbind(tree_columns(model, x), y = as.numeric(is_reference)),
    method = "anova", y = FALSE, na.action = stats::na.pass,
    control = rpart::rpart.control(
      minbucket = max(3, round(sqrt(nrow(x)) / 2)), cp = 0.002, maxdepth = 8,
      xval = 0, maxcompete = 0, maxsurrogate = 0
    )
  )
  model
}

score <- function(model, x) {
  if (is.null(model)) ties(x) else stats::predict(model$tree, tree_columns(model, x))
}

# Plain names, one level for gaps and rare levels, and a number below all others for gaps.
tree_columns <- function(model, x) {
  columns <- Map(function(column, common) {
    if (!is.factor(column)) {
      return(replace(column, is.na(column), -1e300))
    }
    codes <- match(as.integer(column), common, nomatch = 0L) + 1L
    structure(codes, levels = as.character(c(0, common)), class = "factor")
  }, x[model$columns], model$common)
  list2DF(stats::setNames(columns, paste0("x", seq_along(columns))))
}
