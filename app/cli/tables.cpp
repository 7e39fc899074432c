#include "app/cli/tables.h"

#include "app/cli/output.h"
#include "engine/base/text.h"
#include "engine/interchange/trial_table.h"
#include "engine/results/charts/wording.h"
#include "engine/results/estimate.h"
#include "engine/study/evaluations.h"

#include <algorithm>
#include <map>

namespace tw::cli {
namespace {

std::size_t widthOf(const std::string& text) {
    return std::count_if(text.begin(), text.end(), [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

std::string resultHeading(const std::vector<Task>& tasks) {
    return std::ranges::any_of(tasks, [](const Task& task) { return task.reportedUnit.has_value(); }) ? ">Score"
                                                                                                      : ">Time";
}

/// A program's operations are never counted.
std::string resultsText(Table table, const std::vector<Task>& tasks) {
    if (!tasks.empty() && std::ranges::all_of(tasks, &Task::isProgram)) {
        table.removeColumn(">GFLOPS");
    }
    return table.text();
}

} // namespace

void Table::removeColumn(const std::string& heading) {
    const auto column = std::ranges::find(rows_.front(), heading) - rows_.front().begin();
    for (std::vector<std::string>& row : rows_) {
        if (column < std::ssize(row)) {
            row.erase(row.begin() + column);
        }
    }
}

std::string Table::text() const {
    const std::vector<std::string>& headings = rows_.front();
    const auto cellAt = [&](std::size_t row, std::size_t column) {
        return printable(rows_[row][column]).substr(row == 0 && headings[column].starts_with('>') ? 1 : 0);
    };
    std::vector<std::size_t> widths(headings.size());
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        for (std::size_t column = 0; column < widths.size(); ++column) {
            widths[column] = std::max(widths[column], widthOf(cellAt(row, column)));
        }
    }
    std::string text;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        for (std::size_t column = 0; column < widths.size(); ++column) {
            const std::string cell = cellAt(row, column);
            const std::string padding(widths[column] - widthOf(cell), ' ');
            text += concat(headings[column].starts_with('>') ? padding + cell : cell + padding, "  ");
        }
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text;
}

std::string timeText(std::optional<double> seconds) {
    return seconds ? durationText(*seconds) : "-";
}

std::string measuredText(const Unit& unit, std::optional<double> cost) {
    return unit.ofTime || !cost ? timeText(cost) : unit.score(*cost).text();
}

std::string gflopsText(const Unit& unit, std::optional<double> cost, int decimals) {
    return cost > 0 && unit != unit.measured() ? fixedText(unit.valueOf(*cost), decimals) : "-";
}

std::string shareText(double fraction) {
    return fixedText(100 * fraction, 1) + "%";
}

std::string rangesText(const std::vector<std::int64_t>& ids) {
    constexpr std::size_t mostRanges = 12;
    std::vector<std::string> ranges;
    std::size_t next = 0;
    while (next < ids.size() && ranges.size() < mostRanges) {
        std::size_t last = next;
        while (last + 1 < ids.size() && ids[last + 1] == ids[last] + 1) {
            ++last;
        }
        last = last == next + 1 ? next : last; // Two read better as a list.
        ranges.push_back(last == next ? concat(ids[next]) : concat(ids[next], "-", ids[last]));
        next = last + 1;
    }
    return concat(join(ranges, ", "), next < ids.size() ? ", ..." : "");
}

std::string trialTable(const std::vector<Trial>& trials, const std::vector<Task>& tasks) {
    auto byId = tasksById(tasks);
    Table table({">Trial", "Task", "Status", resultHeading(tasks), ">GFLOPS", "Config"});
    for (const Trial& trial : trials) {
        const Unit unit = unitOf(byId[trial.task]);
        table.add({concat(trial.id), trial.task, std::string(nameOf(trial.outcome.status)),
                   measuredText(unit, trial.seconds), gflopsText(unit, trial.seconds, 2),
                   concat(textOf(trial.config), trial.baseline ? " (baseline)" : "")});
    }
    return resultsText(std::move(table), tasks);
}

std::string bestTable(const std::vector<Best>& bests, const std::vector<Task>& tasks, const Study& study) {
    const std::vector<Run> runs = study.runs();
    const bool severalDevices =
        std::ranges::any_of(bests, [&](const Best& best) { return best.trial.device != bests.front().trial.device; });
    const auto line = [severalDevices](std::vector<std::string> cells, const std::string& device) {
        if (severalDevices) {
            cells.insert(cells.begin() + 1, device);
        }
        return cells;
    };
    Table table(line({"Task", ">Count", ">Threads", ">Trial", resultHeading(tasks), ">GFLOPS", "Verdict"}, "Device"));
    bool imported = false;
    for (const Best& best : bests) {
        const Trial& trial = best.trial;
        imported = imported || best.conditions.imported();
        table.add(line({best.task.id, concat(best.task.count), best.conditions.imported() ? "-" : concat(trial.threads),
                        concat(trial.id), measuredText(unitOf(best.task), trial.seconds),
                        gflopsText(unitOf(best.task), trial.seconds, 2), verdictText(best)},
                       trial.device));
    }
    std::string text = resultsText(std::move(table), tasks);
    if (bests.size() == 1) {
        text += concat("\nConfig: ", printable(textOf(bests.front().trial.config)), "\n");
    } else if (const auto estimate = estimateOf(tasks, bests, runs); estimate && !imported) {
        text += concat("\nEstimated total, a sum over the layers: ", durationText(estimate->seconds));
        if (const auto baseline = estimate->baselineSeconds) {
            text += concat(" (baselines ", durationText(*baseline), ", ", fixedText(*estimate->speedup(), 2), "x)");
        }
        text += "\n";
    }
    const std::vector<Evaluation> evaluations = evaluationsOf(study);
    for (const RunConditions& conditions : conditionsOf(latestFirst(runs))) {
        std::vector<Best> own = bests;
        std::erase_if(own, [&](const Best& best) { return best.conditions != conditions; });
        const Evaluation* measured = evaluationFor(evaluations, runs, conditions, winnersKeyOf(own));
        if (measured != nullptr && !own.empty() && measured->winnersKey == winnersKeyOf(own)) {
            text += concat(own.size() == bests.size() ? "" : printable(analysis::placeText(conditions)) + ": ",
                           printable(measured->verdictText()), "\n");
        }
    }
    return text;
}

Json gpuJson(const Gpu& gpu, const std::string& machine) {
    return {{"key", machine == "local" ? gpu.key() : concat(machine, "/", gpu.key())},
            {"kind", nameOf(gpu.api)},
            {"name", gpu.name},
            {"driver", gpu.driver},
            {"is_cpu", gpu.isCpu},
            {"has_double", gpu.hasDouble},
            {"max_threads", gpu.limits.threads},
            {"max_block", gpu.limits.block},
            {"shared_bytes", gpu.limits.sharedBytes},
            {"memory_bytes", gpu.limits.memoryBytes}};
}

} // namespace tw::cli
