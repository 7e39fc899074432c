#pragma once

#include "engine/compiler/families/winograd.h"
#include "engine/compiler/llvm/kernels/emitters.h"

// What the parts of Winograd's emitter share.
namespace tw {

/// The linear maps into and out of the products. Lanes are independent.
enum class Transform { Weights, Input, Output };

using SquareReader = std::function<Value(std::int64_t y, std::int64_t x)>;
using SquareWriter = std::function<void(std::int64_t y, std::int64_t x, Value)>;

/// On the columns, then on the rows. Values are asked for and handed over as late and as early as possible, since they
/// do not all fit in registers. Given `readBack`, the columns' results are written too, and wait there.
void transformSquare(const Vectors& vectors, Transform transform, const WinogradLayout& layout,
                     const SquareReader& read, const SquareWriter& write, const SquareReader& readBack = {});

/// The plane of the weights that meets a point of the transformed patch.
Int planeOfPoint(const WinogradLayout& layout, const Int& point);

/// Where the patches lie.
class WinogradPatches : public WinogradLayout {
public:
    explicit WinogradPatches(const Job& job);

    /// A patch's image, its first output there, and how many of its outputs the image has each way.
    struct Corner {
        Int image, y, x, height, width;
    };
    Corner cornerOf(const Int& patch) const;
    /// The position of one of the patch's outputs among all pixels is the sum of these.
    Int lineOf(const Corner& corner, const Int& y) const;
    Int columnOf(const Corner& corner, const Int& x) const;

    /// Makes it the current patch.
    void moveTo(const Corner& corner) const;

    /// Of the current patch. Pixels outside the image point to zeros, so one piece of code serves borders and inside.
    Ptr pixel(const Int& y, const Int& x) const { return job_.code.pointerEntry(places_, y * span + x); }

private:
    const Job& job_;
    Value places_;
};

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
    void computeDirectly(const WinogradPatches::Corner& corner, const Int& y, const Int& x, const Int& windowSize,
                         const Tile& channels) const;

    const Job& job_;
    Code& code_;
    const Vectors& vectors_;
    const Conv2d& conv_;
    const WinogradPatches& patches_;
    /// For each output of the patch that is being mended, the size of its window.
    Value windowSizes_;
    /// For each tap of the window, its plane of the weights.
    Value planes_;
};

/// Packs what the guard needs to know of the weights, which are [co][ci][3][3].
void packWinogradGains(const Packing& packing);

/// In that plane of the packed weights, the panel of the column tile that starts there.
inline Ptr winogradPanel(const Job& job, const Int& plane, const Int& column) {
    return job.weights + (plane * job.plan.wholeVectors(job.plan.product.columns) + column) * job.plan.product.depth;
}

} // namespace tw
