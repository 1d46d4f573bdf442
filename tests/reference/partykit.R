# Runs ctree for partykit.py: a JSON list of jobs comes in, and a JSON list of fits goes out.
suppressMessages({ library(partykit); library(survival) })

cells <- function(values) unlist(lapply(values, function(x) if (is.null(x)) NA else x))
# As text, since jsonlite writes 15 digits at most and a threshold needs all 17.
exact <- function(x) sprintf("%.17g", x)

describe <- function(node, frame) {
  criterion <- node$info$criterion
  tests <- lapply(seq_len(NCOL(criterion) * !is.null(criterion)), function(at) I(criterion[1:2, at]))
  found <- list(tests = setNames(tests, colnames(criterion)))
  if (is.terminal(node)) return(found)
  split <- split_node(node)
  x <- frame[[varid_split(split)]]
  found$attribute <- names(frame)[varid_split(split)]
  if (is.factor(x)) {
    side <- if (is.ordered(x)) 1 + (seq_along(levels(x)) > split$breaks) else split$index
    found$left <- I(levels(x)[which(side == 1)])
    found$right <- I(levels(x)[which(side == 2)])
  } else {
    found$threshold <- exact(split$breaks)
  }
  found$majority <- c("left", "right")[which.max(split$prob)]
  found$children <- lapply(kids_node(node), describe, frame)
  found
}

# The median of each row's leaf, by the survival package. partykit's own median compares a rounded
# product with 0.5 exactly, and so misses some curves that rest at a half.
medians <- function(fit, y, w) {
  leaf <- predict(fit, type = "node")
  of_leaf <- function(rows) quantile(survfit(y[rows] ~ 1, weights = w[rows]), 0.5, conf.int = FALSE)
  unname(sapply(split(seq_along(leaf), leaf), of_leaf)[as.integer(factor(leaf))])
}

fit_one <- function(job) {
  y <- cells(job$table[[job$target]])
  if (!is.null(job$classes)) y <- factor(y, unlist(job$classes))
  frame <- data.frame(y = y)
  if (!is.null(job$event)) frame$y <- Surv(y, cells(job$table[[job$event]]))
  for (column in job$columns) {
    x <- cells(job$table[[column$name]])
    frame[[column$name]] <- if (column$kind == "numeric") as.numeric(x) else
      factor(x, unlist(column$levels), ordered = column$kind == "ordinal")
  }
  w <- if (is.null(job$weight_column)) rep(1L, nrow(frame)) else cells(job$table[[job$weight_column]])
  control <- ctree_control(alpha = job$options$alpha, minsplit = job$options$min_split,
                           minbucket = job$options$min_leaf, majority = TRUE)
  fit <- ctree(y ~ ., frame, weights = w, control = control)
  fitted <- if (is.null(job$event)) predict(fit) else medians(fit, frame$y, w)
  list(tree = describe(node_party(fit), fit$data),
       fitted = I(if (is.factor(fitted)) as.character(fitted) else unname(fitted)))
}

jobs <- jsonlite::parse_json(file("stdin"))
fits <- lapply(jobs, function(job) tryCatch(fit_one(job), error = function(e) list(error = e$message)))
cat(jsonlite::toJSON(fits, digits = NA, null = "null", na = "null", auto_unbox = TRUE))
