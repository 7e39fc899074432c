#include "engine/workloads/model/model_workload.h"

#include "engine/base/error.h"
#include "engine/base/qt/file_hash.h"
#include "engine/base/text.h"
#include "engine/compiler/program/estimate.h"
#include "engine/compiler/program/program.h"
#include "engine/study/study.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/workloads/model/lowering_choice.h"
#include "engine/workloads/operator/operator_workload.h"
#include "engine/workloads/source/source_workload.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace tw {
namespace {

namespace fs = std::filesystem;

/// A model that is a link keeps its own place, since its weights may lie beside the link.
fs::path placeOf(const fs::path& model) {
    return fs::weakly_canonical(fs::absolute(model).parent_path()) / model.filename();
}

std::string hashOfModel(const fs::path& file) {
    std::string hash = fileHashOf(file);
    if (hash.empty()) {
        throw InputError("unreadable_file", concat("'", file, "' cannot be read; check its path and permissions."));
    }
    return hash;
}

/// Any file that no other kind accepts comes here, so the usual mistakes are named.
void refuseOtherFiles(const fs::path& file) {
    if (Study::isStudy(file)) {
        throw InputError("not_a_model", {"'", file, "' is a study, not a model; ", Remedy{Remedy::OpenAsStudy}, "."});
    }
    if (sourceWorkload().accepts(pathText(file.stem()))) {
        throw InputError("not_a_model", concat("An editor has added ", file.extension(), " to the name of '", file,
                                               "'; rename it to '", file.stem(), "'."));
    }
    if (file.extension() == ".c" || isCppSource(file) || gpuApiOf(file)) {
        throw InputError("not_a_model", concat("'", file,
                                               "' is a source file; name the kernel file (.toml) that "
                                               "describes its knobs and arguments, as the examples do."));
    }
}

class ModelWorkload final : public OperatorWorkload {
public:
    std::string name() const override { return modelKind; }
    bool accepts(const std::string& /*source*/) const override { return true; }
    bool takesSizes() const override { return true; }
    bool runsWhole() const override { return true; }

    /// This spares reading all the weights for the hash.
    TaskList tasksOf(const WorkloadRequest& request) const override {
        refuseOtherFiles(pathFromText(request.source));
        return tasksOfModel(pathFromText(request.source), {request.dims, request.shapes});
    }

    WorkloadRecord read(const WorkloadRequest& request) const override {
        TaskList tasks = tasksOf(request);
        const fs::path file = placeOf(pathFromText(request.source));
        nlohmann::json sizes = {{"dims", nlohmann::json::object()}, {"shapes", request.shapes}};
        for (const auto& [dimension, range] : request.dims) {
            sizes["dims"][dimension] = range.open ? nlohmann::json(range.text()) : nlohmann::json(range.low);
        }
        return {name(), pathText(file), hashOfModel(file), jsonText(sizes), std::move(tasks)};
    }

    WorkloadRecord resumed(const WorkloadRecord& stored, const fs::path& movedTo) const override {
        if (movedTo.empty() || hashOfModel(movedTo) != stored.hash) {
            return OperatorWorkload::resumed(stored, movedTo);
        }
        WorkloadRecord moved = stored;
        moved.source = pathText(placeOf(movedTo));
        return moved;
    }

    std::optional<Message> changeOf(const WorkloadRecord& stored) const override {
        const fs::path file = pathFromText(stored.source);
        std::error_code error;
        const std::string hash = fs::is_regular_file(file, error) ? fileHashOf(file) : "";
        if (hash.empty()) {
            return Message("The study's model is no longer at '", file, "'. Its tasks are kept; ",
                           Remedy{Remedy::LocateModel}, " where it is now.");
        }
        if (hash != stored.hash) {
            return concat("The model '", file,
                          "' has changed since its tasks were read; tune it again to read them anew.");
        }
        return std::nullopt;
    }

    CacheMode cacheAsLayer(const Study& study, const WorkloadRecord& workload) const override {
        // A study that has timed such a model with cold weights goes on so, or its trials would no longer count.
        const auto keepsColdWeights = [&](const Run& run) {
            return run.conditions.timing == "model" && overflowsSharedCache(study.workload(run.workload));
        };
        return overflowsSharedCache(workload) && std::ranges::none_of(study.runs(), keepsColdWeights)
                   ? CacheMode::WeightsInMemory
                   : CacheMode::ColdWeights;
    }

    double otherLayersSeconds(const Study& study, const WorkloadRecord& workload, int threads) const override {
        const std::optional<PrecisionGoal> goal = goalOf(workload);
        const PrecisionChoice choice =
            goal && goal->mix ? choiceOfMix(*goal->mix, calibrationOf(study, goal->search)) : PrecisionChoice();
        const fs::path file = pathFromText(workload.source);
        const double plain = tw::otherLayersSeconds(file, sizesOf(workload), threads);
        if (plain == 0 || choice.layers.empty() || changeOf(workload)) {
            return plain;
        }
        // A mix has steps that quantise.
        const network::Program program = network::lower(graph::loadModel(file, sizesOf(workload), choice));
        double seconds = 0;
        for (const network::Step& step : program.steps) {
            seconds += network::estimatedSeconds(program, step, threads);
        }
        return seconds;
    }

private:
    /// Whether a pass through the model reads more weights than a shared cache keeps until the next pass. The limit is
    /// a quarter of a usual one, since Winograd enlarges the weights, and activations and other programs need room too.
    bool overflowsSharedCache(const WorkloadRecord& workload) const {
        constexpr double mostBytes = 8 << 20;
        if (workload.kind != name()) {
            return false;
        }
        double bytes = 0;
        std::set<std::string> counted;
        for (const Task& task : workload.tasks.tasks) {
            // The kernels of one layer with open rows share its weights.
            Operator op = parseOperator(task.spec);
            if (auto* dense = std::get_if<Dense>(&op.shape); dense != nullptr && dense->open) {
                dense->m = 1;
            }
            for (const TensorInfo& constant :
                 counted.insert(specOf(op)).second ? constantsOf(op) : std::vector<TensorInfo>()) {
                bytes += static_cast<double>(task.count) * static_cast<double>(constant.bytes());
            }
        }
        return bytes > mostBytes;
    }
};

} // namespace

const Workload& modelWorkload() {
    static const ModelWorkload kind;
    return kind;
}

ModelOptions sizesOf(const WorkloadRecord& workload) {
    ModelOptions sizes;
    try {
        const auto options = nlohmann::json::parse(workload.options);
        for (const auto& [name, size] : options.value("dims", std::map<std::string, nlohmann::json>())) {
            sizes.dims.merge(
                parseModelOptions({concat(name, '=', size.is_string() ? size.get<std::string>() : size.dump())}, {})
                    .dims);
        }
        sizes.shapes = options.value("shapes", sizes.shapes);
    } catch (const nlohmann::json::exception&) {
        throw InputError("damaged_study", "The study is damaged: its model's input sizes cannot be read.");
    }
    return sizes;
}

} // namespace tw
