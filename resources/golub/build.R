# Rebuilds this folder: Rscript resources/golub/build.R
# Needs Debian's r-bioc-multtest, r-bioc-org.hs.eg.db and r-bioc-go.db.
suppressPackageStartupMessages({
  library(org.Hs.eg.db)
  library(GO.db)
})
setwd(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))))
data(golub, package = "multtest")

write_tsv <- function(table, file) write.table(table, file, sep = "\t", quote = FALSE, row.names = FALSE)

# The one gene, if there is exactly one, that each key stands for.
unique_gene <- function(keys, map) {
  pairs <- toTable(map)
  genes <- lapply(split(pairs$gene_id, pairs[[2]])[keys], unique)
  vapply(genes, function(ids) if (length(ids) == 1) ids else NA_character_, "", USE.NAMES = FALSE)
}

# Hu6800 probes are named after GenBank accessions. Where NCBI Gene does not list the accession,
# the description's first word serves if it is a gene's current symbol.
probes <- golub.gnames[, 3]
entrez <- unique_gene(sub("_.*", "", probes), org.Hs.egACCNUM)
by_word <- unique_gene(sub(" .*", "", golub.gnames[, 2]), org.Hs.egSYMBOL)
entrez <- ifelse(is.na(entrez), by_word, entrez)
symbol_of <- with(toTable(org.Hs.egSYMBOL), setNames(symbol, gene_id))
symbols <- ifelse(is.na(entrez), "", symbol_of[entrez])

colnames(golub) <- sprintf("s%02d", seq_len(ncol(golub)))
write_tsv(data.frame(probe = probes, golub), gzfile("expression.tsv.gz"))
write_tsv(data.frame(sample = colnames(golub), class = c("ALL", "AML")[golub.cl + 1]), "samples.tsv")
write_tsv(data.frame(probe = probes, symbol = symbols), "symbols.tsv")

# Each term with the genes annotated to it or to its descendants.
annotations <- toTable(org.Hs.egGO2ALLEGS)
annotations <- annotations[annotations$gene_id %in% entrez, ]
for (ontology in c("BP", "CC", "MF")) {
  rows <- annotations[annotations$Ontology == ontology, ]
  sets <- lapply(split(symbol_of[rows$gene_id], rows$go_id), function(genes) sort(unique(genes)))
  sets <- sets[lengths(sets) >= 2]
  lines <- paste(names(sets), Term(names(sets)), vapply(sets, paste, "", collapse = "\t"), sep = "\t")
  file <- gzfile(sprintf("go_%s.gmt.gz", tolower(ontology)), "w")
  writeLines(lines, file)
  close(file)
}
