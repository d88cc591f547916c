"""Enrichment, biomarkers, and expression with methylation."""
