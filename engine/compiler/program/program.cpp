#include "engine/compiler/program/program.h"

#include <array>

namespace tw::network {

Operation operationOf(Reduction reduction) {
    using enum Operation;
    return std::array{Add, Add, Multiply, Maximum, Minimum}.at(static_cast<std::size_t>(reduction));
}

Formula identityOf(Reduction reduction, ElementType type) {
    const bool isExtreme = reduction == Reduction::Maximum || reduction == Reduction::Minimum;
    return isExtreme ? extremeOf(type, reduction == Reduction::Minimum)
                     : convert(reduction == Reduction::Product ? 1 : 0, type);
}

std::vector<const View*> LoopNest::views() const {
    std::vector<const View*> all;
    for (const auto& reads : {std::vector{&target}, term.reads(), result.reads()}) {
        all.insert(all.end(), reads.begin(), reads.end());
    }
    return all;
}

const KernelCall* Step::call() const {
    const auto found =
        std::ranges::find_if(works, [](const Work& work) { return std::holds_alternative<KernelCall>(work); });
    return found == works.end() ? nullptr : &std::get<KernelCall>(*found);
}

std::vector<const LoopNest*> Step::nests() const {
    std::vector<const LoopNest*> all;
    for (const Work& work : works) {
        if (const auto* nest = std::get_if<LoopNest>(&work)) {
            all.push_back(nest);
        }
    }
    return all;
}

} // namespace tw::network
