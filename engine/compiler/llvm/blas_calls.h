#pragma once

#include "engine/compiler/llvm/code.h"
#include "engine/trial/target.h"

// What generated code asks of a BLAS library.
namespace tw {

/// Row-major.
struct BlasMatrix {
    Ptr first;
    Int stride = 0;
};

/// product[rows, columns] = left[rows, depth] x right[depth, columns]
void emitSgemm(Code& code, const Int& rows, const Int& columns, std::int64_t depth, const BlasMatrix& left,
               const BlasMatrix& right, const BlasMatrix& product);

/// Keeps the body's calls on the calling thread, since a kernel's jobs already use the threads that it was given.
void withOneBlasThread(Code& code, Os os, const std::function<void()>& body);

/// All that those two may import on the system.
std::vector<std::string> blasImportsOn(Os os);

} // namespace tw
