#pragma once

#include "engine/compiler/program/lowering.h"

namespace tw::network {

Axes axesFrom(std::size_t first, std::size_t rank);

/// Reductions over some axes of tensors of one shape. Their results keep those axes with size 1, so they broadcast.
class Reducer {
public:
    Reducer(Lowering& lowering, const Operand& like, Axes axes);

    /// `finish` makes the result from the total.
    View operator()(Reduction reduction, const Formula& term,
                    const std::function<Formula(const Formula&)>& finish = {}) const;

    /// The sum over the number of its terms.
    Formula meanOf(const Formula& sum) const { return sum / convert(whole(elementsOf(extents_)), sum.type()); }
    /// Room for what has the shape of a result.
    View allocate(ElementType type) const { return lowering_.allocate(kept_, order_, type); }

private:
    Lowering& lowering_;
    Shape shape_, kept_, extents_;
    Axes order_, axes_;
};

} // namespace tw::network
