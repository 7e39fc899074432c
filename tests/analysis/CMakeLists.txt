tunewright_test(analysis SOURCES test_analysis.cpp LIBRARIES tw_analysis tw_formats)
tunewright_test(analysis_export SOURCES test_export.cpp LIBRARIES tw_tuning tw_deploy PROGRAMS tunewright-cli)
