# From a clone to a first result: Rscript r_scripts/install.R

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
package <- dirname(normalizePath(gsub("~+~", " ", script, fixed = TRUE)))

if (file.access(.libPaths()[1], mode = 2) != 0) {
  personal <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1]
  dir.create(personal, recursive = TRUE, showWarnings = FALSE)
  .libPaths(c(personal, .libPaths()))
}

needed <- c(generics = "0.1", reticulate = "1.41")
is_recent <- function(name) {
  nzchar(system.file(package = name)) && packageVersion(name) >= needed[[name]]
}
absent <- Filter(Negate(is_recent), names(needed))
if (length(absent)) {
  install.packages(absent, repos = sub("@CRAN@", "https://cloud.r-project.org", getOption("repos")))
}
# install.packages() only warns when it fails.
withCallingHandlers(
  install.packages(package, repos = NULL, type = "source", quiet = TRUE),
  warning = function(condition) stop(conditionMessage(condition), call. = FALSE)
)

library(mixpropbridge)
chosen <- Sys.getenv("RETICULATE_PYTHON")
if (!nzchar(chosen)) install_engine(dirname(package))

biopsies <- breast_cancer()
print(mixprop(mixture = biopsies$mixture, reference = biopsies$reference))
cat(sprintf("The true share is %.1f%%.\n", 100 * mean(biopsies$truth)))
