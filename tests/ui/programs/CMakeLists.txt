tunewright_program(rated_program rated_program.cpp)
foreach(name examples form results trust)
    tunewright_test(ui_program_${name} SOURCES test_program_${name}.cpp ../window_driver.h LIBRARIES tw_ui
        PROGRAMS rated_program tunewright-cli)
endforeach()
