// heatmap: the best result for each pair of values of two knobs.
#include "engine/results/charts/heat_map.h"
#include "app/cli/command.h"
#include "app/cli/tables.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/results/charts/wording.h"
#include "engine/study/trial_reader.h"
#include "engine/workloads/staleness.h"

#include <algorithm>

namespace tw::cli {
namespace {

Json heatMapJson(const Best& best, const analysis::HeatMap& map) {
    Json cells = Json::array();
    for (std::size_t row = 0; row < map.rows.values.size(); ++row) {
        for (std::size_t column = 0; column < map.columns.values.size(); ++column) {
            if (const analysis::HeatCell& cell = map.at(column, row); cell.trials > 0) {
                cells.push_back(withResult({{"column", valueJson(map.columns.values[column])},
                                            {"row", valueJson(map.rows.values[row])},
                                            {"trials", cell.trials},
                                            {"failures", cell.failures},
                                            {"trial", cell.trial}},
                                           map.unit, cell.timed() ? std::optional(cell.seconds) : std::nullopt));
            }
        }
    }
    return {{"task", best.task.id},
            {"device", best.conditions.device},
            {"threads", best.conditions.threads},
            {"columns", orNull(map.columns.knob)},
            {"rows", orNull(map.rows.knob)},
            {"message", map.emptyText + map.note},
            {"cells", cells}};
}

std::string heatMapText(const Best& best, const analysis::HeatMap& map) {
    const std::string heading = printable(concat(best.task.id, " on ", analysis::placeText(best.conditions)));
    if (!map.emptyText.empty()) {
        return concat(heading, "\n", map.emptyText, "\n");
    }
    std::vector<std::string> headings =
        transformed(map.columns.values, [](const KnobValue& value) { return ">" + analysis::labelOf(value); });
    headings.insert(headings.begin(), concat(">", map.rows.knob, " \\ ", map.columns.knob));
    Table table(headings);
    for (std::size_t row = 0; row < map.rows.values.size(); ++row) {
        std::vector<std::string> line(headings.size(), analysis::labelOf(map.rows.values[row]));
        for (std::size_t column = 0; column < map.columns.values.size(); ++column) {
            const analysis::HeatCell& cell = map.at(column, row);
            line[column + 1] = cell.timed()      ? shortNumber(map.unit.valueOf(cell.seconds))
                               : cell.trials > 0 ? "failed"
                                                 : "-";
        }
        table.add(std::move(line));
    }
    return concat(heading, "\n", printable(concat(map.title, ". ", map.note)), " A dash was not tried.\n",
                  table.text());
}

ExitStatus printHeatMaps(const Arguments& arguments) {
    constexpr std::size_t mostInText = 24, mostInJson = 1000;
    const Study study(arguments.study());
    const std::vector<std::string> tasks = arguments.all("--task");
    for (const std::string& task : tasks) {
        study.requireTask(task);
    }
    const std::array wanted{arguments.text("--columns"), arguments.text("--rows")};
    if (!wanted[0].empty() && wanted[0] == wanted[1]) {
        throw InputError("bad_option", concat("--columns and --rows are both '", wanted[0], "'; name two knobs."));
    }
    Json json = Json::array();
    std::vector<std::string> paragraphs;
    for (const Best& best : study.bests(preferredConditions(study))) {
        if (!tasks.empty() && std::ranges::count(tasks, best.task.id) == 0) {
            continue;
        }
        const analysis::TrialSet set = TrialReader({best.task}, best.conditions).readSet(study);
        for (const std::string& knob : wanted) {
            if (!knob.empty() && set.knob(knob) == nullptr) {
                throw InputError("unknown_knob", concat("The task ", best.task.id, " has no knob '", knob, "'; it has ",
                                                        join(set.knobs, ", ", &analysis::KnobColumn::name), "."));
            }
        }
        const std::size_t most = arguments.json() ? mostInJson : mostInText;
        const analysis::HeatMap map = analysis::heatMapOf(set, analysis::knobsForHeatMap(set, wanted), most, most);
        json.push_back(heatMapJson(best, map));
        paragraphs.push_back(heatMapText(best, map));
    }
    arguments.answer(json, json.empty() ? "No trial has succeeded yet.\n" : join(paragraphs, "\n"));
    return Done;
}

} // namespace

Command heatMapCommand() {
    return {"heatmap",
            "Show the best result for each pair of values of two knobs",
            "--study gemm.tw --columns TILE_N --rows TILE_M",
            {studyParameter(),
             {"--task", "ID", "Only this task; may be repeated", Parameter::Kind::Repeated},
             {"--columns", "KNOB", "By default the most important"},
             {"--rows", "KNOB", "By default the next most important"}},
            printHeatMaps};
}

} // namespace tw::cli
