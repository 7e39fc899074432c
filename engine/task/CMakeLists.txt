tunewright_library(task)
