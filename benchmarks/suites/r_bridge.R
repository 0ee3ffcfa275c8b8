# The R side of r_bridge.py: Rscript r_bridge.R JOB TABLE N_COLUMNS REPEATS [SCRIPT]
# It prints the least CPU and clock seconds that the job took.

arguments <- commandArgs(trailingOnly = TRUE)
cells <- readBin(arguments[2], "double", file.size(arguments[2]) / 8)
cells <- matrix(cells, ncol = as.integer(arguments[3]) + 1, byrow = TRUE)
is_reference <- cells[, 1] == 1
x <- cells[, -1]
colnames(x) <- paste0("x", seq_len(ncol(x)))
frame <- as.data.frame(x)

job <- switch(arguments[1],
  fit = {
    source(arguments[5])
    if (!exists("input") || input == "frame") x <- frame
    function() score(fit(x, is_reference), x)
  },
  cross = {
    package <- asNamespace("mixpropbridge")
    function() reticulate::py_call(package$engine()$from_r, package$to_python(frame))
  },
  estimate = {
    mixture <- frame[!is_reference, ]
    reference <- frame[is_reference, ]
    function() mixpropbridge::mixprop(mixture = mixture, reference = reference, progress = FALSE)
  }
)

invisible(job())
times <- replicate(as.integer(arguments[4]), system.time(job()))
cat(min(times["user.self", ] + times["sys.self", ]), min(times["elapsed", ]), "\n")
