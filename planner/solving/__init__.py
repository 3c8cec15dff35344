"""Named strategies, portfolios, limits and plan improvement."""
