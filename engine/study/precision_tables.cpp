#include "engine/study/precision_tables.h"

#include "engine/study/database.h"

#include <algorithm>
#include <cstring>

namespace tw {
namespace {

constexpr const char* goalKey = "precision";

std::vector<std::string> precisionNamesOf(const Precisions& precisions) {
    return transformed(precisions, [](Precision precision) { return std::string(nameOf(precision)); });
}

Precisions precisionsNamed(const std::vector<std::string>& names) {
    return transformed(names, [](const std::string& name) { return precisionNamed(name).value_or(Precision::F32); });
}

std::vector<MixLayer> readMixLayers(const Study& study, const std::string& key) {
    std::vector<MixLayer> layers;
    Statement rows = study.database().query(
        "SELECT layer, name, precision, seconds, sensitivity FROM precision_layers JOIN precision_variants v "
        "USING (search, layer) WHERE search = ? ORDER BY layer, v.rowid",
        key);
    while (rows.next()) {
        const auto position = rows.read<std::int64_t>();
        const auto name = rows.read<std::string>();
        const std::optional<Precision> precision = precisionNamed(rows.read<std::string_view>());
        if (position == std::ssize(layers) && precision == Precision::F32) {
            layers.push_back({name});
        }
        if (!precision || layers.empty() || position != std::ssize(layers) - 1) {
            refuseDamaged(study.path(), "a layer's precisions cannot be read");
        }
        Variant& variant = layers.back().variants.emplace_back(Variant{*precision});
        rows.readInto(variant.seconds, variant.sensitivity);
    }
    return layers;
}

std::vector<Mix> readMixes(const Study& study, const PrecisionSearch& search) {
    const auto suits = [](Precision precision, const MixLayer& layer) { return layer.find(precision) != nullptr; };
    std::vector<Mix> mixes;
    Statement rows = study.database().query(
        "SELECT precisions, error, seconds, weight_bytes, reach FROM mixes WHERE search = ? ORDER BY id", search.key);
    while (rows.next()) {
        Mix& mix = mixes.emplace_back(Mix{precisionsNamed(rows.read<std::vector<std::string>>())});
        rows.readInto(mix.error, mix.seconds, mix.weightBytes, mix.reach);
        if (!std::ranges::equal(mix.precisions, search.layers, suits) || mix.error < 0 || mix.seconds <= 0) {
            refuseDamaged(study.path(), "a mix of precisions cannot be read");
        }
    }
    return mixes;
}

void storeMixLayers(const Database& database, const PrecisionSearch& search, const Calibration& calibration) {
    for (std::size_t layer = 0; layer < search.layers.size(); ++layer) {
        if (layer < calibration.size()) {
            std::string bytes(calibration[layer].size() * sizeof(float), '\0');
            std::copy_n(reinterpret_cast<const char*>(calibration[layer].data()), bytes.size(), bytes.begin());
            database.execute("INSERT OR IGNORE INTO precision_layers (search, layer, name, ranges) VALUES (?, ?, ?, ?)",
                             search.key, layer, search.layers[layer].name, Blob{bytes});
        }
        for (const Variant& variant : search.layers[layer].variants) {
            database.execute("INSERT INTO precision_variants (search, layer, precision, seconds, sensitivity) "
                             "VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET sensitivity = excluded.sensitivity "
                             "WHERE sensitivity IS NULL AND excluded.sensitivity IS NOT NULL",
                             search.key, layer, nameOf(variant.precision), variant.seconds, variant.sensitivity);
        }
    }
}

} // namespace

std::optional<PrecisionGoal> goalOf(const WorkloadRecord& workload) {
    const auto options = workload.options.find(goalKey) == std::string::npos
                             ? nlohmann::json()
                             : fromColumn<nlohmann::json>(workload.options);
    if (!options.contains(goalKey)) {
        return std::nullopt;
    }
    try {
        const nlohmann::json& json = options.at(goalKey);
        PrecisionGoal goal{json.at("search").get<std::string>(), json.at("max_error").get<double>()};
        goal.weights = json.value("weights", "");
        if (json.contains("mix")) {
            goal.mix = precisionsNamed(json.at("mix").get<std::vector<std::string>>());
        }
        return goal;
    } catch (const nlohmann::json::exception&) {
        return std::nullopt;
    }
}

WorkloadRecord withGoal(WorkloadRecord workload, const PrecisionGoal& goal) {
    auto options = fromColumn<nlohmann::json>(workload.options);
    options[goalKey] = {{"search", goal.search}, {"max_error", goal.maxError}, {"weights", goal.weights}};
    if (goal.mix) {
        options[goalKey]["mix"] = precisionNamesOf(*goal.mix);
    }
    workload.options = jsonText(options);
    return workload;
}

std::optional<PrecisionSearch> precisionSearch(const Study& study, const std::string& key) {
    const Transaction snapshot(study.database(), Transaction::Kind::Read);
    Statement row = study.database().query(
        "SELECT cpu, threads, calibrating, measuring, target FROM precision_searches WHERE key = ?", key);
    if (!row.next()) {
        return std::nullopt;
    }
    PrecisionSearch search{key};
    row.readInto(search.cpu, search.threads, search.calibrating, search.measuring);
    search.target = parseTarget(row.read<std::string>());
    search.layers = readMixLayers(study, key);
    search.mixes = readMixes(study, search);
    return search;
}

Calibration calibrationOf(const Study& study, const std::string& key) {
    Calibration calibration;
    Statement rows = study.database().query("SELECT ranges FROM precision_layers WHERE search = ? ORDER BY layer", key);
    while (rows.next()) {
        const auto bytes = rows.read<std::string_view>();
        std::vector<float>& ranges = calibration.emplace_back(bytes.size() / sizeof(float));
        bytes.copy(reinterpret_cast<char*>(ranges.data()), ranges.size() * sizeof(float));
    }
    return calibration;
}

std::optional<MixResults> mixResultsOf(const Study& study, const WorkloadRecord& workload) {
    const std::optional<PrecisionGoal> goal = goalOf(workload);
    if (!goal) {
        return std::nullopt;
    }
    MixResults results{precisionSearch(study, goal->search).value_or(PrecisionSearch{goal->search}), goal->maxError};
    if (goal->mix) {
        results.chosen = results.search.positionOf(*goal->mix);
        if (!results.chosen) {
            refuseDamaged(study.path(), "it lacks the mix of precisions that was tuned");
        }
    }
    return results;
}

void storeSearch(StudyWriter& study, const PrecisionSearch& search, const Calibration& calibration) {
    const Database& database = study.database();
    Transaction transaction(database, Transaction::Kind::Write);
    database.execute("INSERT OR IGNORE INTO precision_searches (key, cpu, target, threads, calibrating, measuring) "
                     "VALUES (?, ?, ?, ?, ?, ?)",
                     search.key, search.cpu, nameOf(search.target), search.threads, search.calibrating,
                     search.measuring);
    storeMixLayers(database, search, calibration);
    for (const Mix& mix : search.mixes) {
        database.execute("INSERT OR IGNORE INTO mixes (search, precisions, error, seconds, weight_bytes, reach) "
                         "VALUES (?, ?, ?, ?, ?, ?)",
                         search.key, columnOf(precisionNamesOf(mix.precisions)), mix.error, mix.seconds,
                         mix.weightBytes, mix.reach);
    }
    transaction.commit();
}

void mergePrecisionSearches(const Study& source, StudyWriter& into) {
    for (Statement rows = source.database().query("SELECT key FROM precision_searches"); rows.next();) {
        std::optional<PrecisionSearch> search = precisionSearch(source, rows.read<std::string>());
        if (!search) {
            continue;
        }
        // The two may have timed float32 at different moments, and only the ratios to it hold.
        const std::optional<PrecisionSearch> own = precisionSearch(into, search->key);
        if (own && !own->mixes.empty() && !search->mixes.empty()) {
            const double pace = own->mixes.front().seconds / search->mixes.front().seconds;
            for (Mix& mix : search->mixes) {
                mix.seconds *= pace;
            }
        }
        storeSearch(into, *search, calibrationOf(source, search->key));
    }
}

} // namespace tw
