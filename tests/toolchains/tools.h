#pragma once

#include "engine/base/platform/host.h"
#include "tests/study/scratch_folder.h"

#include <QStandardPaths>
#include <QTest>

namespace tw::test {

/// A test that asks for sh or cc counts on the rest of POSIX too, which MSYS2's copies of them do not bring.
inline bool isInstalled(const QString& program) {
    if (hostOs() == Os::Windows && (program == "sh" || program == "cc")) {
        return false;
    }
    return !QStandardPaths::findExecutable(program).isEmpty();
}

/// A stand-in for a tool.
inline void writeScript(const std::filesystem::path& file, const std::string& body) {
    std::filesystem::create_directories(file.parent_path());
    writeFile(file, "#!/bin/sh\n" + body + "\n");
    std::filesystem::permissions(file, std::filesystem::perms::owner_all);
}

/// The message of the Error that the call throws, or "none".
template <typename Call>
std::string errorOf(const Call& call) {
    try {
        call();
    } catch (const Error& error) {
        return error.what();
    }
    return "none";
}

inline QString asText(const QString& text) {
    return text;
}

inline QString asText(std::string_view text) {
    return QString::fromUtf8(QByteArrayView(text));
}

} // namespace tw::test

#define VERIFY_SAYS(text, part)                                                                                        \
    do {                                                                                                               \
        const QString said = tw::test::asText(text);                                                                   \
        QVERIFY2(said.contains(part), qPrintable(said));                                                               \
    } while (false)

#define NEEDS(program)                                                                                                 \
    if (!tw::test::isInstalled(program)) {                                                                             \
        QSKIP(qPrintable(QString(program) + " is not installed."));                                                    \
    }
