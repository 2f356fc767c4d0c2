"""What the course assumes: slopes, chance, matrices, and three kinds of queue. Each gives its result and its
working.
"""
