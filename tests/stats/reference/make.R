# Writes limma_samr.tsv.gz: a small matrix (5 cases, then 7 others) and what limma and samr make of it.
# Run in this folder: Rscript make.R. Last run with limma 3.54 and samr 3.0.
suppressMessages({library(limma); library(samr)})
set.seed(1)
genes <- 600
case <- rep(1:0, c(5, 7))
values <- matrix(rnorm(genes * 12), genes) * sqrt(5 / rchisq(genes, 5)) + 8
values[1:40, 1:5] <- values[1:40, 1:5] + 2
values <- round(values, 3)
colnames(values) <- paste0("s", 1:12)
gappy <- values
gappy[seq(1, length(values), by = 7)] <- NA

limma_p <- function(x, design) eBayes(lmFit(x, design))$p.value[, 2]
invisible(capture.output(
  sam <- samr(list(x = values, y = case + 1, logged2 = TRUE), "Two class unpaired", nperms = 500, random.seed = 1)
))
results <- data.frame(
  limma = limma_p(values, cbind(1, case)),
  limma_gappy = limma_p(gappy, cbind(1, case)),
  limma_z = limma_p(t(scale(t(values))), cbind(1, case)),
  limma_paired = limma_p(values[, 1:10], model.matrix(~ case[1:10] + factor(rep(1:5, 2)))),
  sam_s0 = sam$s0,
  sam = samr.pvalues.from.perms(sam$tt, sam$ttstar)
)
write.table(cbind(values, signif(results, 9)), gzfile("limma_samr.tsv.gz"), sep = "\t", quote = FALSE, row.names = FALSE)
