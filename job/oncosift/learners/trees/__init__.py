"""Decision trees on rank bins: what forests and boosted ensembles share."""
