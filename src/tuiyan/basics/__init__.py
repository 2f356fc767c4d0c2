"""What the course assumes: slopes, chance, matrices and queues. `tuiyan.lessons.basics` has a function for each."""
