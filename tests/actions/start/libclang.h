#pragma once

#include <QTest>

/// .ci/windows sets the variable where it could not fetch the DLL.
#define SKIP_WITHOUT_LIBCLANG()                                                                                        \
    if (qEnvironmentVariableIsSet("TUNEWRIGHT_TEST_WITHOUT_LIBCLANG"))                                                 \
    QSKIP("It needs libclang.")
