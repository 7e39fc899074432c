#include "engine/tuning/precision/mix_search.h"

#include "engine/base/error.h"
#include "engine/base/qt/file_hash.h"
#include "engine/search/mix_ladder.h"
#include "engine/workloads/model/lowering_choice.h"
#include "engine/workloads/model/model_workload.h"

#include <algorithm>

namespace tw {
namespace {

PrecisionGoal goalFor(const WorkloadRecord& workload, const graph::Model& model, const TuningOptions& options,
                      const RunConditions& conditions) {
    const std::string weights = externalWeightsHashOf(model.graph);
    const std::vector<std::string> parts = {workload.hash,
                                            weights,
                                            join(dimTextsOf(model.options), " "),
                                            join(shapeTextsOf(model.options), " "),
                                            fileHashOf(options.samples),
                                            conditions.cpu,
                                            nameOf(conditions.target),
                                            concat(conditions.threads),
                                            conditions.generator,
                                            conditions.restrictions};
    return {.search = shortHash(join(parts, "\n")), .maxError = options.maxError.value(), .weights = weights};
}

} // namespace

void requireFitForMixes(const WorkloadRecord& workload, const TuningOptions& options) {
    if (options.maxError && workload.kind != modelKind) {
        throw InputError("bad_option", {"Only an ONNX model has precisions to choose; leave out ",
                                        theOption("max-error"), " and ", theOption("samples"), "."});
    }
    if (options.maxError && options.device != localDeviceKey) {
        throw InputError("device_conflict",
                         {"Precisions are chosen by running the whole model, which only this machine "
                          "does; leave out ",
                          theOption("device"), ", or tune on that machine."});
    }
}

bool needsMixSearch(const WorkloadRecord& stored, const TuningOptions& options, const TuningOptions& storedOptions,
                    const RunConditions& conditions) {
    const std::optional<PrecisionGoal> goal = goalOf(stored);
    if (!goal || !goal->mix || goal->maxError != options.maxError) {
        return true;
    }
    if (std::error_code ignored;
        options.samples == storedOptions.samples &&
        (!std::filesystem::exists(options.samples, ignored) || modelWorkload().changeOf(stored))) {
        return false;
    }
    const graph::Model model = graph::loadModel(pathFromText(stored.source), sizesOf(stored));
    return goalFor(stored, model, options, conditions).search != goal->search;
}

MixSearch::MixSearch(StudyWriter& study, const RunTerms& terms, const MixProbe::Listener& listener)
    : study_(study), workload_(terms.workload) {
    const RunConditions& conditions = terms.conditions;
    TunedModel plain{.file = pathFromText(workload_.source),
                     .sizes = sizesOf(workload_),
                     .target = conditions.target,
                     .threads = conditions.threads};
    const graph::Model model = graph::loadModel(plain.file, plain.sizes);
    plain.lower(model, conditions.allowsWinograd());
    SampleSet samples = samplesFor(readSampleFile(terms.options.samples), plain.program);
    goal_ = goalFor(workload_, model, terms.options, conditions);
    const std::vector<MixLayer> layers = mixLayersOf(model);
    probe_.emplace(std::move(plain), conditions.allowsWinograd(), layers, std::move(samples), listener);
    search_ = precisionSearch(study, goal_.search)
                  .value_or(PrecisionSearch{goal_.search, conditions.cpu, conditions.target, conditions.threads,
                                            static_cast<std::int64_t>(probe_->calibratingSamples()),
                                            static_cast<std::int64_t>(probe_->measuringSamples())});
    if (!search_.layers.empty() && !areSameLayers(search_.layers, layers)) {
        throw InputError("stale_mix", "The study's mixes are for other layers than this version of Tunewright finds in "
                                      "the model; tune it in a new study.");
    }
}

WorkloadRecord MixSearch::run() {
    measureLayers();
    // Float32 is the yardstick. The others show the smallest files, even where they save no time.
    for (const Precision precision : searchedPrecisions) {
        measured(uniformMix(search_.layers, precision));
    }
    measureSensitivities();
    climbLadder(search_.layers, goal_.maxError,
                [this](const Precisions& precisions) { return measured(precisions).reach; });

    PrecisionGoal reached = goal_;
    reached.mix = search_.mixes[search_.fastestWithin(goal_.maxError)].precisions;
    WorkloadRecord workload = withGoal(workload_, reached);
    workload.tasks.tasks =
        graph::tasksOf(graph::loadModel(pathFromText(workload.source), sizesOf(workload),
                                        choiceOfMix(*reached.mix, calibrationOf(study_, search_.key))));
    return workload;
}

void MixSearch::measureLayers() {
    if (!search_.layers.empty()) {
        probe_->takeCalibration(calibrationOf(study_, search_.key));
        return;
    }
    storeSearch(study_, search_);
    const Calibration& calibration = probe_->calibrate();
    search_.layers = probe_->timeVariants();
    storeSearch(study_, search_, calibration);
}

void MixSearch::measureSensitivities() {
    // They only order the layers, so a slow model makes do with one sample, and with its largest savings.
    constexpr double usualSeconds = 20, mostSeconds = 60;
    constexpr double mostSamples = 4;
    const double passSeconds = search_.mixes.front().seconds;
    std::vector<VariantPlace> places = promisingVariants(search_.layers);
    const auto wanted = static_cast<double>(places.size());
    const auto samples =
        static_cast<std::size_t>(std::clamp(usualSeconds / passSeconds / std::max(wanted, 1.0), 1.0, mostSamples));
    places.resize(static_cast<std::size_t>(
        std::min(wanted, std::max(mostSeconds / passSeconds, static_cast<double>(search_.layers.size())))));
    for (std::size_t done = 0; done < places.size(); ++done) {
        const auto [layer, precision] = places[done];
        Variant& variant = *std::ranges::find(search_.layers[layer].variants, precision, &Variant::precision);
        if (!variant.sensitivity) {
            Precisions alone = search_.mixes.front().precisions;
            alone[layer] = precision;
            probe_->announce(concat("Measuring sensitivity ", done + 1, " of ", places.size()));
            variant.sensitivity = std::ranges::max(probe_->errorsOf(alone, samples));
            storeSearch(study_, search_);
        }
    }
}

const Mix& MixSearch::measured(const Precisions& precisions) {
    if (const std::optional<std::size_t> known = search_.positionOf(precisions)) {
        return search_.mixes[*known];
    }
    probe_->announce(concat("Measuring mix ", search_.mixes.size() + 1, ": ", summaryOf(precisions)));
    const std::vector<double> errors =
        lowersAny(precisions) ? probe_->errorsOf(precisions, probe_->measuringSamples()) : std::vector{0.0};
    const auto [plainSeconds, ownSeconds] = probe_->secondsOf(precisions, savingOf(search_.layers, precisions));
    const double seconds =
        search_.mixes.empty() ? plainSeconds : search_.mixes.front().seconds * ownSeconds / plainSeconds;
    search_.mixes.push_back(
        {precisions, std::ranges::max(errors), seconds, probe_->weightBytesOf(precisions), reachOf(errors)});
    storeSearch(study_, search_);
    return search_.mixes.back();
}

} // namespace tw
