tunewright_library(task SOURCES operator.cpp operator_spec.cpp space.cpp target.cpp text.cpp trial.cpp)
