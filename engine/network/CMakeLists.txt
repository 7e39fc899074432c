tunewright_library(network PUBLIC tw_graph tw_schedule)
