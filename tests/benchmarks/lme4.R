# One fit at a fixed kernel, as the field makes them. Writes its CPU seconds and its estimates.
suppressMessages(library(lme4))
given <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(given[1])
formula <- as.formula(given[2])
is_mixed <- grepl("|", given[2], fixed = TRUE)
family <- switch(given[3], normal = gaussian(), binomial = binomial(), survival = binomial("cloglog"))
seconds <- system.time(
  fit <- if (!is_mixed) glm(formula, family, rows)
  else if (given[3] == "normal") lmer(formula, rows, control = lmerControl(calc.derivs = FALSE))
  else glmer(formula, rows, family, nAGQ = as.integer(given[4]),
             control = glmerControl(calc.derivs = FALSE, optimizer = "nloptwrap"))
)
table <- coef(summary(fit))
write.csv(data.frame(name = rownames(table), estimate = table[, 1], error = table[, 2],
                     seconds = sum(seconds[1:2])), given[5], row.names = FALSE)
