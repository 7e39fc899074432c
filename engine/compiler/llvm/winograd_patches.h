#pragma once

#include "engine/compiler/llvm/job.h"

namespace tw {

/// Where Winograd's patches lie. Each gives a square of `edge` outputs from a square of `span` input pixels.
class WinogradPatches {
public:
    explicit WinogradPatches(const Job& job);

    const std::int64_t edge;
    const std::int64_t span;

    /// A patch's image, and its first output there.
    struct Corner {
        Int image, y, x;
    };
    Corner cornerOf(const Int& patch) const;

    /// Makes it the current patch.
    void moveTo(const Corner& corner) const;

    /// Of the current patch. Pixels outside the image point to zeros, so one piece of code serves borders and inside.
    Ptr pixel(const Int& y, const Int& x) const { return job_.code.pointerEntry(places_, y * span + x); }

private:
    const Job& job_;
    Value places_;
};

} // namespace tw
