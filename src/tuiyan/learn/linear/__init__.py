"""Models whose score is w·x + b.

squares    least squares and ridge      lasso      coordinate descent and its path
logistic   logistic and softmax         descent    batch, stochastic and mini-batch descent, with momentum
"""
