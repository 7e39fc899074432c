#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

// Each target hands bytes to one of our parsers, and checks what must hold of anything that it accepts.
namespace tw::fuzz {

enum class Verdict {
    Accepted,
    /// With the error that the parser promises. Any other exception is a finding.
    Refused,
    /// Such as a log that belongs to another target.
    OtherFormat,
};

using Target = Verdict (*)(std::string_view bytes);

/// Null for an unknown name.
Target targetNamed(std::string_view name);

Verdict readFrames(std::string_view bytes);

/// A stream with one message of each kind. It is made, not stored, because it changes with the protocol's version.
std::string sampleFrames();

inline void require(bool holds, const std::string& promise) {
    if (!holds) {
        throw std::logic_error("Broken: " + promise);
    }
}

} // namespace tw::fuzz
