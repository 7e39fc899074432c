#include "engine/compiler/families/micro_kernel.h"

#include <array>

namespace tw {

std::int64_t MicroKernel::cellBits() const {
    return termsPerStep() * std::array{32, 16, 16, 8, 4, 8}.at(static_cast<std::size_t>(weights));
}

MicroKernel narrowMicroKernel(const Operator& op, const Isa& isa) {
    if (!op.format.hasIntegerSums()) {
        return {MicroKernel::Floats, op.format.type};
    }
    const bool hasVnni = isa.includes(isa.includes(Isa::Avx512) ? Isa::Avx512Vnni : Isa::AvxVnni);
    return {hasVnni                      ? MicroKernel::UnsignedBytes
            : isa.includes(Isa::Dotprod) ? MicroKernel::SignedBytes
                                         : MicroKernel::Pairs,
            Precision::I8};
}

} // namespace tw
