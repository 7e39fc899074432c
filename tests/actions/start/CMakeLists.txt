tunewright_test(proposal SOURCES test_proposal.cpp LIBRARIES tw_actions PROGRAMS tunewright-cli)
tunewright_test(kernel_form SOURCES test_kernel_form.cpp ../../ui/window_driver.h LIBRARIES tw_ui PROGRAMS tunewright-cli)
tunewright_test(whole_job SOURCES test_whole_job.cpp ../../ui/window_driver.h LIBRARIES tw_ui PROGRAMS tunewright-cli)
