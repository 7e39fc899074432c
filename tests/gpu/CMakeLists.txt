# Neither needs Qt, so a build of the runner alone has them too.
tunewright_program(cuda_checks EXCLUDE_FROM_ALL cuda_checks.cpp)
target_link_libraries(cuda_checks PRIVATE tw_trial)
add_dependencies(cuda_checks tunewright-runner)

if(NOT TUNEWRIGHT_RUNNER_ONLY)
    add_library(stand_in_driver MODULE stand_in_driver.cpp)
    add_custom_target(gpu_checks ALL DEPENDS cuda_checks stand_in_driver)
    add_test(NAME cuda_stand_in COMMAND cuda_checks $<TARGET_FILE:tunewright-runner> $<TARGET_FILE:stand_in_driver>)
    add_test(NAME cuda_on_gpu COMMAND cuda_checks $<TARGET_FILE:tunewright-runner>)
    set_tests_properties(cuda_stand_in cuda_on_gpu PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endif()
