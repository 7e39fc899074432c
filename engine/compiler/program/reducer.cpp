#include "engine/compiler/program/reducer.h"

#include <utility>

namespace tw::network {

Axes axesFrom(std::size_t first, std::size_t rank) {
    Axes axes = rowMajor(rank);
    axes.erase(axes.begin(), axes.begin() + static_cast<std::ptrdiff_t>(first));
    return axes;
}

Reducer::Reducer(Lowering& lowering, const Operand& like, Axes axes)
    : lowering_(lowering), shape_(like.shape), kept_(like.shape), order_(like.order()), axes_(std::move(axes)) {
    for (const std::size_t axis : axes_) {
        extents_.push_back(std::exchange(kept_[axis], 1));
    }
}

View Reducer::operator()(Reduction reduction, const Formula& term,
                         const std::function<Formula(const Formula&)>& finish) const {
    const auto withReducedAxes = [&](const View& read) {
        View view = broadcastTo(read, shape_);
        for (const std::size_t axis : axes_) {
            view.shape.push_back(std::exchange(view.shape[axis], 1));
            view.strides.push_back(view.strides[axis]);
        }
        return view;
    };
    const Formula result = finish ? finish(total(term.type())) : total(term.type());
    View target = allocate(result.type());
    lowering_.add(LoopNest{target, result.withViews([&](const View& view) { return broadcastTo(view, kept_); }),
                           extents_, reduction, term.withViews(withReducedAxes)});
    return target;
}

} // namespace tw::network
