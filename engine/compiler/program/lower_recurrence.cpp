// One direction of an RNN, a GRU or an LSTM: a step with a turn for each position of the sequence.
#include "engine/base/text.h"
#include "engine/compiler/program/lowering_rules.h"

namespace tw::network {
namespace {

class Recurrence {
public:
    Recurrence(Lowering& lowering, const Layer* layer, std::size_t position)
        : lowering_(lowering), view_(lowering.node()), cell_(view_.node.fileOp), layer_(layer), position_(position),
          projected_(lowering.storedInput(Projected)), samples_(projected_.shape[1]),
          width_(view_.shape(RecurrentWeights)[0].fixed()) {
        const std::int64_t gates = (cell_ == "LSTM" ? 4 : cell_ == "GRU" ? 3 : 1) * width_;
        view_.require(view_.shape(RecurrentWeights) == Shape{width_, gates} &&
                          projected_.shape == Shape{projected_.shape[0], samples_, gates},
                      "has weights that do not fit each other");
        if (view_.node.attributes.contains("activation_alpha") || view_.node.attributes.contains("activation_beta")) {
            throw Unsupported("gives its activations parameters");
        }
        weights_ = layer == nullptr ? lowering.denseValue(view_.node.input(RecurrentWeights), rowMajor(2)) : View();
        bias_ = optionalInput(RecurrentBias, {gates});
        lengths_ = optionalInput(Lengths, {samples_});
        peepholes_ = optionalInput(Peepholes, {3 * width_});
        hidden_ = newState(FirstHidden);
        memory_ = newState(FirstCell);
        products_ = lowering.allocate({samples_, gates}, rowMajor(2), hidden_.type);
    }

    void lower() {
        const View output = lowering_.allocateOutput(rowMajor(3));
        const Size& steps = output.shape[0];
        lowering_.repeat(steps, [&](const Size& turn) {
            step_ = view_.integer("reverse", 0) != 0 ? steps - 1 - turn : turn;
            multiply();
            update(hidden_, cell_ == "LSTM" ? longShortTerm() : cell_ == "GRU" ? gated() : activated(0, gate(0)));
            lowering_.store(sliced(output, 0, step_, 1), whereActive(hidden_, 0));
        });
        lowering_.setOutput(output);
        lowering_.setOutput(hidden_, 1);
        lowering_.setOutput(memory_, 2);
    }

private:
    std::optional<View> optionalInput(std::size_t input, const Shape& shape) {
        view_.require(!view_.has(input) || view_.agree(view_.shape(input), shape),
                      "has an input that does not fit its weights");
        return view_.has(input) ? std::optional(lowering_.storedInput(input)) : std::nullopt;
    }

    View newState(std::size_t input) {
        View state = lowering_.allocate({samples_, width_}, rowMajor(2), lowering_.outputType());
        const std::optional<View> first = optionalInput(input, state.shape);
        lowering_.store(state, first ? Formula(*first) : 0);
        return state;
    }

    void multiply() {
        if (layer_ == nullptr) {
            storeProduct(lowering_, products_, hidden_, weights_);
            return;
        }
        KernelCall call = callOf(*layer_, position_);
        call.inputs = {hidden_};
        call.output = products_;
        lowering_.add(std::move(call), *layer_);
    }

    /// One gate's part of the last axis.
    View part(const View& all, std::int64_t gate) const {
        return sliced(all, all.shape.size() - 1, gate * width_, width_);
    }

    Formula ofInput(std::int64_t gate) const {
        return part(reshaped(sliced(projected_, 0, step_, 1), products_.shape).value(), gate);
    }

    Formula ofHidden(std::int64_t gate) const {
        return bias_ ? Formula(part(products_, gate)) + part(*bias_, gate) : part(products_, gate);
    }
    Formula gate(std::int64_t gate) const { return ofInput(gate) + ofHidden(gate); }

    Formula activated(std::size_t index, const Formula& x, bool clipped = true) const {
        const std::vector<std::string> usual =
            cell_ == "RNN" ? std::vector<std::string>{"Tanh"} : std::vector<std::string>{"Sigmoid", "Tanh", "Tanh"};
        const std::vector<std::string> names = view_.node.attributeOr("activations", usual);
        view_.require(index < names.size(), "names too few activations");
        const auto* clip = clipped ? view_.node.attribute<float>("clip") : nullptr;
        const std::optional<Formula> result =
            activationNamed(names[index], clip != nullptr ? atMost(atLeast(x, -*clip), *clip) : x);
        if (!result) {
            throw Unsupported(concat("has the activation '", names[index], "'"));
        }
        return *result;
    }

    /// A sample's sequence may be shorter than the batch's.
    Formula whereActive(const Formula& active, const Formula& otherwise) const {
        return lengths_ ? ifLess(whole(step_), reshaped(*lengths_, {samples_, 1}).value(), active, otherwise) : active;
    }

    void update(const View& state, const Formula& next) { lowering_.store(state, whereActive(next, state)); }

    Formula longShortTerm() {
        enum Gate { Input, Output, Forget, Candidate };
        const auto opened = [&](Gate which) {
            return activated(0, peepholes_ ? multiplyAdd(part(*peepholes_, which), memory_, gate(which)) : gate(which));
        };
        const Formula input = opened(Input);
        const Formula forget = view_.integer("input_forget", 0) != 0 ? 1 - input : opened(Forget);
        update(memory_, multiplyAdd(forget, memory_, input * activated(1, gate(Candidate))));
        return opened(Output) * activated(2, memory_, false);
    }

    Formula gated() {
        enum Gate { Update, Reset, Candidate };
        const Formula reset = activated(0, gate(Reset));
        const bool resetsProduct = view_.integer("linear_before_reset", 0) != 0;
        if (!resetsProduct) {
            storeProduct(lowering_, part(products_, Candidate), lowering_.stored({reset * hidden_, hidden_.shape}),
                         part(weights_, Candidate));
        }
        const Formula candidate =
            activated(1, resetsProduct ? multiplyAdd(reset, ofHidden(Candidate), ofInput(Candidate)) : gate(Candidate));
        const Formula kept = activated(0, gate(Update));
        return multiplyAdd(kept, hidden_, (1 - kept) * candidate);
    }

    Lowering& lowering_;
    const NodeView view_;
    const std::string& cell_;
    const Layer* layer_;
    std::size_t position_;
    const View projected_;
    const Size samples_;
    const std::int64_t width_;
    View weights_, hidden_, memory_, products_;
    std::optional<View> bias_, lengths_, peepholes_;
    /// The position in the sequence.
    Size step_;
};

} // namespace

void lowerRecurrence(Lowering& lowering, const Layer* layer, std::size_t position) {
    Recurrence(lowering, layer, position).lower();
}

} // namespace tw::network
