#pragma once

#include <stdexcept>

namespace tw::graph {

/// What a rule needs is not known before the model runs. That is no fault of the model.
class NotKnown : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// It depends on an open size. The text continues a sentence that starts with the node.
class NotFixed : public NotKnown {
public:
    using NotKnown::NotKnown;
};

/// What the function gives, or false or nothing if it throws NotKnown.
template <typename Function>
auto ifKnown(const Function& function) -> decltype(function()) {
    try {
        return function();
    } catch (const NotKnown&) {
        return {};
    }
}

} // namespace tw::graph
