#include "engine/workloads/proposal/problem.h"

#include "engine/base/qt/toml_edit.h"
#include "engine/workloads/proposal/usual_values.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <map>

namespace tw::proposal {
namespace {

using Numbers = std::vector<double>;

/// Tries calls until it knows what each parameter is for.
class ProblemSearch {
public:
    ProblemSearch(const Function& entry, const Code& code)
        : entry_(entry), parameters_(entry.parameters), code_(code), count_(parameters_.size()),
          names_(transformed(parameters_, &Parameter::name)), ranges_(transformed(parameters_, usualRangeOf)),
          values_(count_), parts_(count_), proposed_(count_) {}

    Problem find(double largestTile) {
        sortScalars();
        chooseRanges();
        fitRowSteps();
        chooseSize(largestTile);
        return described();
    }

private:
    enum class Part { Other, Size, Detail, RowStep };

    /// With the row steps that go with these sizes.
    Numbers completed(Numbers values) const {
        for (const auto& [at, formula] : rowSteps_) {
            values[at] = formula.at(values);
        }
        return values;
    }

    std::vector<Value> argumentsFor(const Numbers& values) const {
        std::vector<Value> arguments = ranges_;
        for (std::size_t at = 0; at < count_; ++at) {
            if (!parameters_[at].isBuffer) {
                arguments[at] = Value::of(values[at]);
            } else if (limits_.contains(at)) {
                arguments[at] = {0, values[limits_.at(at)] - 1};
            }
        }
        return arguments;
    }

    const Trace& traced(const Numbers& values) {
        const auto known = traces_.find(values);
        return known != traces_.end() ? known->second : traces_[values] = traceOf(code_, entry_, argumentsFor(values));
    }

    double elementsOf(const Trace& trace, std::size_t at) const {
        return std::ceil(std::max(0.0, trace.uses[at].touched.high) /
                         static_cast<double>(bytesOf(parameters_[at].type)));
    }

    Numbers extentsOf(const Numbers& values) {
        return transformed(traced(values).uses, [](const Use& use) { return use.touched.high; });
    }

    static Numbers doubled(Numbers values, std::size_t at) {
        values[at] *= 2;
        return values;
    }

    /// The values themselves, each that matters doubled, and two mixtures that a wrong formula would not survive.
    std::vector<Sample> samplesOf(const std::function<double(const Numbers&)>& result, bool variesRowSteps) {
        // Rows get room, so that they still fit their steps when they are doubled.
        Numbers centre = values_;
        for (const auto& step : rowSteps_) {
            centre[step.first] *= variesRowSteps ? 2 : 1;
        }
        std::vector<Numbers> points = {centre, centre, centre, values_};
        for (std::size_t at = 0, turn = 0; at < count_; ++at) {
            if (parts_[at] != Part::Other && values_[at] > 0 && (variesRowSteps || parts_[at] != Part::RowStep)) {
                points.push_back(doubled(centre, at));
                points[1][at] *= parts_[at] == Part::RowStep || turn % 2 == 0 ? 4 : 1;
                points[2][at] *= parts_[at] == Part::RowStep || turn % 2 != 0 ? 4 : 2;
                ++turn;
            }
        }
        // A call that is refused, as for a size that it does not take, says nothing.
        const double usualWork = traced(values_).work;
        std::erase_if(points, [&](const Numbers& point) {
            return point != values_ && point != centre &&
                   (!traced(point).isWhole || traced(point).work < usualWork / 1000);
        });
        return transformed(points, [&](const Numbers& point) { return Sample{point, result(point)}; });
    }

    /// A size of which less gives more results is that of a window, which slides over the others.
    void findWindows() {
        for (std::size_t at = 0; at < count_; ++at) {
            Numbers small = values_;
            small[at] = 3;
            for (std::size_t buffer = 0; parts_[at] == Part::Size && buffer < count_; ++buffer) {
                const Use& use = traced(small).uses[buffer];
                const double usual = elementsOf(traced(values_), buffer);
                if (use.isWritten && !use.escapes && usual > 0 && elementsOf(traced(small), buffer) > 4 * usual) {
                    values_ = small;
                    parts_[at] = Part::Detail;
                }
            }
        }
    }

    void sortScalars() {
        for (std::size_t at = 0; at < count_; ++at) {
            if (const Parameter& parameter = parameters_[at]; !parameter.isBuffer) {
                const std::optional<double> usual = usualValueOf(parameter, entry_);
                parts_[at] = isFloat(parameter.type)         ? Part::Other
                             : usual                         ? Part::Detail
                             : mayStepBetweenRows(parameter) ? Part::RowStep
                                                             : Part::Size;
                values_[at] = usual.value_or(parts_[at] == Part::RowStep ? wideStep : firstSize);
            }
        }
        findWindows();
        for (std::size_t at = 0; at < count_; ++at) {
            if (parts_[at] != Part::RowStep) {
                continue;
            }
            // The stride of a convolution or a pooling decides how much work there is, and a row's does not.
            Numbers narrow = values_;
            narrow[at] = 1;
            if (traced(narrow).work > 1.5 * traced(values_).work) {
                values_[at] = 2;
                parts_[at] = Part::Detail;
            }
        }
        const Numbers start = values_;
        for (std::size_t at = 0; at < count_; ++at) {
            if (parts_[at] != Part::Other && extentsOf(doubled(start, at)) == extentsOf(start) &&
                traced(doubled(start, at)).work == traced(start).work) {
                idle_.push_back(at);
            }
        }
    }

    /// The scalar that says how many elements a buffer has, for the sake of those that index it.
    std::optional<std::size_t> lengthOf(std::size_t buffer) {
        std::optional<std::size_t> best;
        int bestMerit = 0;
        for (std::size_t at = 0; at < count_; ++at) {
            if (parts_[at] != Part::Size && (parts_[at] != Part::Detail || values_[at] < 16)) {
                continue;
            }
            const bool bounds = elementsOf(traced(doubled(values_, at)), buffer) > elementsOf(traced(values_), buffer);
            const bool isIdle = std::ranges::count(idle_, at) > 0;
            const int merit = (isIdle   ? 4
                               : bounds ? 3
                                        : 1) +
                              (isNamed(names_[at], "vocab|col|bins|nodes|class") ? 2 : 0);
            if (merit > bestMerit) {
                best = at;
                bestMerit = merit;
            }
        }
        return best;
    }

    void chooseRanges() {
        const std::vector<Use> uses = traced(values_).uses;
        const auto isIndex = [&](std::size_t at) {
            return parameters_[at].isBuffer && !isFloat(parameters_[at].type) && bytesOf(parameters_[at].type) > 1 &&
                   uses[at].needsContents && (uses[at].indexes != 0 || uses[at].boundsLoops);
        };
        for (std::size_t at = 0; at < count_; ++at) {
            const Use& use = uses[at];
            if (isIndex(at)) {
                ranges_[at] = {0, use.boundsLoops ? 64.0 : 1.0};
            } else if (use.unreached > 0 && use.unreached <= 1e6 && isFloat(parameters_[at].type)) {
                ranges_[at] = {0, 2 * use.unreached};
            } else if (use.mustBePositive) {
                ranges_[at] = isFloat(parameters_[at].type) ? Value{0.25, 2} : Value{1, ranges_[at].high};
            }
        }
        traces_.clear();
        std::map<std::size_t, std::size_t> limits;
        for (std::size_t at = 0; at < count_; ++at) {
            if (isIndex(at) && uses[at].boundsLoops) {
                proposed_[at].doubts.emplace_back("its elements bound a loop, and seeded values are not sorted as "
                                                  "offsets are; give real data with file = \"data.npy\"");
            } else if (isIndex(at)) {
                const auto length = lengthOf(static_cast<std::size_t>(std::countr_zero(uses[at].indexes)));
                ranges_[at] = {0, 255};
                if (length) {
                    limits[at] = *length;
                }
            }
        }
        limits_ = limits;
        traces_.clear();
        // What neither sizes nor limits anything is data, like a bias.
        for (const std::size_t at : idle_) {
            const auto limitsSome = [&](const auto& limit) { return limit.second == at; };
            if (parts_[at] != Part::RowStep && std::ranges::none_of(limits_, limitsSome) &&
                (parts_[at] == Part::Detail ||
                 !isNamed(names_[at], "^n|len|size|count|rows|cols|width|height|^[mk]$"))) {
                values_[at] = parts_[at] == Part::Size ? 3 : values_[at];
                parts_[at] = Part::Other;
            }
        }
    }

    /// With a step that is far wider than a row, what is touched beyond the last step is the row itself.
    void fitRowSteps() {
        for (std::size_t at = 0; at < count_; ++at) {
            if (parts_[at] != Part::RowStep) {
                continue;
            }
            const auto rowLength = [&](const Numbers& values) {
                double longest = 1;
                for (std::size_t buffer = 0; buffer < count_; ++buffer) {
                    if (extentsOf(doubled(values_, at))[buffer] != extentsOf(values_)[buffer]) {
                        const double unit =
                            isNamed(names_[at], "byte") ? 1 : static_cast<double>(bytesOf(parameters_[buffer].type));
                        longest = std::max(longest, std::fmod(extentsOf(values)[buffer] / unit, wideStep));
                    }
                }
                return longest;
            };
            rowSteps_[at] = boundOf(samplesOf(rowLength, false)).value_or(Formula{.constant = 4 * rowLength(values_)});
        }
    }

    void chooseSize(double largestTile) {
        constexpr double enoughWork = 4e6;
        constexpr double mostBytes = 24e6;
        constexpr int largestPower = 22;
        for (int power = 3; power <= largestPower; ++power) {
            const double size = std::exp2(power);
            Numbers values = values_;
            for (std::size_t at = 0; at < count_; ++at) {
                // A narrow type is left room to be doubled, and is seldom meant for the largest size.
                const double most =
                    bytesOf(parameters_[at].type) < 4 ? std::sqrt(valuesOf(parameters_[at].type).high + 1) : size;
                values[at] =
                    parts_[at] == Part::Size ? std::min(size, std::exp2(std::floor(std::log2(most)))) : values[at];
            }
            values = completed(values);
            const Trace& trace = traced(values);
            double bytes = 0;
            double volume = 1;
            bool isBlind = false;
            for (std::size_t at = 0; at < count_; ++at) {
                bytes += std::max(0.0, trace.uses[at].touched.high);
                volume *= parts_[at] == Part::Size ? values[at] : 1;
                isBlind |= parameters_[at].isBuffer && trace.uses[at].touched.isNothing();
            }
            // What was not seen may be most of the work.
            if (isBlind && power > 3 && volume > 0x1p21) {
                return;
            }
            if (power > 3 && (!trace.isWhole || bytes > mostBytes || trace.work > 40 * enoughWork)) {
                return;
            }
            const bool grew = power <= 10 || trace.work > traced(values_).work;
            values_ = grew ? values : values_;
            if (!grew || (trace.work >= enoughWork && size >= largestTile)) {
                return;
            }
        }
    }

    std::string numberFor(std::size_t at, double number) const {
        return isFloat(parameters_[at].type) ? tomlLiteral(number) : tomlLiteral(std::llround(number));
    }

    Formula sizeOf(std::size_t at) {
        const double declared = parameters_[at].declaredBytes / static_cast<double>(bytesOf(parameters_[at].type));
        const double elements = elementsOf(traced(values_), at);
        if (declared > 0 && declared >= elements) {
            return {.constant = declared};
        }
        if (elements == 0 || !traced(values_).isWhole) {
            return {};
        }
        const auto extent = [&](const Numbers& values) { return elementsOf(traced(values), at); };
        std::vector<Sample> samples = samplesOf(extent, true);
        std::erase_if(samples, [](const Sample& sample) { return sample.result == 0; });
        if (const std::optional<Formula> formula = boundOf(samples)) {
            return *formula;
        }
        proposed_[at].doubts.emplace_back("its size holds for these scalars alone; change it with them");
        return {.constant = elements};
    }

    /// For a buffer that could not be followed: as large as any other, and at least the product of two sizes.
    Formula roomySize(const std::vector<Formula>& sizes, std::size_t buffer) {
        Formula roomy{.constant = std::max(1024.0, elementsOf(traced(values_), buffer))};
        Formula product{.factor = 1};
        for (std::size_t at = 0; at < count_; ++at) {
            if (parts_[at] == Part::Size && product.at(values_) * values_[at] <= 0x1p22) {
                product.product.push_back(at);
            }
            roomy = sizes[at].at(values_) >= roomy.at(values_) ? sizes[at] : roomy;
        }
        return product.at(values_) > roomy.at(values_) ? product : roomy;
    }

    std::string roleOf(std::size_t at, bool isSure) {
        const std::vector<Use>& uses = traced(values_).uses;
        const Use& use = uses[at];
        if (parameters_[at].isConst || (!use.isWritten && isSure)) {
            return "input";
        }
        const bool hasOtherResult = std::ranges::any_of(parameters_, [&](const Parameter& other) {
            return uses[&other - parameters_.data()].isWritten && !soundsLikeScratch(other);
        });
        if (soundsLikeScratch(parameters_[at]) && hasOtherResult) {
            return "scratch";
        }
        return use.needsContents ? "inout" : "output";
    }

    Problem described() {
        std::vector<Formula> sizes(count_);
        for (std::size_t at = 0; at < count_; ++at) {
            sizes[at] = parameters_[at].isBuffer ? sizeOf(at) : Formula();
        }
        const Trace& trace = traced(values_);
        const bool hasResult = std::ranges::any_of(trace.uses, &Use::isWritten);
        for (std::size_t at = 0; at < count_; ++at) {
            ProposedArgument& argument = proposed_[at];
            const Use& use = trace.uses[at];
            if (!parameters_[at].isBuffer) {
                argument.value = rowSteps_.contains(at) ? rowSteps_[at].literal(names_) : numberFor(at, values_[at]);
                continue;
            }
            const bool isSized = sizes[at].at(values_) > 0 && (!use.escapes || parameters_[at].declaredBytes > 0);
            argument.size = (isSized ? sizes[at] : roomySize(sizes, at)).literal(names_);
            argument.role = roleOf(at, hasResult && !use.escapes);
            if (!isSized) {
                argument.doubts.emplace_back(
                    use.isRead || use.isWritten || use.escapes
                        ? "how far it is indexed could not be worked out, so its size is a guess"
                        : "no use of it was seen, so its size and role are guesses");
            }
            if (use.touched.low < 0 && std::isfinite(use.touched.low) && trace.isWhole) {
                argument.doubts.emplace_back("it may be indexed before its start, where a trial has no memory");
            }
            if (limits_.contains(at)) {
                argument.range = concat("[0, ", tomlLiteral(names_[limits_[at]] + " - 1"), "]");
            } else if (argument.role == "input" || argument.role == "inout") {
                argument.range =
                    concat("[", numberFor(at, ranges_[at].low), ", ", numberFor(at, ranges_[at].high), "]");
            }
        }
        const auto flop = [&](const Numbers& values) { return traced(values).flop; };
        // Where the data sets a loop's length, the trace has counted the longest, and GFLOPS would be too high.
        const bool isCounted = trace.flop > 0 && trace.isWhole && std::ranges::none_of(trace.uses, &Use::boundsLoops);
        const auto estimate = isCounted ? estimateOf(samplesOf(flop, true)) : std::nullopt;
        return {proposed_, estimate ? estimate->literal(names_) : "", argumentsFor(values_), trace};
    }

    static constexpr double firstSize = 128;
    static constexpr double wideStep = 8192;

    const Function& entry_;
    const std::vector<Parameter>& parameters_;
    const Code& code_;
    std::size_t count_;
    std::vector<std::string> names_;
    std::vector<Value> ranges_;
    Numbers values_;
    std::vector<Part> parts_;
    /// The scalars that change neither the work nor what is touched.
    std::vector<std::size_t> idle_;
    /// For each buffer of indices, the scalar that they stay below.
    std::map<std::size_t, std::size_t> limits_;
    std::map<std::size_t, Formula> rowSteps_;
    std::map<Numbers, Trace> traces_;
    std::vector<ProposedArgument> proposed_;
};

} // namespace

Problem problemOf(const Function& entry, const Code& code, double largestTile) {
    return ProblemSearch(entry, code).find(largestTile);
}

} // namespace tw::proposal
