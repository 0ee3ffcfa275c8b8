#' Learn a classifier from reference rows and unlabelled ones
#'
#' @inheritParams audit_labels
#' @param ... Options, by name: `families`, `kappa` if it is known, `criterion` (`"error"`,
#'   `"minimax"` or `"neyman_pearson"`), `alpha`, `prior`, `ignore`, `keep`, `rng` and `n_jobs`.
#' @param reference_value The label of the reference's rows.
#' @param object A result of `pu_classifier()`.
#' @param newdata The rows to classify.
#' @param type `"class"` for whether each row is of the reference's class, or `"prob"` for the
#'   probability that it is.
#' @return A list with `kappa`, which survives [saveRDS()]. `predict()` returns a vector.
#' @examplesIf engine_available()
#' flowers <- transform(iris[1:4], known = seq_len(150) <= 25)
#' model <- pu_classifier(known ~ ., data = flowers, reference_value = TRUE, families = "linear")
#' table(predict(model, iris), iris$Species)
#' @export
pu_classifier <- function(x, y = NULL, ..., data = NULL, reference_value = 1) {
  table <- labelled(x, y, data, list(...))
  is_reference <- table$y == reference_value
  if (!any(is_reference, na.rm = TRUE)) {
    refuse("No row has the label ", reference_value, ". Give one that does as `reference_value`.")
  }
  fitted <- call_engine("classifier", list(table$x, is_reference), list(...))
  model <- structure(
    list(kappa = fitted$kappa_, threshold = fitted$threshold_, notes = fitted$notes_),
    text = sprintf("A classifier for a mixture in which kappa is about %.3f.", fitted$kappa_),
    saved = attr(fitted, "saved"), recipe = table$recipe
  )
  as_result(model, "mixprop_classifier")
}

#' @rdname pu_classifier
#' @importFrom stats predict
#' @export
predict.mixprop_classifier <- function(object, newdata, type = c("class", "prob"), ...) {
  rows <- list(features_of(newdata, attr(object, "recipe")))
  switch(match.arg(type),
    class = call_method(object, "predict", rows),
    prob = call_method(object, "predict_proba", rows)[, 2]
  )
}
