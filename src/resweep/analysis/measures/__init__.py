"""Numbers from rows: scores, summaries, rankings and claims. Nothing here draws."""
