#pragma once

#include "engine/workloads/proposal/unit.h"

#include <cstdint>

namespace tw::proposal {

/// A macro that the source lets the build set.
struct Macro {
    enum class Kind {
        /// It takes any of `values`.
        Number,
        /// Only whether it is defined matters, which a knob of flags can vary.
        Switch,
        /// The source needs it, but it is not for tuning.
        Fixed,
    };

    std::string name;
    Kind kind = Kind::Number;
    /// The default first.
    std::vector<std::int64_t> values;
    /// What it must be defined as for the source to compile; empty if the source has a default.
    std::string needed;
    /// Whether its name says that it only arranges the work.
    bool isPlainlyForTuning = false;
};

/// Defines the macros that the source leaves open in `macros`, until no more come to light.
std::unique_ptr<Unit> parsedWithOpenMacros(const ProposalRequest& request, NamedTexts& macros);

/// A name that is misspelt makes clang drop its statement, or its loop. With this request each is a number instead.
ProposalRequest withSlipsPatched(ProposalRequest request, const Unit& unit);

/// `open` is what parsedWithOpenMacros() defined. What the user may want to know goes to `notes`.
std::vector<Macro> macrosOf(const Unit& unit, const NamedTexts& open, std::vector<std::string>& notes);

} // namespace tw::proposal
