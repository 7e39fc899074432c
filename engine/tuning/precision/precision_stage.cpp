#include "engine/tuning/precision/precision_stage.h"

#include "engine/base/error.h"
#include "engine/base/platform/clock.h"
#include "engine/study/live_tables.h"
#include "engine/tuning/options/option_table.h"
#include "engine/tuning/precision/mix_search.h"
#include "engine/tuning/steering/progress_json.h"

#include <chrono>
#include <thread>

namespace tw {

PrecisionStage::PrecisionStage(StudyWriter& study, RunControls& controls, const RunListener& listener,
                               const RunPlan& plan)
    : study_(study), controls_(controls), listener_(listener), plan_(plan), startedAt_(awakeSeconds()) {}

WorkloadRecord PrecisionStage::run(const RunTerms& terms) {
    const auto onStage = [this](const std::string& stage) { progress_.stage = stage; };
    MixSearch search(study_, terms, {[this] { watch(); }, onStage, [this] { rest(); }});
    WorkloadRecord unsettled = withGoal(terms.workload, search.goal());
    unsettled.tasks.tasks.clear();
    run_ = {.firstRun = plan_.firstRun,
            .workload = study_.addWorkload(unsettled),
            .conditions = terms.conditions,
            .budget = plan_.budget,
            .settings = settingsText(terms.options)};
    study_.addRun(run_);
    progress_.stage = "Reading the model";
    publish();
    listener_.started({study_.path(), run_, unsettled.tasks});

    WorkloadRecord workload = search.run();
    for (const std::string& warning : search.warnings()) {
        listener_.noticed({Notice::Level::Warning, storedMessage(warning)});
    }
    const bool lowers = lowersAny(goalOf(workload).value().mix.value());
    listener_.noticed(
        {lowers ? Notice::Level::Info : Notice::Level::Warning, mixResultsOf(study_, workload).value().outcome()});
    return workload;
}

void PrecisionStage::watch() {
    constexpr double secondsBetweenLooks = 0.2;
    if (awakeSeconds() - publishedAt_ >= secondsBetweenLooks) {
        answerControls(study_, run_.id, [this](const ControlRow& row) { take(controlOf(row)); });
        publish();
    }
    if (controls_.stop) {
        throw Interrupted();
    }
}

void PrecisionStage::take(const Control& control) {
    using Action = Control::Action;
    if (control.action == Action::Pause || control.action == Action::Continue) {
        controls_.paused = control.action == Action::Pause;
    } else if (control.action == Action::Stop) {
        controls_.stop = true;
    } else if (control.action == Action::AddBudget) {
        RunPlan raised = plan_;
        addToPlan(raised, control.budget);
        validate(raised.budget);
        validate(raised.next);
        plan_ = raised;
    } else {
        throw InputError("bad_control", "The run is still choosing precisions; try again once it tunes.");
    }
}

void PrecisionStage::rest() {
    for (watch(); controls_.paused; watch()) {
        const double before = awakeSeconds();
        progress_.activity = Activity::Paused;
        awake_.reset();
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        startedAt_ += awakeSeconds() - before;
    }
    progress_.activity = Activity::ChoosingPrecisions;
    if (!awake_) {
        awake_.emplace();
    }
}

void PrecisionStage::publish() {
    publishedAt_ = awakeSeconds();
    progress_.elapsedSeconds = publishedAt_ - startedAt_;
    progress_.budget = run_.budget = plan_.budget;
    progress_.nextBudget = plan_.next;
    publishRun(study_, run_, jsonOf(progress_), {}, std::nullopt);
    listener_.progressed(progress_);
}

void PrecisionStage::close(RunState state) {
    if (run_.id != 0) {
        run_.state = state;
        publish();
        mergeLog(study_);
    }
}

} // namespace tw
