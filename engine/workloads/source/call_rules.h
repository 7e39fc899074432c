#pragma once

#include "engine/workloads/source/expression.h"
#include "engine/workloads/source/kernel_file.h"

namespace tw {

/// What is left of a kernel's constraints once a config is chosen: a condition on the scalars of a call.
class CallRules {
public:
    CallRules(const KernelFile& kernel, const Config& config);

    /// For these values of the kernel's scalars.
    bool hold(const python::List& scalars) const;

    struct Translation {
        /// The constraints that depend on the call, as they are written.
        std::vector<std::string> texts;
        /// Of those, the ones that C cannot evaluate. They are met only by the scalars' values that were tuned.
        std::vector<std::string> untranslated;
        /// A C expression over `tw_v`, the scalars as doubles, with the functions of sizes.c.in.
        std::string code = "1";
    };
    Translation inC() const;
    /// Any other expression of the knobs and the scalars, as Translation::code. Nothing if C cannot evaluate it.
    std::optional<std::string> numberInC(const std::string& expression) const;

private:
    bool meets(const python::Expression& rule, const python::Variables& scalar) const;
    std::string asTuned(const python::Expression& rule) const;

    Scalars scalars_;
    std::vector<ElementType> types_;
    python::List knobs_;
    std::vector<std::string> names_;
    std::vector<std::pair<std::string, python::Expression>> rules_;
};

} // namespace tw
