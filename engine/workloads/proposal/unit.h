#pragma once

#include "engine/trial/build_function.h"
#include "engine/trial/gpu.h"
#include "engine/workloads/proposal/proposal.h"

#include <clang-c/Index.h>

#include <memory>
#include <optional>

namespace tw::proposal {

std::string taken(CXString text);
std::string spellingOf(CXCursor cursor);
std::vector<CXCursor> childrenOf(CXCursor cursor);
CXType plainType(CXType type);
/// 0 if it has no known size.
std::int64_t bytesOfType(CXType type);
CXType typeOf(CXCursor cursor);
bool isUsers(CXCursor cursor);
/// What the compiler can work out.
std::optional<double> constantOf(CXCursor expression);
/// Whether the name, as lower-case words that are joined by underscores, has a match for the pattern.
bool isNamed(const std::string& name, const char* pattern);

struct SourceError {
    /// Such as "blur.c:12".
    std::string place;
    std::string message;
};

/// One line of a user's file without its comments, whether or not an #if leaves it out.
using TokenLine = std::vector<std::string>;

/// A parsed source. Errors in it, and headers that are missing, cost only the parts that they spoil.
class Unit {
public:
    /// Throws WorkError if libclang gives up.
    Unit(const ProposalRequest& request, const NamedTexts& macros);

    CXCursor root() const { return clang_getTranslationUnitCursor(unit_.get()); }
    bool isCpp() const { return isCpp_; }
    std::vector<SourceError> errors() const;
    /// Of the source and of its own headers.
    std::vector<TokenLine> lines() const;

private:
    void parse(const ProposalRequest& request, const NamedTexts& macros, const std::string& prelude);

    bool isCpp_;
    std::unique_ptr<void, decltype(&clang_disposeIndex)> index_{clang_createIndex(0, 0), clang_disposeIndex};
    std::unique_ptr<CXTranslationUnitImpl, decltype(&clang_disposeTranslationUnit)> unit_{nullptr,
                                                                                          clang_disposeTranslationUnit};
};

} // namespace tw::proposal
