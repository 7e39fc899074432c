#include "app/cli/tables.h"

#include "app/cli/output.h"
#include "engine/task/text.h"
#include "engine/tuning/options.h"
#include "engine/tuning/progress.h"

#include <QString>

#include <algorithm>

namespace tw::cli {
namespace {

std::size_t widthOf(const std::string& text) {
    return std::count_if(text.begin(), text.end(), [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

} // namespace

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

std::string fixedText(std::optional<double> value, int decimals) {
    return value ? QString::number(*value, 'f', decimals).toStdString() : "-";
}

std::string timeText(std::optional<double> seconds) {
    return seconds ? durationText(*seconds) : "-";
}

std::string countText(std::int64_t count, std::string_view noun) {
    return concat(count, " ", noun, count == 1 ? "" : "s");
}

std::string trialTable(const std::vector<TrialRow>& rows) {
    Table table({">Trial", "Task", "Status", ">Time", ">GFLOPS", "Config"});
    for (const auto& [trial, flop, stale] : rows) {
        table.add({concat(trial.id), trial.task, std::string(nameOf(trial.outcome.status)), timeText(trial.seconds),
                   fixedText(gflopsOf(flop, trial.seconds), 2),
                   concat(textOf(trial.config), trial.baseline ? " (baseline)" : "")});
    }
    return table.text();
}

std::string bestTable(const std::vector<Best>& bests, const std::vector<Task>& tasks, double otherLayersSeconds) {
    Table table({"Task", ">Count", ">Threads", ">Trial", ">Time", ">GFLOPS", "Verdict"});
    for (const Best& best : bests) {
        const Trial& trial = best.trial;
        table.add({best.task.id, concat(best.task.count), concat(trial.threads), concat(trial.id),
                   timeText(trial.seconds), fixedText(gflopsOf(best.task.flop, trial.seconds), 2), verdictText(best)});
    }
    std::string text = table.text();
    if (bests.size() == 1) {
        text += concat("\nConfig: ", printable(textOf(bests.front().trial.config)), "\n");
    } else if (const auto estimate = estimateOf(tasks, bests, otherLayersSeconds)) {
        text += concat("\nEstimated total, a sum over the layers: ", durationText(estimate->seconds));
        if (const auto baseline = estimate->baselineSeconds) {
            text += concat(" (baselines ", durationText(*baseline), ", ", fixedText(*baseline / estimate->seconds, 2),
                           "x)");
        }
        text += "\n";
    }
    return text;
}

} // namespace tw::cli
