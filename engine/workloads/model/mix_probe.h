#pragma once

#include "engine/study/precision_tables.h"
#include "engine/workloads/model/model_workers.h"
#include "engine/workloads/model/samples.h"

#include <set>

namespace tw {

/// Measures mixes of a model's precisions on this machine. It compiles twice, whatever their number: the float32 model
/// gives the ranges and the right outputs, and a probe with every variant of every layer runs any mix.
///
/// Samples take turns at calibrating and at measuring, so that a file in some order gives both all kinds.
class MixProbe {
public:
    struct Listener {
        /// Called many times a second. By throwing, it ends the work.
        std::function<void()> watcher;
        /// Hears what is being compiled or waited for.
        std::function<void(const std::string&)> onStage;
        /// Called between jobs, while other tuners may have the machine.
        std::function<void()> onRest;
    };

    /// The model is loaded, and lowers nothing. Throws InputError, as does each call; those may throw WorkError too.
    MixProbe(TunedModel plain, bool winograd, std::vector<MixLayer> layers, SampleSet samples, Listener listener);

    std::size_t calibratingSamples() const { return samples_.all.size() - measuringSamples(); }
    std::size_t measuringSamples() const { return samples_.all.size() / 2; }

    /// What follows needs the one or the other first.
    const Calibration& calibrate();
    void takeCalibration(Calibration calibration) { calibration_ = std::move(calibration); }

    /// Compiles what the calls below need, and then tells the listener what they are for.
    void announce(const std::string& stage);
    /// The layers, with their variants' seconds.
    std::vector<MixLayer> timeVariants();
    /// On each of the first so many measuring samples.
    std::vector<double> errorsOf(const Precisions& precisions, std::size_t samples);
    /// For a pass of float32 and of the mix, timed in turn. A surprise gets more rounds, since it is mostly noise.
    std::pair<double, double> secondsOf(const Precisions& precisions, double expectedSaving);
    std::int64_t weightBytesOf(const Precisions& precisions) const;

    /// Reasons to doubt the times so far.
    const std::set<std::string>& warnings() const { return warnings_; }

private:
    struct Compiled {
        TunedModel model;
        ModelPass pass;
    };

    TunedModel loadedWith(const PrecisionChoice& choice) const;
    Compiled compile(const PrecisionChoice& choice, const std::string& stage);
    const Compiled& observer();
    const Compiled& probe();
    ModelPass passOf(const Precisions& precisions);
    TimedModels run(const TunedModel& model, TimeModels request, std::size_t sample);
    std::vector<Tensor> outputsOf(const TunedModel& model, const ModelPass& pass, std::size_t sample);
    std::vector<ModelTimes> timeInTurn(const std::vector<Precisions>& mixes, int leastRounds);
    void computeRightOutputs();

    TunedModel plain_;
    bool winograd_;
    std::vector<MixLayer> layers_;
    SampleSet samples_;
    Listener listener_;
    Calibration calibration_;
    /// By measuring sample.
    std::vector<std::vector<Tensor>> rightOutputs_;
    std::set<std::string> warnings_;
    std::optional<Compiled> observer_, probe_;
    ModelBench bench_;
};

/// |found - right| / |right| in the Euclidean norm. Infinite if that is not a number.
double relativeError(const Tensor& found, const Tensor& right);

} // namespace tw
