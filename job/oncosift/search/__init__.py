"""Search spaces, the Bayesian search and its journal."""
