"""Study → Run: periods, tuning, the run loop, scores and rankings."""
