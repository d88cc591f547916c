# Times edgeR and voom from counts to q-values, and saves the p-values, which are NA for the filtered genes.
# Argument: the folder that holds counts.bin (genes × samples, by column) and samples.tsv (class, batch).
suppressMessages(library(edgeR))
folder <- commandArgs(TRUE)[1]
samples <- read.delim(file.path(folder, "samples.tsv"), colClasses = "factor")
file <- file.path(folder, "counts.bin")
counts <- matrix(readBin(file, "double", file.size(file) / 8), ncol = nrow(samples))

seconds <- system.time({
  design <- model.matrix(~ class + batch, samples)
  kept <- filterByExpr(counts, group = samples$class)
  fit <- eBayes(lmFit(voom(calcNormFactors(DGEList(counts[kept, ])), design), design))
  genes <- topTable(fit, which(attr(design, "assign") == 1), number = Inf, sort.by = "none")
})
p <- rep(NA_real_, nrow(counts))
p[kept] <- genes$P.Value
writeBin(c(seconds[["user.self"]] + seconds[["sys.self"]], p), file.path(folder, "result.bin"))
