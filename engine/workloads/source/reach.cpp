// A config is first checked close to its own size, where any failure confines it. Then each scalar in turn moves
// outwards, until a check fails. It serves between the sizes that passed, and beyond the largest if that one did.
#include "engine/workloads/source/reach.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace tw {
namespace {

/// New values for some scalars, by their position. Those that the file derives from them follow.
using ScalarMoves = std::map<std::size_t, std::int64_t>;

std::int64_t scalarAt(const KernelFile& kernel, std::size_t position) {
    return python::integerOf(kernel.scalars.values[position]);
}

std::int64_t oddNear(double value) {
    return static_cast<std::int64_t>(std::clamp(value, 1.0, 0x1p60)) | 1;
}

double bufferBytesOf(const KernelFile& kernel) {
    double bytes = 0;
    for (const Argument& argument : kernel.call.arguments) {
        bytes += static_cast<double>(argument.bytes());
    }
    return bytes;
}

class ReachSurvey {
public:
    ReachSurvey(const std::vector<KernelFile>& sizes, const KernelFile& own, const Config& config, const Probe& probe)
        : sizes_(sizes), own_(own), probe_(probe), rules_(own, config), baselineRules_(own, own.baseline()) {
        findAxes();
    }

    Reach run() {
        const std::string confinement = checkNearby();
        if (confinement.empty()) {
            for (Axis& axis : axes_) {
                checkOutwards(axis);
            }
            checkCorners();
        }
        Reach reach{.confinement = confinement, .failures = failures_, .passed = passed_};
        reach.ranges = transformed(axes_, [&](const Axis& axis) {
            return confinement.empty() ? ScalarRange{axis.position, std::max(axis.passed.low, axis.limit.low),
                                                     std::min(axis.passed.high, axis.limit.high)}
                                       : ScalarRange{axis.position, axis.own, axis.own};
        });
        return reach;
    }

private:
    struct Axis {
        std::size_t position = 0;
        std::int64_t own = 0;
        /// It is one of [sizes].
        bool isTuned = false;
        /// It follows those, as a stride does. Alone, it is only raised.
        bool isDerived = false;
        /// The least step from its own value at which the kernel as a whole works.
        std::int64_t grain = 1;
        /// What the checks that passed span, then only the nearby ones, and what the failures leave.
        ScalarRange passed{position, own, own};
        ScalarRange nearby = passed;
        ScalarRange limit{position, std::min<std::int64_t>(own, 1)};

        /// The next value, from this one upwards, that is a whole number of grains from its own.
        std::int64_t onGrain(std::int64_t value) const { return value + ((own - value) % grain + grain) % grain; }
    };

    ProblemSize sizeAfter(const ScalarMoves& moves) const {
        ProblemSize size = own_.size;
        for (const auto& [position, value] : moves) {
            const std::string& name = own_.scalars.names[position];
            const auto known = std::ranges::find(size, name, &ProblemSize::value_type::first);
            (known == size.end() ? size.emplace_back() : *known) = {name, value};
        }
        return size;
    }

    /// Nothing where the file allows no such values, as when a type cannot hold them.
    std::optional<KernelFile> read(const ScalarMoves& moves) const {
        try {
            return readKernelFile(own_.file, sizeAfter(moves));
        } catch (const InputError&) {
            return std::nullopt;
        }
    }

    void findAxes() {
        const auto elements = [](const KernelFile& one) { return transformed(one.call.arguments, &Argument::size); };
        for (std::size_t position = 0; position < own_.scalars.names.size(); ++position) {
            const std::string& name = own_.scalars.names[position];
            if (isFloat(std::ranges::find(own_.call.arguments, name, &Argument::name)->type)) {
                continue;
            }
            const std::int64_t value = scalarAt(own_, position);
            const bool isTuned = std::ranges::count(own_.size, name, &ProblemSize::value_type::first) > 0;
            const auto isInertAt = [&](std::int64_t other) {
                const std::optional<KernelFile> moved = read({{position, other}});
                return moved ? std::optional(elements(*moved) == elements(own_)) : std::nullopt;
            };
            if (isTuned || !isInertAt(oddNear(2.0 * static_cast<double>(value) + 64))
                                .value_or(isInertAt(value / 2).value_or(false))) {
                const auto differs = [&](const KernelFile& other) { return scalarAt(other, position) != value; };
                axes_.push_back({position, value, isTuned, !isTuned && std::ranges::any_of(sizes_, differs)});
            }
        }
    }

    /// A baseline that gives the right results cannot do so where it breaks a constraint.
    bool allows(const python::List& scalars) const {
        return rules_.hold(scalars) && (!own_.call.referenceFunction.empty() || baselineRules_.hold(scalars));
    }

    /// Each goes to the nearest value that meets the constraints on its side of its own, or else stays.
    ScalarMoves allowedNear(ScalarMoves wanted) const {
        constexpr std::int64_t longestWay = 2048;
        std::erase_if(wanted, [&](const auto& move) { return move.second < 1; });
        python::List scalars = own_.scalars.values;
        for (const auto& [position, value] : wanted) {
            scalars[position] = value;
        }
        if (allows(scalars)) {
            return wanted;
        }
        scalars = own_.scalars.values;
        ScalarMoves found;
        for (const auto& move : wanted) {
            const std::int64_t own = scalarAt(own_, move.first);
            const auto take = [&](std::int64_t value) {
                scalars[move.first] = value;
                const bool fits = value >= 1 && value != own && (value > own) == (move.second > own) && allows(scalars);
                scalars[move.first] = fits ? value : own;
                return fits && found.emplace(move.first, value).second;
            };
            bool taken = false;
            for (std::int64_t way = 0; way < longestWay && !taken; ++way) {
                taken = take(move.second + way) || take(move.second - way);
            }
            if (!taken && own > 0) { // For such as powers of two.
                const double doublings = std::log2(static_cast<double>(move.second) / static_cast<double>(own));
                take(std::llround(static_cast<double>(own) *
                                  std::exp2(doublings > 0 ? std::ceil(doublings) : std::floor(doublings))));
            }
        }
        return found;
    }

    /// Small, or a few times the largest size that was tuned.
    bool isAffordable(const KernelFile& kernel) const {
        const auto within = [&](double small, const auto& cost) {
            return cost(kernel) <= std::max(small, 3 * std::ranges::max(transformed(sizes_, cost)));
        };
        return within(4e6, bufferBytesOf) &&
               within(1e8, [](const KernelFile& one) { return static_cast<double>(one.flop.value_or(0)); });
    }

    std::optional<KernelFile> candidateNear(const ScalarMoves& wanted) const {
        std::optional<KernelFile> kernel = read(allowedNear(wanted));
        const bool serves = kernel && kernel->scalars.values != own_.scalars.values && allows(kernel->scalars.values);
        return serves && isAffordable(*kernel) ? kernel : std::nullopt;
    }

    /// Each size is checked once.
    const Probed& check(const KernelFile& kernel) {
        const auto [known, isNew] = checked_.try_emplace(kernel.size);
        Probed& found = known->second;
        if (isNew) {
            found = probe_(kernel);
            passed_ += found.verdict == Probed::Right ? 1 : 0;
            if (found.verdict == Probed::Wrong) {
                failures_.push_back(concat(sizeText(kernel.size), " (", found.failure, ")"));
            }
        }
        for (Axis& axis : axes_) {
            const std::int64_t value = found.verdict == Probed::Right ? scalarAt(kernel, axis.position) : axis.own;
            axis.passed.low = std::min(axis.passed.low, value);
            axis.passed.high = std::max(axis.passed.high, value);
        }
        return found;
    }

    /// Says whether that proved anything.
    bool checkNear(const ScalarMoves& wanted) {
        const std::optional<KernelFile> kernel = failures_.empty() ? candidateNear(wanted) : std::nullopt;
        return kernel && check(*kernel).verdict != Probed::Unproven;
    }

    ScalarMoves together(const std::function<std::int64_t(const Axis&)>& valueOf) const {
        ScalarMoves moves;
        for (const Axis& axis : axes_) {
            if (!axis.isDerived) {
                moves[axis.position] = axis.onGrain(valueOf(axis));
            }
        }
        return moves;
    }

    /// Gives the reason to confine it, if there is one.
    std::string checkNearby() {
        if (std::ranges::any_of(own_.call.arguments, [](const Argument& one) { return one.expected.has_value(); })) {
            return "its right results come from a file";
        }
        if (const std::vector<std::string> rules = rules_.inC().untranslated; !rules.empty()) {
            return concat("\"", rules.front(), "\" cannot be evaluated at the call");
        }
        for (Axis& axis : axes_) {
            const auto at = [&](std::int64_t value) { return checkNear({{axis.position, value}}); };
            bool proven = at(axis.own + 1);
            for (const std::int64_t lower : {axis.own - 1, oddNear(0.77 * static_cast<double>(axis.own))}) {
                proven = (!axis.isDerived && at(lower)) || proven;
            }
            // The kernel as a whole may take only multiples of something.
            for (std::int64_t step = 2; !proven && step <= 64; step *= 2) {
                proven = at(axis.own + step) || (!axis.isDerived && at(axis.own - step));
                axis.grain = proven ? step : 1;
            }
        }
        std::int64_t offset = 1;
        checkNear(together([](const Axis& axis) { return axis.own - axis.grain; }));
        checkNear(together([&](const Axis& axis) { return axis.own + (offset += 2); }));
        for (Axis& axis : axes_) {
            axis.nearby = axis.passed;
        }
        return !failures_.empty() ? "it fails at " + failures_.front()
               : passed_ == 0     ? "it could be checked at no size near that"
                                  : "";
    }

    /// Gives the last value that passed. The first failure sets `limit` to that.
    std::int64_t climb(const Axis& axis, const auto& rungs, std::int64_t reached, std::int64_t& limit) {
        for (const std::int64_t rung : rungs) {
            const std::optional<KernelFile> kernel = candidateNear({{axis.position, axis.onGrain(rung)}});
            const std::int64_t value = kernel ? scalarAt(*kernel, axis.position) : axis.own;
            const auto verdict = kernel ? check(*kernel).verdict : Probed::Unproven;
            const bool isBeyond = rung > axis.own ? value > reached : value < reached;
            if (verdict == Probed::Wrong) {
                limit = isBeyond ? reached : axis.own;
                break;
            }
            reached = verdict == Probed::Right && isBeyond ? value : reached;
        }
        return reached;
    }

    void checkOutwards(Axis& axis) {
        if (axis.nearby.low == axis.nearby.high) {
            axis.limit = axis.nearby;
            return;
        }
        const std::vector<std::int64_t> values =
            transformed(sizes_, [&](const KernelFile& one) { return scalarAt(one, axis.position); });
        const std::set<std::int64_t> tuned(values.begin(), values.end());
        const auto own = static_cast<double>(axis.own);
        const auto largest = static_cast<double>(*tuned.rbegin());
        std::set<std::int64_t> rungs{1, 2, 3, 17, 67, oddNear(own / 4), *tuned.begin(), *tuned.rbegin()};
        const auto addNeighbour = [&](std::int64_t other) {
            rungs.insert({other, oddNear(std::sqrt(std::abs(own * static_cast<double>(other))))});
        };
        const auto place = tuned.find(axis.own);
        addNeighbour(place == tuned.begin() ? axis.own : *std::prev(place));
        addNeighbour(std::next(place) == tuned.end() ? axis.own : *std::next(place));
        for (const double top : {16 * largest, 2 * largest, 1.25 * largest, 16 * own, 2 * own}) {
            if (candidateNear({{axis.position, axis.onGrain(oddNear(top))}})) {
                rungs.insert(oddNear(top));
                break;
            }
        }
        const std::vector<std::int64_t> upwards(rungs.upper_bound(axis.nearby.high), rungs.end());
        const std::int64_t reached = climb(axis, upwards, axis.nearby.high, axis.limit.high);
        if (reached > std::max(*tuned.rbegin(), axis.nearby.high)) {
            axis.passed.high = ScalarRange::unbounded;
        }
        if (!axis.isDerived) {
            const std::vector<std::int64_t> downwards(std::make_reverse_iterator(rungs.lower_bound(axis.nearby.low)),
                                                      rungs.rend());
            climb(axis, downwards, axis.nearby.low, axis.limit.low);
        }
    }

    /// What holds for each scalar alone may fail for all at once, as where their product must fit something.
    void checkCorners() {
        std::vector<ScalarMoves> corners{
            together([](const Axis& axis) { return axis.passed.low; }),
            together([](const Axis& axis) { return oddNear(1.4 * static_cast<double>(axis.own)); })};
        corners.reserve(corners.size() + sizes_.size());
        for (const KernelFile& other : sizes_) {
            corners.push_back(together([&](const Axis& axis) { return scalarAt(other, axis.position); }));
        }
        for (const ScalarMoves& corner : corners) {
            const std::optional<KernelFile> kernel = corner.size() > 1 ? candidateNear(corner) : std::nullopt;
            const auto covers = [&](const Axis& axis) {
                const std::int64_t value = scalarAt(*kernel, axis.position);
                return value >= axis.limit.low && value <= axis.limit.high;
            };
            if (!kernel || !std::ranges::all_of(axes_, covers) || check(*kernel).verdict != Probed::Wrong) {
                continue;
            }
            for (Axis& axis : axes_) {
                const std::int64_t value = scalarAt(*kernel, axis.position);
                if (value < axis.own) {
                    axis.limit.low = value < axis.nearby.low ? axis.nearby.low : axis.own;
                } else if (value > axis.own) {
                    axis.limit.high = value > axis.nearby.high ? axis.nearby.high : axis.own;
                }
            }
        }
    }

    const std::vector<KernelFile>& sizes_;
    const KernelFile& own_;
    const Probe& probe_;
    CallRules rules_;
    CallRules baselineRules_;
    std::vector<Axis> axes_;
    std::map<ProblemSize, Probed> checked_;
    std::vector<std::string> failures_;
    int passed_ = 0;
};

} // namespace

Reach reachOf(const std::vector<KernelFile>& sizes, const KernelFile& own, const Config& config, const Probe& probe) {
    return ReachSurvey(sizes, own, config, probe).run();
}

} // namespace tw
