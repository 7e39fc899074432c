#include "engine/compiler/llvm/winograd_patches.h"

namespace tw {

WinogradPatches::WinogradPatches(const Job& job)
    : edge(winogradEdge(job.plan.schedule.algorithm)), span(edge + 2), job_(job), places_(job.code.table(span * span)) {
}

WinogradPatches::Corner WinogradPatches::cornerOf(const Int& patch) const {
    const std::int64_t across = divideUp(job_.plan.conv().w.outputs(), edge);
    const std::int64_t down = divideUp(job_.plan.conv().h.outputs(), edge);
    const Int line = patch / across;
    return {line / down, line % down * edge, patch % across * edge};
}

void WinogradPatches::moveTo(const Corner& corner) const {
    Code& code = job_.code;
    const Conv2d& conv = job_.plan.conv();
    const Ptr zeros = code.pointer((job_.packed + job_.plan.packed().zeros).value());
    const Int left = corner.x - conv.w.padBefore;
    code.loop(0, span, 1, [&](const Int& row) {
        const Int y = corner.y + row - conv.h.padBefore;
        const Ptr line = job_.input + ((corner.image * conv.h.size + y) * conv.w.size + left) * conv.ci;
        const Int width = code.select(code.within(y, conv.h.size), conv.w.size, 0);
        for (std::int64_t x = 0; x < span; ++x) {
            const Ptr place = code.select(code.within(left + x, width), line + x * conv.ci, zeros);
            code.setEntry(places_, row * span + x, place.value());
        }
    });
}

} // namespace tw
