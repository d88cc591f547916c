"""StatBicRM (Maulik et al. 2015): rules from the pure biclusters of differential genes."""
