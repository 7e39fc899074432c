#pragma once

#include "engine/workloads/proposal/code.h"
#include "engine/workloads/proposal/value.h"

namespace tw::proposal {

/// What one call does to one parameter.
struct Use {
    /// The bytes that are touched, and those that are surely written.
    Value touched = Value::nothing();
    Value filled = Value::nothing();
    bool isWritten = false;
    bool isRead = false;
    /// Whether something is read that the call has not written.
    bool needsContents = false;
    /// Whether some place in it could not be worked out.
    bool escapes = false;
    /// The parameters that its elements index, a bit for each.
    std::uint64_t indexes = 0;
    bool boundsLoops = false;
    /// It reaches a root or a logarithm, or divides.
    bool mustBePositive = false;
    /// The largest number that it is compared with, and that its values never reach.
    double unreached = 0;
};

struct Trace {
    std::vector<Use> uses;
    /// A rough count of instructions.
    double work = 0;
    double flop = 0;
    /// False if it took too long.
    bool isWhole = true;
};

/// Follows a call in which each scalar has its value, and each buffer's elements lie in their range. Where the data
/// decides, both ways are taken. Loops whose variables move evenly are skipped through, so size costs nothing.
Trace traceOf(const Code& code, const Function& entry, const std::vector<Value>& arguments);

} // namespace tw::proposal
