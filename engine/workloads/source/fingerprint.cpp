#include "engine/workloads/source/fingerprint.h"

#include "engine/base/error.h"
#include "engine/base/qt/file_hash.h"
#include "engine/base/qt/text_file.h"
#include "engine/base/text.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/workloads/source/names.h"
#include "engine/workloads/source/wrapper.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace tw {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

struct Part {
    const char* name;
    const char* change;
};

/// The compiler is last, since its identity is free text.
constexpr std::array<Part, 7> parts{{{"source", "the source changed"},
                                     {"headers", headerChange},
                                     {"flags", "the flags or libraries changed"},
                                     {"arguments", "the arguments or the check changed"},
                                     {"knobs", "the knobs or the baseline changed"},
                                     {"space", "the knobs' values or constraints changed"},
                                     {"compiler", "the compiler changed"}}};

std::string hashOfBytes(const std::optional<fs::path>& file) {
    return file ? fileHashOf(*file, QCryptographicHash::Md5) : "";
}

/// A change of line ends is no change.
std::string hashOfText(const fs::path& file) {
    return shortHash(sourceText(file));
}

std::map<std::string, std::string> headerHashes(const KernelFile& kernel) {
    std::map<std::string, std::string> hashes;
    for (const fs::path& header : kernel.headers) {
        hashes[portableText(header.lexically_proximate(kernel.file.parent_path()))] = hashOfText(header);
    }
    return hashes;
}

/// Those that are named by a path, or lie in the library paths.
std::vector<fs::path> libraryFiles(const KernelFile& kernel) {
    std::vector<fs::path> files;
    for (const std::string& name : kernel.libraries) {
        if (pathFromText(name).is_absolute()) {
            files.push_back(pathFromText(name));
            continue;
        }
        for (const fs::path& folder : kernel.libraryPaths) {
            for (const std::string& file :
                 {concat("lib", name, ".so"), concat("lib", name, ".dylib"), concat("lib", name, ".a"), name + ".lib",
                  name + ".dll", concat("lib", name, ".dll")}) {
                files.push_back(folder / pathFromText(file));
            }
        }
    }
    return files;
}

std::string flagsPart(const KernelFile& kernel) {
    Json all = Json::array({kernel.flags, isCppSource(kernel.source)});
    for (const std::string& library : kernel.libraries) {
        all.push_back(pathText(pathFromText(library).filename()));
    }
    for (const fs::path& file : libraryFiles(kernel)) {
        all.push_back(hashOfBytes(file));
    }
    return shortHash(jsonText(all));
}

std::string argumentsPart(const KernelCall& call) {
    Json all =
        Json::array({call.entry, call.referenceFunction, call.rtol, call.atol.value_or(-1), call.memoryLimitBytes});
    for (const Argument& argument : call.arguments) {
        all.push_back(Json::array({argument.name, argument.type, argument.role, argument.size,
                                   shortHash(argument.low + argument.high), hashOfBytes(argument.file),
                                   hashOfBytes(argument.expected)}));
    }
    return shortHash(jsonText(all));
}

} // namespace

Fingerprint::Fingerprint(const KernelFile& kernel) {
    Config baseline = kernel.baseline();
    std::ranges::sort(baseline);
    parts_ = {{"source", hashOfText(kernel.source)},
              {"headers", shortHash(join(kernel.headers, "", hashOfText))},
              {"flags", flagsPart(kernel)},
              {"arguments", argumentsPart(kernel.call)},
              {"knobs", shortHash(textOf(baseline) + jsonText(Json(kernel.knobKinds)))}};
}

Fingerprint::Fingerprint(std::string_view generator) {
    for (const Part& part : parts) {
        const std::string start = concat(part.name, "=");
        if (generator.starts_with(start)) {
            const std::size_t end = &part == &parts.back() ? std::string_view::npos : generator.find(' ');
            parts_[part.name] = generator.substr(0, end).substr(start.size());
            generator = end == std::string_view::npos ? "" : generator.substr(end + 1);
        }
    }
    parts_.try_emplace("space");
}

std::string Fingerprint::text() const {
    std::vector<std::string> words;
    for (const Part& part : parts) {
        if (parts_.contains(part.name) && !parts_.at(part.name).empty()) {
            words.push_back(concat(part.name, "=", parts_.at(part.name)));
        }
    }
    return join(words, " ");
}

void Fingerprint::setSpace(const Space& space) {
    Json all = Json::array();
    for (const Knob& knob : space.knobs) {
        for (const KnobValue& value : knob.values) {
            all.push_back(concat(knob.name, "=", textOf(value)));
        }
    }
    for (const Constraint& constraint : space.constraints) {
        all.push_back(constraint.description);
    }
    parts_["space"] = shortHash(jsonText(all));
}

void Fingerprint::update(const Fingerprint& other) {
    for (const auto& [name, hash] : other.parts_) {
        parts_[name] = hash;
    }
}

std::vector<std::string> Fingerprint::changesSince(const Fingerprint& earlier) const {
    std::vector<std::string> changes;
    for (const Part& part : parts) {
        const auto now = parts_.find(part.name);
        const auto then = earlier.parts_.find(part.name);
        if (now != parts_.end() && then != earlier.parts_.end() && now->second != then->second) {
            changes.push_back(&part == &parts.back() ? concat(part.change, " from ", then->second, " to ", now->second)
                                                     : part.change);
        }
    }
    return changes;
}

std::vector<fs::path> filesOf(const KernelFile& kernel) {
    std::vector<fs::path> files = libraryFiles(kernel);
    files.push_back(kernel.source);
    files.insert(files.end(), kernel.headers.begin(), kernel.headers.end());
    for (const Argument& argument : kernel.call.arguments) {
        for (const std::optional<fs::path>& file : {argument.file, argument.expected}) {
            if (file) {
                files.push_back(*file);
            }
        }
    }
    return files;
}

WorkloadRecord workloadOf(const KernelFile& kernel) {
    const Json summary = {{"prototype", prototypeOf(kernel.call)},
                          {"entry", kernel.call.entry},
                          {"flags", kernel.flags},
                          {"knob_kinds", kernel.knobKinds},
                          {"headers", headerHashes(kernel)}};
    // The hash is empty because the fingerprint does that job, part by part.
    return {kernelKind, pathText(kernel.file), "", jsonText(summary), TaskList{{kernel.task()}, {}, kernel.notices}};
}

KernelSummary summaryOf(const WorkloadRecord& workload) {
    KernelSummary summary;
    try {
        const Json json = Json::parse(workload.options);
        json.at("prototype").get_to(summary.prototype);
        json.at("entry").get_to(summary.entry);
        json.at("flags").get_to(summary.flags);
        json.at("knob_kinds").get_to(summary.knobKinds);
        json.at("headers").get_to(summary.headers);
    } catch (const Json::exception&) {
        summary = {};
    }
    // An export names a file after the entry.
    if (!isIdentifier(summary.entry)) {
        throw InputError("damaged_study", concat("The study's record of '", workload.source,
                                                 "' is damaged; restore the study from a copy."));
    }
    return summary;
}

} // namespace tw
