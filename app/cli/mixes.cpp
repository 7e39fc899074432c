// mixes: what the search for a model's precisions has measured.
#include "app/cli/command.h"
#include "app/cli/tables.h"
#include "engine/workloads/model/lowering_choice.h"
#include "engine/workloads/model/tuned_model.h"

#include <algorithm>

namespace tw::cli {
namespace {

Json mixJson(const MixResults& results, std::size_t position) {
    const Mix& mix = results.search.mixes[position];
    return {{"mix", position + 1},
            {"error", mix.error},
            {"reach", mix.reach},
            {"seconds", mix.seconds},
            {"speedup", results.search.speedupOf(mix)},
            {"weight_bytes", mix.weightBytes},
            {"verdict", results.verdictOf(position)},
            {"frontier", std::ranges::count(results.search.frontier(), position) > 0},
            {"precisions",
             transformed(mix.precisions, [](Precision precision) { return std::string(nameOf(precision)); })}};
}

Json variantJson(const Variant& variant) {
    return {{"precision", nameOf(variant.precision)},
            {"seconds", variant.seconds},
            {"sensitivity", orNull(variant.sensitivity)}};
}

void showMix(const Arguments& arguments, const MixResults& results, std::size_t position) {
    const PrecisionSearch& search = results.search;
    Json json = mixJson(results, position);
    json["layers"] = Json::array();
    Table table({"Layer", "Precision", ">Sensitivity", ">Time", ">In float32"});
    for (std::size_t index = 0; index < search.layers.size(); ++index) {
        const MixLayer& layer = search.layers[index];
        const Variant& variant = *layer.find(search.mixes[position].precisions[index]);
        Json row = {{"name", layer.name}};
        row.update(variantJson(variant));
        row["variants"] = transformed(layer.variants, variantJson);
        json["layers"].push_back(row);
        const std::string sensitivity = sensitivityText(layer, variant.precision);
        table.add({layer.name, std::string(nameOf(variant.precision)), sensitivity.empty() ? "-" : sensitivity,
                   timeText(variant.seconds), timeText(layer.variants.front().seconds)});
    }
    arguments.answer(json, concat(table.text(), "\n", results.errorSentence(position), "\n"));
}

void showMixes(const Arguments& arguments, const MixResults& results) {
    const PrecisionSearch& search = results.search;
    Json json = {{"max_error", results.maxError},
                 {"calibrating_samples", search.calibrating},
                 {"measuring_samples", search.measuring},
                 {"chosen", results.chosen ? Json(*results.chosen + 1) : Json()},
                 {"mixes", Json::array()}};
    Table table({">Mix", ">Error", ">Reach", ">Time", ">Speedup", ">Weights", "Layers", "Verdict"});
    for (std::size_t position = 0; position < search.mixes.size(); ++position) {
        const Mix& mix = search.mixes[position];
        json["mixes"].push_back(mixJson(results, position));
        table.add({concat(position + 1), errorPercentText(mix.error), errorPercentText(mix.reach),
                   timeText(mix.seconds), fixedText(search.speedupOf(mix), 2) + "x", fileSizeText(mix.weightBytes),
                   summaryOf(mix.precisions), results.verdictOf(position)});
    }
    arguments.answer(json, concat(search.mixes.empty() ? "" : table.text() + "\n", results.outcome(), "\n"));
}

ExitStatus listMixes(const Arguments& arguments) {
    const std::optional<std::int64_t> number = arguments.mix();
    const MixResults results = latestMixResults(Study(arguments.study()));
    number ? showMix(arguments, results, positionOfMix(results.search, *number)) : showMixes(arguments, results);
    return Done;
}

} // namespace

Command mixesCommand() {
    return {"mixes",
            "List the mixes of precisions that an error budget tried, or the layers of one",
            "--study vit.tw --mix 7",
            {studyParameter(), {"--mix", "N", "Show each layer's precision and sensitivity in this mix"}},
            listMixes};
}

} // namespace tw::cli
