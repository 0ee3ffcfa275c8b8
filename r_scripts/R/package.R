#' @details
#' Start with [mixprop()]. Other questions are answered by [estimate_from_scores()],
#' [find_novelties()], [audit_labels()], [class_shares()], [monitor()] and [pu_classifier()].
#' [mixprop_family()] makes a learner from two R functions.
#'
#' Python starts at the first call. [install_engine()] sets it up.
#' @keywords internal
"_PACKAGE"

#' @importFrom generics augment
#' @export
generics::augment

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics tidy
#' @export
generics::tidy

#' Breast cancer biopsies with a known answer
#'
#' The Wisconsin diagnostic table (Wolberg, Street and Mangasarian), as shipped with scikit-learn,
#' split into known cancers and unlabelled biopsies.
#'
#' @return A list: the data frames `reference` and `mixture`, and `truth`, which says for each row
#'   of the mixture whether it is a cancer.
#' @examplesIf engine_available()
#' mean(breast_cancer()$truth)
#' @export
breast_cancer <- function() call_engine("breast_cancer")
