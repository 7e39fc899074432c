#include "engine/workloads/program/program_workload.h"

#include "engine/base/qt/toml_edit.h"
#include "engine/study/study.h"
#include "engine/toolchains/programs/program_build.h"

#include <algorithm>
#include <set>

namespace tw {
namespace {

namespace fs = std::filesystem;

class OwnProgram final : public TunableFile {
public:
    using TunableFile::TunableFile;

    ~OwnProgram() override {
        if (reference_) {
            removeProgramModule(*reference_);
        }
    }

    BuildModule buildRequest(const Config& config, const fs::path& module) const override {
        harmlessSaves();
        const fs::path dir = fs::path(module).replace_extension(programModuleSuffix);
        return {.spec = pathText(kernel_.file),
                .module = dir,
                .program = commandsOf(*kernel_.program, config, kernel_.file.parent_path(), dir)};
    }

    std::optional<ProgramScoring> scoring() const override {
        if (!canCheck()) {
            throw WorkError("no_reference", {"Nothing can be checked, since a second build of the baseline failed: ",
                                             storedMessage(referenceBuilt_.message)});
        }
        const Program& program = *kernel_.program;
        return ProgramScoring{key_, program.unit, program.pattern, reference_, program.isChecked()};
    }

    /// The baseline's own folder may be gone by the time that a study is resumed.
    bool lacksReference() const override { return !reference_ && !kernel_.program->same.empty(); }

    BuildModule referenceRequest(const fs::path& sibling) const override {
        return buildRequest(kernel_.baseline(), sibling.parent_path() / concat("reference-", kernel_.id()));
    }

    void takeReference(const BuildModule& request, const Outcome& built) override {
        reference_ = request.module;
        referenceBuilt_ = built;
    }

    bool canCheck() const override { return referenceBuilt_.ok(); }

private:
    std::string key_ = edits_.fingerprint().text();
    std::optional<fs::path> reference_;
    Outcome referenceBuilt_;
};

} // namespace

std::unique_ptr<Tunable> ProgramWorkload::open(const WorkloadRecord& workload, const Task& /*task*/,
                                               const RunConditions& /*conditions*/) const {
    KernelFile kernel = readKernelFile(pathFromText(workload.source));
    requireOwnKind(kernel);
    return std::make_unique<OwnProgram>(std::move(kernel));
}

const Workload& programWorkload() {
    static const ProgramWorkload kind;
    return kind;
}

std::string commandsToShow(const fs::path& kernelFile) {
    const KernelFile kernel = readKernelFile(kernelFile);
    if (!kernel.program) {
        return {};
    }
    const Program& program = *kernel.program;
    // In the file's own notation, so that no word can pass for two or hide a line.
    const auto line = [](std::string_view key, const Words& words) {
        return words.empty() ? "" : concat(key, " = ", tomlLiteral(words), "\n");
    };
    std::string text = concat("In ", kernel.file.parent_path(), "\n", line("build", program.build),
                              line(program.serves ? "serve" : "run", program.run), line("check", program.check));
    for (const auto& [name, value] : program.environment) {
        text += concat("environment.", name, " = ", tomlLiteral(value), "\n");
    }
    text += line("templates", transformed(program.templates, &NamedTexts::value_type::first));
    // A text may be a whole command.
    for (const Knob& knob : kernel.space.knobs) {
        if (std::ranges::any_of(knob.values,
                                [](const KnobValue& value) { return std::holds_alternative<std::string>(value); })) {
            text += concat(knob.name, " = ", tomlLiteral(knob.values), "\n");
        }
    }
    return text;
}

std::string commandsToShow(const Study& study) {
    std::set<std::string> files;
    for (const Run& run : study.runs()) {
        const WorkloadRecord workload = study.workload(run.workload);
        const bool isProgram =
            workload.kind == programKind || std::ranges::any_of(workload.tasks.tasks, &Task::isProgram);
        if (std::error_code absent; isProgram && fs::exists(pathFromText(workload.source), absent)) {
            files.insert(workload.source);
        }
    }
    return join(files, "\n", [](const std::string& file) { return commandsToShow(pathFromText(file)); });
}

} // namespace tw
