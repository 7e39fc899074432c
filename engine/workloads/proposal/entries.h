#pragma once

#include "engine/trial/element.h"
#include "engine/workloads/proposal/unit.h"

namespace tw::proposal {

struct Parameter {
    CXCursor cursor;
    std::string name;
    ElementType type = ElementType::U8;
    bool isBuffer = false;
    bool isConst = false;
    /// An enum or a bool.
    bool isChoice = false;
    /// What `float a[16][4]` promises; otherwise zero.
    double declaredBytes = 0;
    /// Why no kernel file can pass it, and what to do; empty if one can.
    std::string obstacle;
    /// The number type that it holds, as C spells it.
    std::string spelling;
    /// What an adapter writes before its name, in parentheses, to pass it on; empty if it needs none.
    std::string conversion;
    /// What was assumed about its type.
    std::string guess;
};

struct Function {
    CXCursor cursor;
    std::string name;
    /// Such as "nn::kernels"; empty at the top level.
    std::string scope;
    std::vector<Parameter> parameters;
};

struct Entries {
    Function entry;
    /// Empty if there is none.
    std::string reference;
    std::vector<std::string> others;
};

/// Throws InputError if the source has no function, or none of the wanted name.
Entries entriesOf(const Unit& unit, const ProposalRequest& request);

/// Whether none of its parameters has an obstacle.
bool isCallable(const Function& function);
/// Whether it takes a buffer that it may write to.
bool hasResult(const Function& function);

/// Nothing for a type that is no number.
std::optional<ElementType> numberTypeOf(CXType type);
bool isArrayType(CXType type);
/// What a pointer or an array holds.
CXType elementsOf(CXType type);

} // namespace tw::proposal
