"""Three back ends for one toy policy: a score for each token of a small vocabulary."""
