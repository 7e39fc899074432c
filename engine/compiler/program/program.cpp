#include "engine/compiler/program/program.h"

namespace tw::network {

std::vector<BufferId> Step::buffers() const {
    std::vector<BufferId> ids;
    if (const auto* call = std::get_if<KernelCall>(&work)) {
        ids.push_back(call->output.buffer);
        for (const std::vector<View>* views : {&call->inputs, &call->lateConstants}) {
            for (const View& view : *views) {
                ids.push_back(view.buffer);
            }
        }
        return ids;
    }
    const auto& nest = std::get<LoopNest>(work);
    ids.push_back(nest.target.buffer);
    for (const Formula* formula : {&nest.term, &nest.result}) {
        for (const View* view : formula->reads()) {
            ids.push_back(view->buffer);
        }
    }
    return ids;
}

} // namespace tw::network
