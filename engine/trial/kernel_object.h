#pragma once

#include <string>

namespace tw {

/// A compiled kernel. It defines SYMBOL_packed_bytes, SYMBOL_scratch_bytes, SYMBOL_pack and SYMBOL_run, with the
/// signatures of an exported library, and needs no other symbol.
struct KernelObject {
    /// Follows from all that shapes the code, so different kernels never share one.
    std::string symbol;
    /// The object file's bytes.
    std::string code;
};

} // namespace tw
