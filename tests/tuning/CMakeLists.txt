tunewright_test(tuning_run SOURCES test_tuning_run.cpp LIBRARIES tw_tuning tw_compiler)
tunewright_test(tuning_options SOURCES test_tuning_options.cpp LIBRARIES tw_tuning)
tunewright_test(session SOURCES test_session.cpp LIBRARIES tw_tuning PROGRAMS tunewright-builder tunewright-runner)
tunewright_test(steered_run SOURCES test_steered_run.cpp LIBRARIES tw_tuning)
tunewright_test(model_stage SOURCES test_model_stage.cpp LIBRARIES tw_tuning tw_text_model)
tunewright_test(control SOURCES test_control.cpp LIBRARIES tw_tuning PROGRAMS tunewright-cli)

add_executable(simulated-runner simulated_runner.cpp)
target_link_libraries(simulated-runner PRIVATE tw_trial tw_base)
tunewright_test(many_devices SOURCES test_many_devices.cpp LIBRARIES tw_tuning tw_base
    PROGRAMS simulated-runner tunewright-builder tunewright-runner)
