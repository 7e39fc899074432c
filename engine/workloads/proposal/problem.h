#pragma once

#include "engine/workloads/proposal/formula.h"
#include "engine/workloads/proposal/trace.h"

namespace tw::proposal {

/// One [[args]] table. Its values are TOML, and those that are empty are left out.
struct ProposedArgument {
    std::string value;
    std::string size;
    std::string role;
    std::string range;
    /// What is not sure, each as a clause.
    std::vector<std::string> doubts;
    /// Empty for the parameter's own.
    std::string type;
};

/// A call that stays within its buffers, and takes about a millisecond.
struct Problem {
    std::vector<ProposedArgument> arguments;
    std::string flop;
    /// The call, and what it does.
    std::vector<Value> values;
    Trace trace;
};

/// No size is less than `largestTile`, if that can be helped.
Problem problemOf(const Function& entry, const Code& code, double largestTile);

} // namespace tw::proposal
