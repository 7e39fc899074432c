#include "app/cli/command.h"

#include "engine/base/error.h"
#include "engine/base/platform/terminal.h"
#include "engine/base/text.h"
#include "engine/compiler/model.h"

namespace tw::cli {

std::vector<std::string> Arguments::all(const std::string& name) const {
    return has(name) ? values.at(name) : std::vector<std::string>();
}

std::string Arguments::text(const std::string& name) const {
    return has(name) ? values.at(name).back() : "";
}

std::filesystem::path Arguments::path(const std::string& name) const {
    return pathFromText(text(name));
}

void Arguments::applyTo(Settings& settings) const {
    for (const Option& option : optionTable()) {
        try {
            for (const std::string& value : all("--" + option.name)) {
                option.set(settings, value);
            }
        } catch (const InputError& error) {
            throw InputError(error.code(), concat("--", option.name, ": ", error.what()));
        }
    }
    validate(settings.budget);
    validate(settings.options);
}

WorkloadRequest Arguments::workload() const {
    const ModelOptions sizes = parseModelOptions(all("--dim"), all("--shape"));
    return {text("WORKLOAD"), sizes.dims, sizes.shapes};
}

std::function<void()> interruptWatcher() {
    catchInterrupts();
    return [] {
        if (interrupted()) {
            throw Interrupted();
        }
    };
}

Parameter studyParameter() {
    return {"--study", "FILE", "The study", Parameter::Kind::Required};
}

std::vector<Parameter> workloadParameters() {
    return {{"WORKLOAD", "", "An ONNX file, a kernel file (.toml), or an operator such as dense:m=128,n=768,k=768"},
            {"--dim", "NAME=VALUE", "The size of a dimension that the model leaves open", Parameter::Kind::Repeated},
            {"--shape", "INPUT=1x3x224x224", "The whole shape of a model's input", Parameter::Kind::Repeated}};
}

Parameter parameterFor(const Option& option) {
    const Parameter::Kind kind = option.kind == Option::Kind::Flag    ? Parameter::Kind::Switch
                                 : option.kind == Option::Kind::Paths ? Parameter::Kind::Repeated
                                                                      : Parameter::Kind::Optional;
    return {"--" + option.name, option.placeholder, option.help, kind, option.group};
}

} // namespace tw::cli
