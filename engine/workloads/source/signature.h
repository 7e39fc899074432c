#pragma once

#include "engine/trial/kernel_call.h"

// Holds a kernel file's arguments against a function's parameters. C lets one type pass for another, and the kernel
// would then compute something else than its user means, in which a wrong config may well agree with the reference.
namespace tw {

/// As the source spells it, before the preprocessor.
struct Parameter {
    std::string text;
    /// What is left without qualifiers, stars, brackets and the name, such as "unsigned int" or "real".
    std::string base;
    /// How many stars and brackets it has.
    int depth = 0;
    int stars = 0;
};

/// One list for each definition of the function that is in sight. `code` has no comments.
std::vector<std::vector<Parameter>> definitionsOf(const std::string& code, const std::string& function);

/// Whether its type needs no typedef or macro to be understood.
bool isPlain(const Parameter& parameter);

/// True only where the spelling leaves no doubt.
bool contradicts(const Parameter& parameter, const Argument& argument);

/// Code, to follow the source, that does not compile unless the function takes these arguments. It knows numbers and
/// pointers to them by whatever name; a pointer to anything else, such as a struct, it must find among `parameters`.
std::string signatureCheckInC(const std::string& function, const std::vector<Argument>& arguments,
                              const std::vector<Parameter>& parameters);

/// C++ itself refuses other pointers, so this is for the scalars.
std::string signatureCheckInCpp(const std::string& function, const std::vector<Argument>& arguments);

/// Such as "int32_t".
std::string cTypeOf(ElementType type);

} // namespace tw
