# Install from CRAN whatever the R package and its checks need and this R lacks.
description <- commandArgs(trailingOnly = TRUE)
fields <- read.dcf(description, c("Imports", "Suggests", "Config/Needs/check"))
needed <- sub("[ (].*", "", trimws(unlist(strsplit(fields, ","))))
absent <- function() needed[!nzchar(vapply(needed, \(name) system.file(package = name), ""))]

if (length(absent())) {
  repos <- getOption("repos")
  install.packages(absent(), repos = sub("@CRAN@", "https://cloud.r-project.org", repos))
}
if (length(absent())) {
  stop("These R packages could not be installed: ", toString(absent()), call. = FALSE)
}
