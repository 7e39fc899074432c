#include "engine/runner/own_kernels/referee.h"

#include "engine/runner/own_kernels/term_sizes.h"

#include <algorithm>

namespace tw {

Referee::Referee(const KernelCall& call, Arguments& arguments, SupervisorLine& line,
                 std::function<void()> callReference)
    : call_(call), arguments_(arguments), line_(line), callReference_(std::move(callReference)) {}

void Referee::useFirstDraw() {
    draw_ = 0;
    arguments_.start(drawnContents(call_, draw_));
    if (const std::string kept = line_.fetchResults(draw_); !kept.empty()) {
        findings_ = fromWire<Findings>(kept);
    } else {
        learn();
    }
    if (!findings_.complaint.empty()) {
        line_.tell(NextStep{.phase = Phase::Check, .reference = true});
        throw Refusal{Status::WrongResult, findings_.complaint}.with(noReferenceFact, call_.entry);
    }
    arguments_.poisonWith(findings_.results);
}

bool Referee::useSecondDraw() {
    const std::string kept = line_.fetchResults(1);
    if (kept.empty()) {
        return false;
    }
    draw_ = 1;
    findings_ = fromWire<Findings>(kept);
    arguments_.start(drawnContents(call_, draw_));
    arguments_.poisonWith(findings_.results);
    return true;
}

void Referee::learn() {
    findings_ = {arguments_.resultsOf([&] {
        line_.tell(NextStep{.phase = Phase::Check, .reference = true});
        callReference_();
    })};
    const bool redrawable = std::ranges::any_of(call_.arguments, &Argument::needsReference) &&
                            std::ranges::any_of(call_.arguments, &Argument::isSeeded);
    for (std::size_t index = 0; index < call_.arguments.size(); ++index) {
        if (const Argument& argument = call_.arguments[index]; argument.expected) {
            findings_.results[index] = resultInFile(argument);
        }
    }
    findings_.digest = shortHash(toWire(findings_.results));
    keep();
    if (redrawable) {
        const Contents inputs = arguments_.initial();
        learnFromOtherDraws({inputs, transformed(findings_.results, &RightResult::values)});
        arguments_.start(inputs);
    }
}

void Referee::learnFromOtherDraws(const Observation& first) {
    // A count or a truth may come out alike a few times by chance.
    constexpr int drawsForOneValue = 12;
    std::vector<BlindSpot> spots = possibleBlindSpots(call_, first);
    const auto dropDispelled = [&](const Observation& other) {
        std::erase_if(spots, [&](const BlindSpot& spot) { return !persists(call_, spot, first, other); });
    };
    arguments_.start(drawnContents(call_, 1));
    const Findings second{arguments_.resultsOf([&] { callAside(); })};
    line_.keepResults(1, toWire(second));
    findings_.digest = shortHash(findings_.digest + toWire(second));
    keep();
    dropDispelled({arguments_.initial(), transformed(second.results, &RightResult::values)});

    const auto isSingle = [&](const BlindSpot& spot) { return call_.arguments[spot.buffer].size == 1; };
    const auto isAllBlind = [&] {
        return std::ssize(spots) == std::ranges::count_if(call_.arguments, &Argument::isChecked);
    };
    for (int draw = 2; draw < drawsForOneValue && isAllBlind() && std::ranges::any_of(spots, isSingle); ++draw) {
        dropDispelled(observe(drawnContents(call_, draw)));
    }
    if (!isAllBlind()) {
        std::erase_if(spots, isSingle); // Such as a status beside the real results.
    } else if (provesNothing(spots, first)) {
        return;
    }
    if (!spots.empty()) {
        tryFarRanges(spots, first);
    }
}

// A kernel that fills its buffers has no use for inputs, and one that copies has no more to show.
bool Referee::provesNothing(const std::vector<BlindSpot>& spots, const Observation& first) {
    const auto isCopy = [](const BlindSpot& spot) { return spot.kind == BlindSpot::Kind::Copy; };
    if (std::ranges::any_of(spots, [&](const BlindSpot& spot) { return isCopy(spot) && spot.source != spot.buffer; })) {
        return false;
    }
    complain(complaintAbout(call_, spots.front(), first));
    if (std::ranges::all_of(spots, isCopy)) {
        return true;
    }
    // The complaint stands if the reference crashes for want of them.
    arguments_.withoutSeededInputs([&] { callAside(); });
    complain("");
    return false;
}

void Referee::tryFarRanges(const std::vector<BlindSpot>& spots, const Observation& first) {
    Contents inputs = first.before;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        if (call_.arguments[index].isSeeded()) {
            inputs[index] = farRangingValues(call_.arguments[index]);
        }
    }
    const Observation wide = observe(std::move(inputs));
    const auto revealed =
        std::ranges::find_if(spots, [&](const BlindSpot& spot) { return isRevealedBy(call_, spot, first, wide); });
    if (revealed != spots.end()) {
        complain(complaintAbout(call_, *revealed, first));
    }
}

Deviation Referee::judge() {
    arguments_.checkSurroundings();
    Judgement judgement = compareResults(call_, findings_.results, arguments_.found());
    if (judgement.mayBeRounding) {
        const Contents found = arguments_.copyOfResults();
        measureTerms();
        judgement = compareResults(call_, findings_.results, {found.begin(), found.end()});
    }
    if (judgement.refusal) {
        throw Refusal(*judgement.refusal);
    }
    return judgement.largest;
}

void Referee::measureTerms() {
    constexpr int pairs = 3;
    std::vector<RightResult>& results = findings_.results;
    for (std::size_t index = 0; index < results.size(); ++index) {
        results[index].termSizes.assign(isFloat(call_.arguments[index].type) ? results[index].values.size() : 0, '\0');
    }
    keep();
    if (!call_.referenceModule) {
        return;
    }
    // Where files give the right results, the reference's own may differ from them.
    const Observation unmoved = observe(arguments_.initial());
    for (int pair = 0; pair < pairs; ++pair) {
        const auto moved = [&](int direction) {
            Contents inputs = unmoved.before;
            for (std::size_t index = 0; index < inputs.size(); ++index) {
                inputs[index] = nudged(call_.arguments[index], std::move(inputs[index]), pair, direction);
            }
            return observe(std::move(inputs)).after;
        };
        const Contents one = moved(1);
        const Contents other = moved(-1);
        for (std::size_t index = 0; index < results.size(); ++index) {
            raiseTermSizes(call_.arguments[index], unmoved.after[index], {one[index], other[index]},
                           results[index].termSizes);
        }
    }
    keep();
    arguments_.start(unmoved.before);
    arguments_.reset();
    line_.returnToCandidate();
}

Observation Referee::observe(Contents inputs) {
    arguments_.start(inputs);
    arguments_.poisonWith(findings_.results);
    arguments_.reset();
    callAside();
    arguments_.checkSurroundings();
    return {std::move(inputs), arguments_.copyOfResults()};
}

void Referee::callAside() {
    line_.tell(NextStep{.phase = Phase::Check, .reference = true, .dispensable = true});
    callReference_();
}

void Referee::complain(std::string complaint) {
    findings_.complaint = std::move(complaint);
    keep();
}

void Referee::keep() {
    line_.keepResults(draw_, toWire(findings_));
}

} // namespace tw
