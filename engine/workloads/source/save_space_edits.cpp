#include "engine/base/qt/settings_text.h"
#include "engine/base/qt/toml_edit.h"
#include "engine/workloads/source/source_workload.h"

#include <algorithm>

namespace tw {
namespace {

std::string knobLiteral(const KernelFile& kernel, const std::string& name, const std::vector<KnobValue>& values) {
    const KnobKind kind = kernel.knobKinds.at(name);
    const auto condition = std::ranges::find(kernel.conditions, name, &NamedTexts::value_type::first);
    const std::string when = condition == kernel.conditions.end() ? "" : ", when = " + tomlLiteral(condition->second);
    return kind == KnobKind::Macro && when.empty()
               ? tomlLiteral(values)
               : concat("{ ", knobKindKeys.at(static_cast<std::size_t>(kind)), " = ", tomlLiteral(values), when, " }");
}

} // namespace

void saveSpaceEdits(const KernelFile& kernel, const SpaceEdits& edits) {
    SettingsText file(kernel.file);
    const std::string before = file.text;
    const Space space = kernel.widenedSpace(edits.added);
    for (std::size_t position = 0; position < space.knobs.size(); ++position) {
        const std::string& name = space.knobs[position].name;
        std::vector<KnobValue> values = space.knobs[position].values;
        // A T1 file's default need not be its first value.
        const auto baseline = values.begin() + space.baseline[position];
        std::rotate(values.begin(), baseline, baseline + 1);
        const auto dropped = std::erase_if(values, [&](const KnobValue& value) {
            return std::ranges::count(edits.excluded, std::pair(name, value)) > 0;
        });
        if (dropped > 0 || values.size() != kernel.space.knobs[position].values.size()) {
            setTomlKey(file.text, {"knobs"}, name, knobLiteral(kernel, name, values));
        }
    }
    if (!edits.constraints.empty()) {
        std::vector<std::string> constraints;
        const toml::table table = file.parse();
        if (const toml::array* written = table["constraints"].as_array()) {
            constraints = transformed(*written, [](const toml::node& rule) { return rule.value_or(std::string()); });
        }
        std::ranges::copy(edits.constraints, std::back_inserter(constraints));
        setTomlKey(file.text, {}, "constraints", tomlLiteral(constraints));
    }
    if (file.text != before) {
        try {
            readKernelSizes(kernel.file, file.text);
        } catch (const InputError& error) {
            throw InputError(error.code(),
                             {"Nothing was saved, since the file would have a mistake. ", error.message()});
        }
        file.save();
    }
}

} // namespace tw
