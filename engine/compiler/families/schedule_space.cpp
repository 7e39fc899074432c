#include "engine/compiler/families/schedule_space.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/families/features.h"
#include "engine/compiler/families/knobs.h"
#include "engine/trial/blas.h"

#include <algorithm>
#include <memory>

namespace tw {
namespace {

Space spaceOf(const std::shared_ptr<const KnobSet>& knobs, const Target& target) {
    Space space;
    space.knobs = knobs->knobs;
    space.normalise = [knobs](Point& point) { point = knobs->normalForm(point); };
    space.features = [knobs](const Point& point) { return featuresOf(knobs->planAt(point)); };
    space.constraints = {
        {concat("tile_rows x tile_vectors and the operands must fit in ", target.vectorRegisters(),
                " vector registers"),
         [knobs](const Point& point) { return fitsRegisters(knobs->planAt(point)); }},
    };
    return space;
}

} // namespace

Space scheduleSpace(const Operator& op, const ScheduleOptions& options) {
    const auto knobs = std::make_shared<const KnobSet>(op, options);
    Space space = spaceOf(knobs, options.target);
    std::vector<Point> points = startingPoints(op, options, *knobs);
    // The baseline needs no library. No estimate can tell how fast BLAS is, so it is tried next.
    const auto isBlas = [&](const Point& point) { return callsBlas(space.configAt(point)); };
    const auto baseline = std::ranges::find_if_not(points, isBlas);
    space.baseline = *baseline;
    points.erase(baseline);
    if (const auto blas = std::ranges::find_if(points, isBlas); blas != points.end()) {
        std::rotate(points.begin(), blas, blas + 1);
    }
    space.suggestions = std::move(points);
    return space;
}

Plan planFor(const Operator& op, const Config& config, const Target& target, int threads) {
    if (std::ranges::count(config, Config::value_type("algorithm", "strassen")) > 0) {
        throw InputError("bad_config", "Strassen's algorithm is no longer built, since it lets one row of a batch "
                                       "corrupt another; choose another trial, or tune the task again.");
    }
    const auto knobs = std::make_shared<const KnobSet>(
        op, ScheduleOptions{.target = target, .threads = threads, .blas = callsBlas(config)});
    const Space space = spaceOf(knobs, target);
    const std::optional<Point> point = space.pointOf(config);
    if (!point) {
        throw InputError("bad_config", concat("The config ", textOf(config), " is not one of ", specOf(op), " for ",
                                              nameOf(target), " with ", threads, " threads; tune the task again."));
    }
    if (const Constraint* broken = space.brokenBy(*point)) {
        throw InputError("bad_config", concat(broken->description, "; choose a smaller tile."));
    }
    return knobs->planAt(knobs->normalForm(*point));
}

} // namespace tw
