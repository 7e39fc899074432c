#include "engine/search/basic_tuner.h"
#include "engine/search/cost_model.h"

namespace tw {
namespace {

/// Takes what the cost model expects to be fastest, and a share of random points to correct it.
class XgbTuner final : public BasicTuner {
public:
    XgbTuner(Space space, TunerOptions options)
        : BasicTuner(std::move(space), std::move(options)), encoding_(space_),
          costModel_(space_, encoding_, options_, history_, untried_, random_) {}

private:
    static constexpr double randomShare = 0.1;

    std::optional<Point> pick() override { return random_.chance(randomShare) ? std::nullopt : costModel_.pick(); }

    Encoding encoding_;
    CostModel costModel_;
};

} // namespace

std::unique_ptr<Tuner> makeXgbTuner(Space space, TunerOptions options) {
    return std::make_unique<XgbTuner>(std::move(space), std::move(options));
}

} // namespace tw
