#include "engine/actions/report/report.h"

#include "engine/actions/evaluate/latency_charts.h"
#include "engine/actions/report/chart_inputs.h"
#include "engine/actions/report/report_style.h"
#include "engine/actions/report/svg.h"
#include "engine/base/text.h"
#include "engine/results/charts/mix_chart.h"
#include "engine/results/charts/roofline.h"
#include "engine/results/charts/trial_charts.h"
#include "engine/results/charts/wording.h"
#include "engine/results/comparison.h"
#include "engine/results/estimate.h"
#include "engine/study/evaluations.h"
#include "engine/study/precision_tables.h"
#include "engine/study/trial_reader.h"
#include "engine/workloads/staleness.h"

#include <QDateTime>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace tw::analysis {
namespace {

Markup section(const char* title, const Markup& content) {
    return Markup::verbatim("\n") + tag("h2", title) + content;
}

/// Lets a long spec wrap after its commas.
Markup breakable(const std::string& text) {
    Markup markup;
    for (const std::string& part : split(text, ',')) {
        markup += (markup.source().empty() ? Markup() : Markup::verbatim(",<wbr/>")) + part;
    }
    return markup;
}

std::string scoreCell(const Unit& unit, std::optional<double> cost) {
    return cost ? unit.score(*cost).text() : "–";
}

std::string dateText(double unixTime) {
    const QDateTime time = QDateTime::fromSecsSinceEpoch(static_cast<qint64>(std::clamp(unixTime, 0.0, 1e11)));
    return time.toUTC().toString("yyyy-MM-dd HH:mm 'UTC'").toStdString();
}

/// Such as "cores 8, on battery false", from the plain values of a JSON object.
std::string factsText(const std::string& json) {
    const auto object = nlohmann::ordered_json::parse(json, nullptr, false);
    std::vector<std::string> facts;
    for (auto fact = object.begin(); object.is_object() && fact != object.end(); ++fact) {
        const std::string value = fact->is_string()         ? fact->get<std::string>()
                                  : fact->is_boolean()      ? (fact->get<bool>() ? "yes" : "no")
                                  : fact->is_number_float() ? shortNumber(fact->get<double>())
                                  : fact->is_number()       ? fact->dump()
                                                            : "";
        if (!value.empty()) {
            facts.push_back(concat(join(split(fact.key(), '_'), " "), ": ", shortened(value, 80)));
        }
    }
    return join(facts, " · ");
}

/// One task under one set of conditions.
struct Result {
    Task task;
    RunConditions conditions;
    std::optional<Best> best;
    /// Why a winner no longer counts, in which case there is no best.
    std::string stale;
    Markup figures;
};

struct TaskTrials {
    explicit TaskTrials(const Task& task) : reader({task}) {}

    TrialReader reader;
    /// Those that tried the task, whatever the filter.
    std::set<std::int64_t> runs;
};

class ReportWriter {
public:
    ReportWriter(const Study& study, const ReportScope& scope)
        : study_(study), scope_(scope), list_(study.taskList()), staleness_(study), runs_(study.runs()),
          places_(conditionsOf(runs_)) {
        std::erase_if(places_, [this](const RunConditions& place) { return !scope_.includesPlace(place); });
        std::map<std::string, TaskTrials> trials;
        for (const Task& task : list_.tasks) {
            if (scope.tasks.empty() || std::ranges::count(scope.tasks, task.id) > 0) {
                tasks_.push_back(task);
                trials.emplace(task.id, task);
            }
        }
        study_.forEachRecord({.details = false}, [&](const TrialRecord& record) {
            census_.add(record);
            if (const auto own = trials.find(record.trial.task); own != trials.end()) {
                addTrial(record.trial, own->second);
            }
        });
        for (const Task& task : tasks_) {
            addTask(task, trials.at(task.id));
        }
    }

    Report report() const {
        const Markup body = summary() + wholeModel() + section("Verdicts", verdicts()) + mixes() + rooflines() +
                            section("Progress and knobs", details()) + section("Failures", failures()) + skipped() +
                            section("Conditions", conditions());
        const Markup head = Markup::verbatim(reportHead) + tag("title", title() + " – Tunewright report");
        return {concat("<!DOCTYPE html>\n",
                       Markup::element("html", {{"lang", "en"}}, tag("head", head) + tag("body", body)).source(), "\n"),
                trials_};
    }

private:
    void addTrial(const Trial& trial, TaskTrials& own) {
        own.runs.insert(trial.run);
        if (scope_.includes(trial)) {
            own.reader.add(trial);
            trials_.push_back(trial.id);
            failures_ += trial.outcome.ok() ? 0 : 1;
        }
    }

    void addTask(const Task& task, const TaskTrials& own) {
        for (const RunConditions& place : places_) {
            Result result{task, place, study_.best(task, place)};
            result.stale = result.best ? staleness_.reasonAtItsThreads(result.best->trial) : "";
            if (!result.stale.empty()) {
                result.best.reset();
            }
            const auto triedIt = [&](const Run& run) { return own.runs.contains(run.id) && run.conditions == place; };
            if (std::ranges::any_of(runs_, triedIt) || (own.runs.empty() && place == places_.back())) {
                TrialSet set = trialSetOf(task, own.reader.trials(), under(place, runs_));
                set.leads = result.best ? result.best->standing.history() : std::vector<Lead>();
                result.figures = figuresOf(set, result);
                results_.push_back(std::move(result));
            }
        }
    }

    Markup figuresOf(const TrialSet& set, const Result& result) const {
        const Importance importance = importanceOf(set);
        Markup figures = figureOf(progressChart(set)) + figureOf(importanceChart(importance, 12));
        if (!importance.knobs.empty()) {
            figures += figureOf(knobChart(set, importance.knobs.front().knob));
        }
        if (!result.best) {
            return figures;
        }
        const std::optional<Trial> baseline = study_.trial(result.best->lead().baseline.value_or(Timed()).trial);
        Table table(baseline ? std::vector<std::string>{"Knob", "Best", "Baseline"}
                             : std::vector<std::string>{"Knob", "Best"});
        for (const KnobPair& pair : sideBySide(result.best->trial.config, baseline ? baseline->config : Config())) {
            std::vector<Markup> cells{pair.knob, pair.one, pair.other};
            cells.resize(baseline ? 3 : 2);
            table.add(cells, baseline && pair.differs() ? "changed" : nullptr);
        }
        const std::string caption = concat("The best config, trial ", result.best->trial.id);
        return figures + tag("figure", tag("figcaption", caption) + table.markup());
    }

    /// A file is named without its folder, which is no business of a report's readers.
    std::string title() const {
        const WorkloadRecord workload = runs_.empty() ? WorkloadRecord() : study_.workload(latestRun(runs_)->workload);
        if (workload.source.empty()) {
            return pathText(study_.path().stem());
        }
        return workload.source.substr(workload.source.find_last_of("/\\") + 1);
    }

    std::string labelOf(const Result& result) const {
        const std::string name = result.task.isOperator() ? shortened(result.task.spec, 160) : result.task.id;
        return places_.size() > 1 ? concat(name, " on ", placeText(result.conditions)) : name;
    }

    /// Tiles for the whole workload, where there is one set of conditions and every task has a winner.
    std::vector<std::pair<std::string, std::string>> headline() const {
        if (places_.size() != 1 || results_.empty() || results_.size() != tasks_.size()) {
            return {};
        }
        const std::vector<Best> all = bests();
        const bool isSum = results_.size() > 1;
        // The layers that are no tasks belong to the whole model, and not to a few of its tasks.
        const std::optional<Estimate> total =
            !isSum ? estimateOf({{1, all.empty() ? nullptr : &all.front().standing}})
                   : estimateOf(tasks_, all, tasks_.size() == list_.tasks.size() ? runs_ : std::vector<Run>());
        if (!total) {
            return {};
        }
        const Unit unit = unitOf(tasks_.front()).measured();
        return {{isSum         ? "Estimated total"
                 : unit.ofTime ? "Best time"
                               : "Best",
                 scoreCell(unit, total->seconds)},
                {isSum ? "With the baselines" : "Baseline", scoreCell(unit, total->baselineSeconds)}};
    }

    std::vector<Best> bests() const {
        std::vector<Best> all;
        for (const Result& result : results_) {
            if (result.best) {
                all.push_back(*result.best);
            }
        }
        return all;
    }

    Markup summary() const {
        double elapsed = 0;
        for (const Run& run : runs_) {
            elapsed += scope_.includesPlace(run.conditions) ? run.elapsedSeconds : 0;
        }
        std::vector<std::pair<std::string, std::string>> facts = headline();
        const Evaluation* whole = places_.size() == 1 ? measuredUnder(places_.front()) : nullptr;
        if (whole != nullptr) {
            // The baselines' estimate would be mistaken for the measurement's.
            facts.resize(tasks_.size() > 1 && !facts.empty() ? 1 : 0);
            if (whole->peer) {
                facts.emplace(facts.begin(), peerName, durationText(whole->peer->latency.seconds));
            }
            facts.insert(facts.begin(), {{"Measured whole", durationText(whole->tuned.seconds)},
                                         {"With the baselines", durationText(whole->baseline.seconds)}});
            facts.emplace_back("Weights", fileSizeText(whole->weightBytes));
        }
        facts.insert(facts.end(), {{"Tasks", concat(tasks_.size())},
                                   {"Trials", concat(trials_.size())},
                                   {"Failed", concat(failures_)},
                                   {"Time spent tuning", elapsed > 0 ? durationText(elapsed) : "–"}});
        Markup tiles;
        for (const auto& [name, value] : facts) {
            tiles += tag("div", tag("dt", name) + tag("dd", value));
        }
        const std::string place = places_.size() == 1 ? concat(" · ", placeText(places_.front())) : "";
        Markup markup = tag("h1", title()) +
                        tag("p", concat("Tunewright report of ", study_.path().filename(), place), "note") +
                        tag("dl", tiles, "tiles");
        if (tasks_.size() > 1 && !headline().empty()) {
            markup += tag(
                "p",
                "The estimated total is a sum over the layers, each timed or reckoned alone, and not a measurement.",
                "note");
        }
        if (!scope_.filterText.empty()) {
            markup += tag("p", concat("Counts, plots and failures are filtered: ", scope_.filterText, "."), "note");
        }
        for (const std::vector<std::string>& notes : {warningsAbout(bests(), runs_), list_.notices}) {
            for (const std::string& note : notes) {
                markup += tag("p", note, "note");
            }
        }
        return markup;
    }

    /// Null unless the report has all of a model's tasks, and their winners were measured together.
    const Evaluation* measuredUnder(const RunConditions& place) const {
        std::vector<Best> own = bests();
        std::erase_if(own, [&](const Best& best) { return best.conditions != place; });
        const Evaluation* whole = evaluationFor(evaluations_, runs_, place, winnersKeyOf(own));
        return whole != nullptr && whole->winnersKey == winnersKeyOf(own) && tasks_.size() == list_.tasks.size()
                   ? whole
                   : nullptr;
    }

    Markup wholeModel() const {
        Markup markup;
        for (const RunConditions& place : places_) {
            if (const Evaluation* whole = measuredUnder(place)) {
                markup +=
                    tag("p", concat(places_.size() > 1 ? placeText(place) + ". " : "", whole->verdictText())) +
                    tag("div", figureOf(latencyChart(*whole)) + figureOf(layerChart(*whole, slowestLayers(*whole, 6))),
                        "card figures");
            }
        }
        return markup.source().empty() ? Markup() : section("Whole model", markup);
    }

    Markup mixes() const {
        const std::optional<MixResults> results =
            runs_.empty() ? std::nullopt : mixResultsOf(study_, study_.workload(latestRun(runs_)->workload));
        if (!results || results->search.mixes.empty()) {
            return {};
        }
        Table table({">Mix", ">Error", ">Untuned time", ">Weights", "Layers", "Verdict"});
        for (std::size_t position = 0; position < results->search.mixes.size(); ++position) {
            const Mix& mix = results->search.mixes[position];
            table.add({concat(position + 1), errorPercentText(mix.error), durationText(mix.seconds),
                       fileSizeText(mix.weightBytes), summaryOf(mix.precisions), results->verdictOf(position)},
                      position == results->chosen ? "changed" : nullptr);
        }
        return section("Mixes of precisions",
                       tag("p", results->chosen ? results->outcome() : results->marginSentence()) +
                           tag("div", figureOf(mixChart(*results)) + tag("figure", table.markup()), "card figures"));
    }

    Markup verdicts() const {
        constexpr int gflopsColumn = 4;
        const bool areOfPrograms = std::ranges::all_of(results_, &Task::isProgram, &Result::task);
        const auto shown = [&](auto cells) {
            if (areOfPrograms) {
                cells.erase(cells.begin() + gflopsColumn);
            }
            return cells;
        };
        Table table(shown(std::vector<std::string>{"Task", ">Uses", ">Baseline", ">Best", ">GFLOPS", "Verdict"}));
        for (std::size_t index = 0; index < results_.size(); ++index) {
            const Result& result = results_[index];
            const std::optional<Best>& best = result.best;
            const std::optional<double> seconds = best ? best->trial.seconds : std::nullopt;
            const Unit unit = unitOf(result.task).measured();
            const std::optional<double> gflops = gflopsOf(result.task.flop, seconds);
            table.add(shown(std::vector<Markup>{
                Markup::element("a", {{"href", concat("#result", index)}}, breakable(labelOf(result))),
                concat(result.task.count), scoreCell(unit, best ? best->baselineSeconds() : std::nullopt),
                scoreCell(unit, seconds), gflops ? shortNumber(*gflops) : "–",
                best                   ? verdictText(*best)
                : result.stale.empty() ? "no correct trial"
                                       : "stale: " + result.stale}));
        }
        return results_.empty() ? tag("p", "The study has no trials yet.", "note") : table.card();
    }

    Markup rooflines() const {
        Markup figures;
        for (const RunConditions& place : places_) {
            std::vector<RooflineTask> tasks;
            for (const Result& result : results_) {
                if (result.conditions == place && result.best) {
                    tasks.push_back({.task = result.task,
                                     .name = labelOf(result),
                                     .seconds = result.best->trial.seconds.value_or(0),
                                     .baselineSeconds = result.best->baselineSeconds(),
                                     .intensity = intensityOf(result.task)});
                }
            }
            Chart chart = rooflineChart(tasks, roofOf(runs_, place));
            chart.title = placeText(place);
            figures += chart.emptyText.empty() ? figureOf(chart) : Markup();
        }
        return figures.source().empty() ? Markup() : section("Roofline", tag("div", figures, "card figures"));
    }

    Markup details() const {
        constexpr std::size_t mostOpen = 4;
        Markup markup;
        for (std::size_t index = 0; index < results_.size(); ++index) {
            // A link to what lies within a closed section opens it.
            const Markup figures = Markup::element("div", {{"class", "figures"}, {"id", concat("result", index)}},
                                                   results_[index].figures);
            const auto state = index < mostOpen ? Markup::Attributes{{"open", ""}} : Markup::Attributes();
            markup += Markup::element("details", state, tag("summary", labelOf(results_[index])) + figures) +
                      Markup::verbatim("\n");
        }
        return markup;
    }

    Markup failures() const {
        constexpr std::size_t mostCauses = 50, mostIds = 6;
        Table table({">Count", "Status", "Cause", "Trials"});
        std::size_t causes = 0;
        for (Cause& group : census_.causes()) {
            std::erase_if(group.trials, [&](std::int64_t id) { return !std::ranges::binary_search(trials_, id); });
            if (group.trials.empty() || ++causes > mostCauses) {
                continue;
            }
            std::vector<std::string> ids;
            for (std::size_t index = 0; index < std::min(mostIds + 1, group.trials.size()); ++index) {
                ids.push_back(index < mostIds ? concat(group.trials[index]) : "…");
            }
            table.add({concat(group.trials.size()), tag("code", nameOf(group.status)), shortened(group.message, 600),
                       join(ids, ", ")});
        }
        if (causes == 0) {
            return tag("p", failures_ == 0 ? "No trial failed." : "Every trial that timed out was retried.", "note");
        }
        return causes <= mostCauses
                   ? table.card()
                   : table.card() + tag("p", "And " + counted(causes - mostCauses, "rarer cause"), "note");
    }

    Markup skipped() const {
        Table table({"Node", "Operator", "Reason"});
        for (const SkippedNode& node : list_.skipped) {
            table.add({node.node, node.op, node.reason});
        }
        const Markup summary = tag("summary", counted(list_.skipped.size(), "node"));
        return list_.skipped.empty() ? Markup() : section("Not tuned", tag("details", summary + table.markup()));
    }

    Markup conditions() const {
        Table table({">Run", ">Started", "Tuner", "State", "Where and how"});
        for (const Run& run : runs_) {
            if (scope_.includesPlace(run.conditions)) {
                const std::string how =
                    concat("timing: ", run.conditions.timing, " · generator: ", run.conditions.generator);
                table.add(
                    {concat(run.id), dateText(run.startedAt), tag("code", tunerOf(run)), tag("code", nameOf(run.state)),
                     placeText(run.conditions) + tag("p", how, "note") + tag("p", factsText(run.machine), "note")});
            }
        }
        return table.card() + tag("p", "Only results under equal conditions are ranked together.", "note");
    }

    const Study& study_;
    const ReportScope& scope_;
    TaskList list_;
    Staleness staleness_;
    std::vector<Run> runs_;
    std::vector<RunConditions> places_;
    std::vector<Evaluation> evaluations_ = evaluationsOf(study_);
    std::vector<Task> tasks_;
    std::vector<Result> results_;
    FailureCensus census_;
    std::vector<std::int64_t> trials_;
    std::size_t failures_ = 0;
};

} // namespace

Report reportOf(const Study& study, const ReportScope& scope) {
    return ReportWriter(study, scope).report();
}

} // namespace tw::analysis
