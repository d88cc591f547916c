# Times cv.glmnet's lasso on a binary matrix, and saves the processor time and its calls on the same samples.
# Arguments: the folder that holds values.bin (genes × samples, by column) and labels.txt.
suppressMessages(library(glmnet))
folder <- commandArgs(TRUE)[1]
labels <- scan(file.path(folder, "labels.txt"), quiet = TRUE)
file <- file.path(folder, "values.bin")
values <- t(matrix(readBin(file, "double", file.size(file) / 8), ncol = length(labels)))

invisible(cv.glmnet(values[, 1:20], labels, family = "binomial"))  # loads what the timed call needs
seconds <- sum(system.time(fit <- cv.glmnet(values, labels, family = "binomial"))[1:2])
calls <- as.numeric(predict(fit, values, s = "lambda.min", type = "class"))
writeBin(c(seconds, calls), file.path(folder, "result.bin"))
