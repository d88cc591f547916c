# Times limma, samr and multtest on a binary matrix, and saves limma's p-values.
# Arguments: the folder that holds values.bin (genes × samples, by column) and labels.txt.
suppressMessages({library(limma); library(samr); library(multtest)})
folder <- commandArgs(TRUE)[1]
labels <- scan(file.path(folder, "labels.txt"), quiet = TRUE)
file <- file.path(folder, "values.bin")
values <- matrix(readBin(file, "double", file.size(file) / 8), ncol = length(labels))

seconds <- system.time(capture.output({
  moderated <- eBayes(lmFit(values, cbind(1, labels)))
  sam <- samr(list(x = values, y = labels + 1, logged2 = TRUE), "Two class unpaired", nperms = 100)
  samr.pvalues.from.perms(sam$tt, sam$ttstar)
  mt.maxT(values, labels, test = "t.equalvar", B = 1000)
}))[["elapsed"]]
writeBin(c(seconds, moderated$p.value[, 2]), file.path(folder, "result.bin"))
