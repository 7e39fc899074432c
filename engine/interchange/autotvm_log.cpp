// AutoTVM's records, in versions 0.1 and 0.2.
#include "engine/base/text.h"
#include "engine/interchange/log_reading.h"
#include "engine/interchange/log_text.h"
#include "engine/interchange/tvm_operators.h"

namespace tw {
namespace {

class AutoTvmFormat : public LineFormat {
public:
    bool recognises(JsonValue record) const override {
        return (memberOf(record, "input") && memberOf(record, "config") && memberOf(record, "result")) ||
               (memberOf(record, "i") && memberOf(record, "r") && record["v"].is_number());
    }

    const LogTask& read(JsonValue record, std::string_view text, Trial& trial) override {
        const bool old = !memberOf(record, "input");
        const JsonValue input = record[old ? "i" : "input"];
        const JsonValue config = old ? input.at(5) : record["config"];
        const JsonArray knobs = config[old ? "e" : "entity"];
        trial.config.reserve(knobs.size());
        for (const JsonValue knob : knobs) {
            trial.config.emplace_back(std::string_view(knob.at(0)), knobValueOf(knob.at(2)));
        }
        readTvmResult(record[old ? "r" : "result"], "AutoTVM", trial);

        // A task's records come in long runs, and all start with the same text.
        constexpr std::string_view start = "{\"input\": [";
        if (lastInput_.empty() || !text.starts_with(lastInput_)) {
            lastTask_ = &taskOf(input, config, old);
            lastInput_ = text.substr(0, text.starts_with(start) ? endOfValue(text, start.size() - 1).value_or(0) : 0);
        }
        return *lastTask_;
    }

private:
    const LogTask& taskOf(JsonValue input, JsonValue config, bool old) {
        const auto name = std::string_view(input.at(1));
        // In 0.1, a key tells apart templates that share a name.
        const std::string_view key = old ? textIn(config, "t") : "";
        const JsonValue arguments = input.at(2);
        return tasks_.find(LogFormat::AutoTvm, key.empty() ? std::string(name) : concat(name, ".", key),
                           simdjson::minify(arguments), trimmed(std::string_view(input.at(0))), [&](LogTask& task) {
                               describeAutoTvmTask(name, old ? textOf(knobValueOf(input.at(4))) : "", task);
                           });
    }

    LogTasks tasks_;
    std::string lastInput_;
    const LogTask* lastTask_ = nullptr;
};

} // namespace

std::unique_ptr<LineFormat> autoTvmFormat() {
    return std::make_unique<AutoTvmFormat>();
}

} // namespace tw
