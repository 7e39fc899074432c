#pragma once

#include "engine/workloads/source/python_value.h"

#include <string>
#include <vector>

namespace tw {

/// The scalar arguments of a kernel, which its file's expressions may name.
struct Scalars {
    std::vector<std::string> names;
    python::List values;
};

/// Values for some of the integer ones, such as one position of [sizes].
using ProblemSize = std::vector<std::pair<std::string, std::int64_t>>;

/// Such as "m=64, n=1000".
inline std::string sizeText(const ProblemSize& size) {
    std::string text;
    for (const auto& [name, value] : size) {
        text += (text.empty() ? "" : ", ") + name + "=" + std::to_string(value);
    }
    return text;
}

} // namespace tw
