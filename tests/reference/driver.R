# Runs rpart for rpart.py: a JSON list of jobs comes in, and a JSON list of fits goes out.
library(rpart)

cells <- function(values) unlist(lapply(values, function(x) if (is.null(x)) NA else x))

fit_one <- function(job) {
  # Columns are renamed x1, x2, ..., so that no name needs quoting in a formula.
  frame <- data.frame(y = cells(job$table[[job$target]]))
  classify <- !is.null(job$classes)
  if (classify) frame$y <- factor(frame$y, unlist(job$classes))
  for (at in seq_along(job$columns)) {
    column <- job$columns[[at]]
    x <- cells(job$table[[column$name]])
    if (column$kind != "numeric") {
      x <- factor(x, unlist(column$levels), ordered = column$kind == "ordinal")
    }
    frame[[paste0("x", at)]] <- x
  }
  w <- if (is.null(job$weight_column)) rep(1, nrow(frame)) else cells(job$table[[job$weight_column]])
  fit <- rpart(y ~ ., frame, weights = w, method = if (classify) "class" else "anova",
               control = do.call(rpart.control, job$controls))
  nodes <- fit$frame
  list(
    nodes = data.frame(id = as.numeric(rownames(nodes)), var = as.character(nodes$var), n = nodes$n,
                       weight = nodes$wt, risk = nodes$dev, value = nodes$yval,
                       others = nodes$ncompete + nodes$nsurrogate),
    names = I(as.character(rownames(fit$splits))),
    directions = I(as.numeric(fit$splits[, "ncat"])),
    # As text, since jsonlite writes 15 digits at most and a threshold needs all 17.
    indices = I(sprintf("%.17g", fit$splits[, "index"])),
    counts = I(as.numeric(fit$splits[, "count"])),
    scores = I(as.numeric(fit$splits[, "improve"])),
    adjusted = I(as.numeric(fit$splits[, "adj"])),
    importance = as.list(fit$variable.importance),
    placed = I(nodes$yval[fit$where]),
    sides = fit$csplit,
    cptable = unname(fit$cptable[, 1:3, drop = FALSE]),
    fitted = as.vector(predict(fit, frame, type = "vector"))
  )
}

jobs <- jsonlite::parse_json(file("stdin"))
cat(jsonlite::toJSON(lapply(jobs, fit_one), digits = NA, null = "null", na = "null"))
