#include "engine/results/importance.h"
#include "app/cli/command.h"
#include "app/cli/output.h"
#include "app/cli/tables.h"
#include "engine/base/text.h"
#include "engine/results/charts/wording.h"
#include "engine/study/trial_reader.h"
#include "engine/workloads/staleness.h"

#include <algorithm>

namespace tw::cli {
namespace {

using analysis::Importance;
using analysis::KnobImportance;

Json objectOf(const Best& best, const Importance& importance) {
    Json knobs = Json::array();
    for (const KnobImportance& knob : importance.knobs) {
        knobs.push_back({{"knob", knob.knob},
                         {"share", knob.share},
                         {"error", knob.error},
                         {"mattered", knob.mattered()},
                         {"values", knob.values},
                         {"fastest_value", valueJson(knob.fastestValue)}});
    }
    const bool fitted = !knobs.empty() || importance.finding == Importance::Finding::Unexplained;
    return {{"task", best.task.id},
            {"device", best.conditions.device},
            {"threads", best.conditions.threads},
            {"finding", analysis::codeOf(importance.finding)},
            {"message", analysis::explanationOf(importance)},
            {"configs", importance.configs},
            {"explained", fitted ? Json(importance.explained) : Json()},
            {"knobs", knobs}};
}

std::string paragraphOf(const Best& best, const Importance& importance) {
    Table table({"Knob", ">Share", ">Error", ">Values", "In the fastest", ""});
    for (const KnobImportance& knob : importance.knobs) {
        table.add({knob.knob, shareText(knob.share), shareText(knob.error), concat(knob.values),
                   textOf(knob.fastestValue), knob.mattered() ? "" : "no clear effect"});
    }
    return concat(printable(concat(best.task.id, " on ", analysis::placeText(best.conditions))), "\n",
                  analysis::explanationOf(importance), "\n", importance.knobs.empty() ? "" : table.text());
}

ExitStatus rankKnobs(const Arguments& arguments) {
    const Study study(arguments.study());
    const std::vector<std::string> tasks = arguments.all("--task");
    for (const std::string& task : tasks) {
        study.requireTask(task);
    }
    Json json = Json::array();
    std::vector<std::string> paragraphs;
    for (const Best& best : study.bests(preferredConditions(study))) {
        if (tasks.empty() || std::ranges::count(tasks, best.task.id) > 0) {
            const Importance importance =
                analysis::importanceOf(TrialReader({best.task}, best.conditions).readSet(study));
            json.push_back(objectOf(best, importance));
            paragraphs.push_back(paragraphOf(best, importance));
        }
    }
    arguments.answer(json, json.empty() ? "No trial has succeeded yet.\n" : join(paragraphs, "\n"));
    return Done;
}

} // namespace

Command importanceCommand() {
    return {"importance",
            "Rank each task's knobs by how much they mattered to its time",
            "--study resnet.tw",
            {studyParameter(), {"--task", "ID", "Only this task; may be repeated", Parameter::Kind::Repeated}},
            rankKnobs};
}

} // namespace tw::cli
