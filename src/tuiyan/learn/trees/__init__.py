"""Decision trees, random forests and gradient boosting.

structure   the nodes that all three keep          predictor   running rows through them
growth      the loop that grows any tree           pruning     cutting one back
exact       splits at exact thresholds             histograms  splits between bins (with bins and losses)
decision, forest, boosting                         the estimators
"""
