#include "engine/interchange/trial_table.h"

#include "engine/base/text.h"
#include "engine/trial/facts.h"

#include <QString>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

// A row is made once, as a JSON object. The CSV is read off those objects, so the two cannot drift apart.
namespace tw {
namespace {

using Json = nlohmann::ordered_json;

Json orNull(const std::optional<double>& number) {
    return number ? Json(*number) : Json();
}

Json orNull(std::string_view text) {
    return text.empty() ? Json() : Json(text);
}

Json objectOf(const TrialRow& row) {
    const Trial& trial = row.trial;
    Json config = Json::object();
    for (const auto& [knob, value] : trial.config) {
        config[knob] = std::visit([](const auto& held) { return Json(held); }, value);
    }
    const Unit unit = row.reportedUnit.value_or(Unit::seconds());
    const bool hasOwnScore = trial.seconds && row.reportedUnit;
    Json object = {{"id", trial.id},
                   {"task", trial.task},
                   {"device", trial.device},
                   {"threads", trial.threads},
                   {"baseline", trial.baseline},
                   {"config", config},
                   {"status", nameOf(trial.outcome.status)},
                   {"seconds", orNull(hasOwnScore ? numberFactOf(trial.outcome, fact::runSeconds) : trial.seconds)},
                   {"gflops", orNull(gflopsOf(row.flop, trial.seconds))},
                   {"module", orNull(pathText(trial.module))},
                   {"message", orNull(trial.outcome.message)},
                   {"score", trial.seconds ? Json(unit.valueOf(*trial.seconds)) : Json()},
                   {"unit", orNull(unit.name)}};
    if (!row.stale.empty()) {
        object["stale"] = row.stale;
    }
    for (const auto& [name, value] : row.metrics) {
        object["metrics"][name] = value;
    }
    return object;
}

Json objectOf(const BestRow& best) {
    Json object = objectOf(best.row);
    object["spec"] = orNull(best.spec);
    const bool hasRatio = best.speedup && isMeaningful(*best.speedup);
    object["speedup"] = hasRatio ? Json(*best.speedup) : Json();
    object["speedup_error"] = hasRatio ? orNull(best.speedupError) : Json();
    object["verdict"] = orNull(best.verdict);
    return object;
}

void passOnIfLong(std::string& text, const TextSink& write) {
    constexpr std::size_t pieceBytes = 1 << 16;
    if (text.size() >= pieceBytes) {
        write(text);
        text.clear();
    }
}

template <typename Row>
void jsonArray(const RowSource<Row>& rows, const TextSink& write) {
    std::string text = "[";
    bool empty = true;
    rows([&](const Row& row) {
        text += std::exchange(empty, false) ? "\n  " : ",\n  ";
        text += jsonText(objectOf(row));
        passOnIfLong(text, write);
    });
    write(text + (empty ? "]\n" : "\n]\n"));
}

std::string csvText(const std::string& raw) {
    std::string text = QString::fromStdString(raw).toStdString();
    const std::size_t first = text.find_first_not_of(" \n");
    if (first != std::string::npos && std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos) {
        text.insert(0, "'");
    }
    // Spreadsheets in many locales split at semicolons or tabs, so those are quoted as well.
    if (text.find_first_of(",;\t\"\r\n") == std::string::npos) {
        return text;
    }
    return concat('"', join(split(text, '"'), "\"\""), '"');
}

std::string csvField(const Json& value) {
    if (value.is_string()) {
        return csvText(value.get_ref<const std::string&>());
    }
    const std::string text = jsonText(value);
    return text == "null" ? "" : text;
}

Json flattened(Json object) {
    const Json config = object["config"];
    object.erase("config");
    for (const auto& knob : config.items()) {
        object["config." + knob.key()] = knob.value();
    }
    return object;
}

void addOwnColumns(const TrialRow& row, Json& columns) {
    if (row.reportedUnit) {
        columns["score"] = nullptr;
        columns["unit"] = nullptr;
    }
    if (!row.stale.empty()) {
        columns["stale"] = nullptr;
    }
    for (const auto& knob : row.trial.config) {
        columns["config." + knob.first] = nullptr;
    }
}

void addOwnColumns(const BestRow& best, Json& columns) {
    addOwnColumns(best.row, columns);
}

template <typename Row>
void csvTable(const RowSource<Row>& rows, const TextSink& write) {
    // The fields that every row has, then each knob in the order of its first appearance.
    Json columns = flattened(objectOf(Row{}));
    // Of a time, these would only repeat the seconds.
    columns.erase("score");
    columns.erase("unit");
    rows([&](const Row& row) { addOwnColumns(row, columns); });
    std::string text;
    const auto addLine = [&](const auto& fieldIn) {
        std::vector<std::string> fields;
        fields.reserve(columns.size());
        for (const auto& column : columns.items()) {
            fields.push_back(fieldIn(column.key()));
        }
        text += join(fields, ",") + "\r\n";
    };
    addLine(csvText);
    rows([&](const Row& row) {
        Json object = flattened(objectOf(row));
        addLine([&object](const std::string& column) { return csvField(object[column]); });
        passOnIfLong(text, write);
    });
    write(text);
}

template <typename Row>
std::string wholeTable(const std::vector<Row>& rows, void (*table)(const RowSource<Row>&, const TextSink&)) {
    std::string text;
    table([&](const auto& visit) { std::ranges::for_each(rows, visit); },
          [&](std::string_view piece) { text += piece; });
    return text;
}

} // namespace

TrialRow rowOf(Trial trial, const Task& task, std::string stale) {
    return {std::move(trial), task.flop, std::move(stale), {}, task.reportedUnit};
}

std::map<std::string, Task> tasksById(const std::vector<Task>& tasks) {
    std::map<std::string, Task> byId;
    for (const Task& task : tasks) {
        byId[task.id] = task;
    }
    return byId;
}

std::string jsonOf(const std::vector<TrialRow>& rows) {
    return wholeTable(rows, jsonArray<TrialRow>);
}

std::string jsonOf(const std::vector<BestRow>& rows) {
    return wholeTable(rows, jsonArray<BestRow>);
}

std::string csvOf(const std::vector<BestRow>& rows) {
    return wholeTable(rows, csvTable<BestRow>);
}

void writeJson(const RowSource<TrialRow>& rows, const TextSink& write) {
    jsonArray(rows, write);
}

void writeCsv(const RowSource<TrialRow>& rows, const TextSink& write) {
    csvTable(rows, write);
}

} // namespace tw
