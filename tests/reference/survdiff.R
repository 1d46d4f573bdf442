# Runs survdiff and concordance for against_r.py: a JSON list of tables comes in.
library(survival)

measure <- function(job) {
  rows <- as.data.frame(job)
  copies <- rows[rep(seq_len(nrow(rows)), rows$weight), ]  # survdiff takes no weights.
  or_none <- function(x) tryCatch(suppressWarnings(x), error = function(e) NA)
  test <- function(side) or_none(survdiff(Surv(time, event) ~ side, copies)$chisq)
  values <- sort(unique(copies$x))
  list(levels = test(copies$group),
       cuts = I(sapply(head(values, -1), function(cut) test(copies$x <= cut))),
       concordance = or_none(concordance(Surv(time, event) ~ score, rows, weights = weight)$concordance))
}

jobs <- jsonlite::parse_json(file("stdin"), simplifyVector = TRUE, simplifyDataFrame = FALSE)
cat(jsonlite::toJSON(lapply(jobs, measure), digits = NA, na = "null", auto_unbox = TRUE))
