#pragma once

#include "engine/compiler/llvm/magnitudes.h"
#include "engine/compiler/llvm/winograd_patches.h"

namespace tw {

/// Winograd's rounding error in every output of a patch is in proportion to the largest input of the whole patch, and
/// a NaN reaches them all. The guard finds the outputs for which that matters, and computes them again, directly.
class WinogradGuard {
public:
    WinogradGuard(const Job& job, const WinogradPatches& patches);

    /// Looks at the current patch, while its input is in the cache, and leaves a word at `finding`.
    void inspect(const WinogradPatches::Corner& corner, const Ptr& finding) const;

    /// Overwrites those of the patch's outputs that the finding calls for, in all of the job's channels.
    void mend(const Int& patch, const Ptr& finding) const;

private:
    using Pixels = std::vector<Ptr>;
    Pixels square(const Int& top, const Int& left, std::int64_t side) const;
    std::vector<Int> sizesOf(const std::vector<Pixels>& squares, const Int& gainRow) const;
    Int findingFor(const WinogradPatches::Corner& corner, const Int& gainRow) const;
    Int packedWord(std::int64_t offset) const;
    void computeDirectly(const WinogradPatches::Corner& corner, const Int& y, const Int& x, const Int& windowSize,
                         const Tile& channels) const;

    const Job& job_;
    Code& code_;
    const Vectors& vectors_;
    const Conv2d& conv_;
    const WinogradPatches& patches_;
    const Magnitudes magnitudes_;
    /// For each output of the patch that is being mended, the size of its window.
    Value windowSizes_;
    /// For each tap of the window, its plane of the weights.
    Value planes_;
};

/// Packs what the guard needs to know of the weights, which are [co][ci][3][3].
void emitWinogradGains(Code& code, const Vectors& vectors, const Plan& plan, const Ptr& weights, const Ptr& packed);

} // namespace tw
