#pragma once

#include "engine/compiler/llvm/code.h"
#include "engine/trial/target_sets.h"

namespace tw {

/// The public functions of a library that depend on which of its instruction sets the CPU has. The module must be
/// compiled without features, so that they run on every processor of the family.
class SetChoice {
public:
    SetChoice(IrModule& ir, TargetSets sets);

    /// Defines PREFIX_supported.
    void defineSupported(const std::string& prefix) const;
    /// With several sets, defines NAME_instruction_set.
    void defineName(const std::string& name) const;
    /// Defines a function of so many pointers that calls one of the callees, of which each set has one.
    void defineForward(const std::string& name, Type result, std::size_t parameters,
                       const std::vector<std::string>& callees) const;

private:
    /// Of the set that runs, counted from 1; 0 if none can.
    Int numberOfSet(Code& code) const;
    Int askProcessor(Code& code) const;

    IrModule& ir_;
    TargetSets sets_;
    /// With several sets: the function that gives numberOfSet.
    Value remembered_ = nullptr;
};

inline std::string setNameFunction(const std::string& name) {
    return name + "_instruction_set";
}

} // namespace tw
