"""The unified framework for differentially expressed genes (Shaik and Yeasin 2007)."""
