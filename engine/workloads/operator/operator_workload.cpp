#include "engine/workloads/operator/operator_workload.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/families/plan.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/interchange/own_tasks.h"

#include <QRegularExpression>

namespace tw {
namespace {

class BuiltInOperator final : public Tunable {
public:
    BuiltInOperator(const Task& task, RunConditions conditions)
        : op_(parseOperator(task.spec)), conditions_(std::move(conditions)) {}

    Space space() const override {
        return scheduleSpace(
            op_, {conditions_.target, conditions_.threads, conditions_.allowsWinograd(), !conditions_.blas().empty()});
    }

    BuildModule buildRequest(const Config& config, const std::filesystem::path& module) const override {
        return {specOf(op_), config, conditions_.target, conditions_.threads, module};
    }

    std::optional<KernelWork> workOf(const Config& config) const override {
        const Plan plan = planFor(op_, config, conditions_.target, conditions_.threads);
        const Product& product = plan.product;
        double flop = 2;
        for (const std::int64_t extent :
             {product.batches, product.groups, product.rows, product.columns, product.depth, product.taps}) {
            flop *= static_cast<double>(extent);
        }
        return KernelWork{flop, static_cast<double>(plan.packed().streamed) * sizeof(float)};
    }

    std::int64_t weightCount() const override {
        const std::vector<TensorInfo> constants = constantsOf(op_);
        return constants.empty() ? 0 : constants.front().elements();
    }

    std::optional<Reproduction> reproduction(const ReproductionRequest& request) const override {
        return operatorReproduction(op_, request, conditions_.blas());
    }

private:
    Operator op_;
    RunConditions conditions_;
};

/// A file of that name comes first. A drive's letter is too short to be taken for an operator's name.
bool isSpec(const std::string& source) {
    static const QRegularExpression form(R"(^\s*(\w{2,}\s*:(?![/\\])|(matmul|dense|conv2d|attention)\s*$))");
    std::error_code error;
    return !std::filesystem::exists(pathFromText(source), error) &&
           form.match(QString::fromStdString(source)).hasMatch();
}

} // namespace

bool OperatorWorkload::accepts(const std::string& source) const {
    return isSpec(source) || hasImportedTasks(pathFromText(source));
}

WorkloadRecord OperatorWorkload::read(const WorkloadRequest& request) const {
    if (isSpec(request.source)) {
        const Task task = taskFor(parseOperator(request.source));
        return {.kind = name(), .source = task.spec, .tasks = TaskList{{task}}};
    }
    const std::filesystem::path log = std::filesystem::absolute(pathFromText(request.source));
    return {.kind = name(),
            .source = pathText(std::filesystem::weakly_canonical(log)),
            .tasks = ownTasksOf(pathFromText(request.source))};
}

std::unique_ptr<Tunable> OperatorWorkload::open(const WorkloadRecord& /*workload*/, const Task& task,
                                                const RunConditions& conditions) const {
    return std::make_unique<BuiltInOperator>(task, conditions);
}

std::string OperatorWorkload::fingerprint(const Study& /*study*/, const WorkloadRecord& /*workload*/,
                                          const ToolIdentities& tools) const {
    const std::string tool = tools.builder("");
    return concat(generatorVersion, tool.empty() ? "" : " ", tool);
}

WorkloadRecord OperatorWorkload::resumed(const WorkloadRecord& stored, const std::filesystem::path& movedTo) const {
    if (!movedTo.empty()) {
        throw InputError("other_model", {"'", movedTo, "' is not the study's model; name the file that was tuned, or ",
                                         Remedy{Remedy::StartRun}, " to add this one."});
    }
    return stored;
}

std::string OperatorWorkload::caveatAbout(const Study& /*study*/, const Run& run, const Trial& /*trial*/) const {
    const bool current = split(run.conditions.generator, ' ').front() == concat(generatorVersion);
    return current ? "" : "The code generator has changed since the trial; this is what it makes of the config today.";
}

std::optional<double> OperatorWorkload::intensityOf(const Task& task) const {
    const Operator op = parseOperator(task.spec);
    auto bytes = static_cast<double>(outputOf(op).bytes());
    for (const std::vector<TensorInfo>& tensors : {inputsOf(op), constantsOf(op)}) {
        for (const TensorInfo& tensor : tensors) {
            bytes += static_cast<double>(tensor.bytes());
        }
    }
    return static_cast<double>(flopOf(op)) / bytes;
}

const Workload& operatorWorkload() {
    static const OperatorWorkload kind;
    return kind;
}

} // namespace tw
