# Lint every R file of the project. Undefined names in the package are left to R CMD check.
folders <- c("benchmarks", "plugins", "r_scripts", "tests", "tools")
lints <- lapply(list.files(folders, "[.]R$", recursive = TRUE, full.names = TRUE), lintr::lint)
for (found in Filter(length, lints)) print(found)
cat(length(lints), "R files,", sum(lengths(lints)), "lints\n")
quit(status = sum(lengths(lints)) > 0)
