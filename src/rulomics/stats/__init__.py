"""Tests of a difference between classes, gene by gene, and of a difference between methods."""
