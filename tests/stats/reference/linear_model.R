# Writes arrays.tsv.gz, counts.tsv.gz and cohorts.tsv.gz: small inputs, and what limma, edgeR and metafor make
# of them. Run in this folder: Rscript linear_model.R. Last run with limma 3.54, edgeR 3.40 and metafor 3.8.
suppressMessages({library(edgeR); library(metafor)})
set.seed(2)
save <- function(file, ...) write.table(cbind(...), gzfile(file), sep = "\t", quote = FALSE, row.names = FALSE)
two <- factor(rep(1:2, each = 6))
three <- factor(rep(1:3, each = 4))
patient <- factor(rep(1:6, 2))
batch <- factor(c(1, 1, 1, 2, 2, 3, 1, 2, 2, 3, 3, 3))
site <- factor(rep(1:2, 6))
age <- c(31, 45, 52, 38, 67, 59, 44, 71, 63, 49, 55, 36)

# The designs of test_linear_model.py. The classes come first.
designs <- list(
  plain = ~two, paired = ~ two + patient, batch = ~ two + batch, covariates = ~ two + batch + site + age,
  three = ~three, three_batch = ~ three + batch
)
p_values <- function(x, formula, trend) {
  design <- model.matrix(formula)
  fit <- eBayes(lmFit(x, design), trend = trend)
  topTable(fit, which(attr(design, "assign") == 1), number = Inf, sort.by = "none")$P.Value
}

genes <- 300
means <- runif(genes, 4, 12)
values <- means + matrix(rnorm(genes * 12), genes) * sqrt(5 / rchisq(genes, 5)) * 4 / means
values[1:30, 1:6] <- values[1:30, 1:6] + 2
values <- round(values, 3)
colnames(values) <- paste0("s", 1:12)
gappy <- values
gappy[seq(1, length(values), by = 7)] <- NA
save("arrays.tsv.gz", values, signif(cbind(
  sapply(designs, p_values, x = values, trend = TRUE),
  gappy = p_values(gappy, ~two, TRUE),
  change = lmFit(values, model.matrix(designs$covariates))$coefficients[, 2]
), 9))

genes <- 500
expected <- outer(exp(rnorm(genes, 3, 2)), runif(12, 0.4, 2.5))
expected[1:40, 1:6] <- 5 * expected[1:40, 1:6]
counts <- matrix(rnbinom(genes * 12, mu = expected, size = 8), genes, dimnames = list(NULL, colnames(values)))
kept <- filterByExpr(counts, group = two)
normalised <- calcNormFactors(DGEList(counts[kept, ]))
results <- matrix(NA, genes, 5, dimnames = list(NULL, c(names(designs)[1:4], "factor")))
for (name in names(designs)[1:4]) {
  results[kept, name] <- p_values(voom(normalised, model.matrix(designs[[name]])), designs[[name]], FALSE)
}
results[1:12, "factor"] <- normalised$samples$norm.factors
save("counts.tsv.gz", counts, signif(results, 9))

effects <- round(matrix(rnorm(200, 0.5, rep(c(0.1, 0.8), 20)), 40, dimnames = list(NULL, paste0("e", 1:5))), 3)
variances <- round(matrix(runif(200, 0.02, 0.3), 40, dimnames = list(NULL, paste0("v", 1:5))), 3)
effects[seq(1, 200, by = 7)] <- NA
save("cohorts.tsv.gz", effects, variances, signif(t(sapply(1:40, function(gene) {
  fit <- suppressWarnings(rma(effects[gene, ], variances[gene, ], method = "DL"))
  with(fit, c(effect = b[1], standard_error = se, tau_squared = tau2, i_squared = I2 / 100, p_heterogeneity = QEp, p = pval))
})), 9))
