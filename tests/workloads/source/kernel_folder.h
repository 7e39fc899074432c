#pragma once

#include "engine/trial/npy.h"
#include "tests/study/scratch_folder.h"

#include <QString>

namespace tw::test {

/// Of `void scale(float* out, const float* in, int n)`, with a prime size. Each table is five lines long.
inline const std::string scaleArguments = R"([[args]]
name = "out"
type = "f32"
size = 1009
role = "output"
[[args]]
name = "in"
type = "f32"
size = 1009
role = "input"
[[args]]
name = "n"
type = "i32"
value = 1009
)";

inline std::string replaced(const std::string& text, const std::string& old, const std::string& with) {
    return std::string(text).replace(text.find(old), old.size(), with);
}

inline QString asQString(const QString& text) {
    return text;
}
inline QString asQString(const std::string& text) {
    return QString::fromStdString(text);
}

template <typename Value>
std::string npyOf(ElementType type, const std::vector<Value>& values) {
    return npyBytes({type, {std::ssize(values)}}, std::as_bytes(std::span(values)));
}

} // namespace tw::test

#define VERIFY_HAS(text, part)                                                                                         \
    do {                                                                                                               \
        const QString whole = tw::test::asQString(text);                                                               \
        QVERIFY2(whole.contains(part), qPrintable(whole));                                                             \
    } while (false)
