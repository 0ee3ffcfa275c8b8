# The R side of every R family. Python calls serve(), through rpy2 or through reticulate.

held <- new.env()
last_key <- 0L

hold <- function(object) {
  last_key <<- last_key + 1L
  assign(as.character(last_key), object, held)
  last_key
}

fetch <- function(key) get(as.character(key), held)

# Nothing may unwind through Python's frames, so every condition goes back as data.
serve <- function(verb, arguments, dropped) {
  rm(list = as.character(unlist(dropped)), envir = held)
  reply <- list(value = NULL, error = NULL, warnings = list(), interrupted = FALSE)
  console <- rawConnection(raw(), "w")
  sinks <- sink.number()
  sink(console)
  # An embedded R does not watch its C stack, so endless recursion must be stopped sooner.
  before <- options(expressions = Cstack_info()[["eval_depth"]] + 500, warn = 0)
  on.exit({
    options(before)
    while (sink.number() > sinks) sink()
    close(console)
  })
  tryCatch(
    withCallingHandlers(
      reply["value"] <- list(do.call(verbs[[verb]], as.list(arguments))),
      warning = function(condition) {
        reply$warnings <<- union(reply$warnings, list(text_of(condition)))
        tryInvokeRestart("muffleWarning")
      },
      message = function(condition) {
        if (!inherits(condition, "packageStartupMessage")) cat(conditionMessage(condition))
        tryInvokeRestart("muffleMessage")
      }
    ),
    error = function(condition) reply$error <<- text_of(condition),
    interrupt = function(condition) reply$interrupted <<- TRUE
  )
  c(reply, printed = as_utf8(rawToChar(rawConnectionValue(console))))
}

text_of <- function(condition) as_utf8(paste(conditionMessage(condition), collapse = " "))

as_utf8 <- function(text) iconv(enc2utf8(text), "UTF-8", "UTF-8", sub = "byte")

# The same numbers whatever generator the session uses, and the session's stream is left alone.
with_seed <- function(seed, code) {
  session <- globalenv()
  before <- session$.Random.seed
  on.exit({
    if (is.null(before)) rm(".Random.seed", envir = session) else session$.Random.seed <- before
    # An empty draw reloads the generator, whose state reticulate writes back when Python returns.
    sample.int(1, 0)
  })
  set.seed(seed, "Mersenne-Twister", "Inversion", "Rejection")
  code
}

# A matrix, or with `names` a data frame in which the columns that have `levels` are factors.
unpack <- function(values, names = NULL, levels = NULL) {
  if (is.null(names)) {
    colnames(values) <- paste0("x", seq_len(ncol(values)))
    return(values)
  }
  columns <- lapply(seq_len(ncol(values)), function(position) {
    column <- values[, position]
    labels <- levels[[position]]
    if (!is.null(labels)) {
      labels <- as.character(unlist(labels))
      return(structure(as.integer(column) + 1L, levels = labels, class = "factor"))
    }
    if (anyNA(column)) replace(column, is.na(column), NA) else column
  })
  list2DF(structure(columns, names = unlist(names)))
}

run_script <- function(code) {
  script <- new.env(parent = globalenv())
  script$quit <- script$q <- function(...) stop("a family must not quit R")
  with_seed(0, eval(parse(text = code, keep.source = FALSE, encoding = "UTF-8"), script))
  script
}

check_script <- function(script) {
  if (!is.function(script$fit) || !is.function(script$score)) {
    stop("it must define the functions fit(x, is_reference) and score(model, x)")
  }
  if (!is.null(script$input) && !isTRUE(script$input %in% c("frame", "matrix"))) {
    stop('`input` must be "frame" or "matrix"')
  }
  rows <- script$max_rows
  if (!is.null(rows) && !(is.numeric(rows) && isTRUE(rows >= 2))) {
    stop("`max_rows` must be one number, 2 or more")
  }
}

check_scores <- function(scores, n_rows) {
  if (!is.numeric(scores) && !is.logical(scores)) {
    stop("score() must return numbers, but returned a ", class(scores)[1])
  }
  if (length(scores) != n_rows || !all(is.finite(scores))) {
    stop(
      "score() must return one finite number for each of ", n_rows, " rows, but returned ",
      length(scores), " values, ", sum(is.finite(scores)), " of them finite. ",
      'If gaps are the cause, set input <- "matrix".'
    )
  }
}

# The packages that an object's code names. Its predict() method may live in one of them.
named_in <- function(object, packages) {
  functions <- object[c("fit", "score")]
  code <- c(object$code, unlist(lapply(functions, deparse)))
  Filter(function(package) any(grepl(package, code, fixed = TRUE)), packages)
}

verbs <- list(
  libraries = function() as.list(.libPaths()),
  hold = function(functions) hold(as.list(functions)),
  open = function(code) {
    script <- if (is.character(code)) run_script(code) else list2env(fetch(code))
    check_script(script)
    list(
      key = hold(list(fit = script$fit, score = script$score, code = code)),
      input = if (is.null(script$input)) "frame" else script$input,
      max_rows = if (!is.null(script$max_rows)) as.integer(min(script$max_rows, 1e9))
    )
  },
  fit = function(key, table, is_reference, seed) {
    family <- fetch(key)
    x <- do.call(unpack, table)
    family$model <- list(with_seed(seed, family$fit(x, as.vector(is_reference == 1))))
    assign(as.character(key), family, held)
    NULL
  },
  score = function(key, table) {
    family <- fetch(key)
    x <- do.call(unpack, table)
    scores <- with_seed(0, family$score(family$model[[1]], x))
    check_scores(scores, nrow(x))
    array(as.double(scores))
  },
  save = function(key) {
    object <- fetch(key)
    loaded <- named_in(object, loadedNamespaces())
    attached <- named_in(object, .packages())
    serialize(list(object = object, loaded = loaded, attached = attached), NULL)
  },
  restore = function(bytes) {
    saved <- unserialize(bytes)
    lapply(saved$loaded, requireNamespace, quietly = TRUE)
    lapply(saved$attached, require, character.only = TRUE, quietly = TRUE)
    hold(saved$object)
  }
)
