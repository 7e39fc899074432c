#pragma once

#include "engine/trial/kernel_call.h"

namespace tw {

/// What a kernel and its driver printed under AddressSanitizer.
struct SanitizerOutput {
    struct Line {
        std::string text;
        /// Its number in its stack, if it is a frame of the program. Each such line has the next of the addresses.
        std::string frame;
        bool isInFirstStack = false;
    };

    /// Whether the driver came as far as announcing a buffer.
    bool hasStarted = false;
    /// Without those announcements.
    std::vector<Line> lines;
    std::vector<std::uint64_t> addresses;
    /// One sentence. Empty if no error was reported.
    std::string summary;
};

SanitizerOutput readSanitizerOutput(const std::string& printed, const std::vector<Argument>& arguments);

} // namespace tw
