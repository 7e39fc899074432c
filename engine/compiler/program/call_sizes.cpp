#include "engine/compiler/program/call_sizes.h"

#include "engine/base/text.h"

#include <cmath>

namespace tw::network {
namespace {

/// By how much the conditions are missed, in all.
std::int64_t shortfallAt(const Program& program, const Integers& sizes) {
    std::int64_t shortfall = 0;
    for (const Size& condition : program.conditions) {
        shortfall += std::max<std::int64_t>(0, -valueAt(condition, sizes));
    }
    return shortfall;
}

} // namespace

std::int64_t valueAt(const Size& size, const Integers& sizes) {
    return valueOf<std::int64_t>(
        size, [&](const Factor& named) { return named.slot == turnSlot ? 0 : sizes.at(named.slot); });
}

TensorType typeAt(const ModelTensor& tensor, const Integers& sizes) {
    return {tensor.type, transformed(tensor.shape, [&](const Size& size) { return valueAt(size, sizes); })};
}

Integers completedSizes(const Program& program, const std::map<std::string, std::int64_t>& given) {
    Integers sizes = transformed(program.openSizes, [&](const OpenSize& open) -> std::int64_t {
        const double middle = std::sqrt(static_cast<double>(std::max<std::int64_t>(open.least, 1) * open.most));
        return given.contains(open.name) ? given.at(open.name) : std::llround(middle);
    });
    // One size at a time takes the longest stride that helps.
    for (std::int64_t stride = std::int64_t{1} << 24; stride > 0;) {
        const Integers before = sizes;
        for (std::size_t slot = 0; slot < sizes.size(); ++slot) {
            const OpenSize& open = program.openSizes[slot];
            for (const std::int64_t move : {stride, -stride}) {
                Integers moved = sizes;
                moved[slot] = std::clamp(sizes[slot] + move, open.least, open.most);
                if (!given.contains(open.name) && shortfallAt(program, moved) < shortfallAt(program, sizes)) {
                    sizes = moved;
                }
            }
        }
        stride /= sizes == before ? 2 : 1;
    }
    return sizes;
}

std::string sizesText(const Program& program, const Integers& sizes) {
    std::size_t slot = 0;
    return join(program.openSizes, ", ",
                [&](const OpenSize& open) { return concat(open.name, '=', sizes.at(slot++)); });
}

} // namespace tw::network
