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

Settings Arguments::settings(Settings base) const {
    for (const Option& option : optionTable()) {
        try {
            for (const std::string& value : all("--" + option.name)) {
                option.set(base, value);
            }
        } catch (const InputError& error) {
            throw InputError(error.code(), {theOption(option.name), ": ", error.message()});
        }
    }
    validate(base.budget);
    validate(base.options);
    return base;
}

std::optional<int> Arguments::threads() const {
    return has("--threads") ? std::optional(settings().options.threads) : std::nullopt;
}

std::vector<Status> Arguments::statuses() const {
    return transformed(all("--status"), [](const std::string& name) {
        if (const std::optional<Status> status = statusNamed(name)) {
            return *status;
        }
        throw InputError("bad_option", concat("--status is '", name, "'; give one of ",
                                              join(allStatuses(), ", ", [](Status one) { return nameOf(one); }), "."));
    });
}

std::int64_t Arguments::trial() const {
    if (const std::optional<std::int64_t> id = integerFrom(text("--trial"))) {
        return *id;
    }
    throw InputError("bad_option", concat("--trial is '", text("--trial"), "'; give a trial's number."));
}

std::optional<std::int64_t> Arguments::mix() const {
    const std::optional<std::int64_t> number = integerFrom(text("--mix"));
    if (has("--mix") && !number) {
        throw InputError("bad_option", concat("--mix is '", text("--mix"), "'; give a mix's number."));
    }
    return number;
}

void Arguments::answer(const Json& document, std::string_view text) const {
    print(json() ? documentOf(document) : text);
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

Parameter trialParameter(Parameter::Kind kind) {
    return {"--trial", "ID", "The trial's number", kind};
}

Parameter settingsParameter() {
    return {"--settings", "FILE", "The settings file with the trial's build function, hooks or device"};
}

std::vector<Parameter> workloadParameters() {
    return {{"WORKLOAD", "", "An ONNX file, a kernel file (.toml), or an operator such as dense:m=128,n=768,k=768"},
            {"--dim", "NAME=VALUE", "The size of a dimension that the model leaves open, or its range, as in 1..256",
             Parameter::Kind::Repeated},
            {"--shape", "INPUT=1x3x224x224", "The whole shape of a model's input", Parameter::Kind::Repeated}};
}

Parameter parameterFor(const Option& option) {
    const Parameter::Kind kind = option.kind == Option::Kind::Flag    ? Parameter::Kind::Switch
                                 : option.kind == Option::Kind::Paths ? Parameter::Kind::Repeated
                                                                      : Parameter::Kind::Optional;
    return {"--" + option.name, option.placeholder, option.help, kind, option.group};
}

} // namespace tw::cli
