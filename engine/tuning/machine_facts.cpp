#include "engine/tuning/machine_facts.h"

#include <nlohmann/json.hpp>

namespace tw {
namespace {

using Json = nlohmann::ordered_json;

std::string compactText(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace

std::string machineText(const DeviceInfo& device) {
    const Conditions& now = device.conditions;
    return compactText({{"cores", device.cores},
                        {"fast_cores", device.fastCores},
                        {"pinned_to", now.cores},
                        {"on_battery", now.onBattery},
                        {"power_mode", now.powerMode},
                        {"tunewright", TUNEWRIGHT_VERSION}});
}

void setMachineNumber(Run& run, const char* key, double value) {
    Json json = Json::parse(run.machine);
    json[key] = value;
    run.machine = compactText(json);
}

} // namespace tw
