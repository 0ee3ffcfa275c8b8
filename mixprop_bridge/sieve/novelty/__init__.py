"""Lists of novel rows with a false discovery rate, and the learners of geometry."""
