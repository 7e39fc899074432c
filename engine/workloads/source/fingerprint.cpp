#include "engine/workloads/source/fingerprint.h"

#include "engine/base/error.h"
#include "engine/base/qt/file_hash.h"
#include "engine/base/qt/text_file.h"
#include "engine/base/text.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/trial/messages/bounded_log.h"
#include "engine/workloads/source/names.h"
#include "engine/workloads/source/wrapper.h"

#include <QRegularExpression>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace tw {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

struct Part {
    const char* name;
    const char* change;
};

/// The compiler is last, since its identity is free text.
constexpr std::array<Part, 11> parts{{{"source", "the source changed"},
                                      {"headers", headerChange},
                                      {"code", ""},
                                      {"environment", "the worker's environment changed"},
                                      {"flags", "the flags or libraries changed"},
                                      {"arguments", "the arguments or the check changed"},
                                      {"launch", "the launch changed"},
                                      {"command", "the commands or the check changed"},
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

/// Of white space and comments.
bool endsALine(QStringView gap) {
    for (; !gap.isEmpty(); gap = gap.sliced(gap.startsWith(u"/*") ? gap.indexOf(u"*/", 2) + 2 : 1)) {
        if (gap.front() == '\n' || gap.startsWith(u"//")) {
            return true;
        }
    }
    return false;
}

/// Of the source and its headers without comments, indentation and blank lines. Empty where even those may count.
std::string codePart(const KernelFile& kernel) {
    // Numbers and texts are matched too, so that nothing inside one is taken for the start of a comment or of a text.
    static const QRegularExpression piece(
        R"re(R"([^ ()\\\n]{0,16})\([\s\S]*?\)\1"|"(?:[^"\\\n]|\\[\s\S])*+"|'(?:[^'\\\n]|\\.)*+'|\b\d(?:'?\w)*+|)re"
        R"re(include[ \t]*<[^>\n]*>|\\[ \t]*\n|(?<gap>(?:[ \t\n]++|//(?:\\[ \t]*\n|[^\n])*+|/\*[\s\S]*?\*/)++))re");
    static const QRegularExpression seesLayout(
        R"(__LINE__|__builtin_(LINE|COLUMN)|source_location|#\s*embed|\?\?/|[/*]\\\n)");
    std::vector<fs::path> files = kernel.headers;
    files.push_back(kernel.source);
    std::string hashes;
    for (const fs::path& file : files) {
        const QString text = "\n" + QString::fromLatin1(QByteArray::fromStdString(sourceText(file))) + "\n";
        if (text.contains(seesLayout)) {
            return "";
        }
        QString code;
        qsizetype done = 0;
        for (const QRegularExpressionMatch& match : piece.globalMatch(text)) {
            if (match.hasCaptured("gap")) {
                // A line's end ends a directive, unless it lies within a comment.
                code += QStringView(text).sliced(done, match.capturedStart() - done);
                code += endsALine(match.capturedView()) ? '\n' : ' ';
                done = match.capturedEnd();
            }
        }
        hashes += shortHash(code.append(QStringView(text).sliced(done)).toStdString());
    }
    return shortHash(hashes);
}

std::map<std::string, std::vector<std::string>> valuesOfKnobs(const Space& space) {
    constexpr std::size_t mostValues = 1000;
    std::map<std::string, std::vector<std::string>> values;
    for (const Knob& knob : space.knobs) {
        if (knob.values.size() <= mostValues) {
            values[knob.name] = transformed(knob.values, [](const KnobValue& value) { return textOf(value); });
        }
    }
    return values;
}

std::map<std::string, std::string> textsFor(const KernelFile& kernel) {
    std::size_t room = std::size_t{256} << 10;
    std::vector<fs::path> files = kernel.sourceFiles();
    files.insert(files.begin(), kernel.file);
    std::map<std::string, std::string> texts;
    for (const fs::path& file : files) {
        if (std::string text = validText(sourceText(file)); text.size() <= room) {
            room -= text.size();
            texts[portableText(file.lexically_proximate(kernel.file.parent_path()))] = std::move(text);
        }
    }
    return texts;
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
    if (!kernel.compiler.empty()) {
        all.push_back(kernel.compiler);
    }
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
        if (call.gpu) {
            all.push_back(
                Json::array({argument.isHalf, argument.isConstant, argument.isPassed, call.isReferenceOnHost}));
        }
    }
    return shortHash(jsonText(all));
}

} // namespace

Fingerprint::Fingerprint(const std::vector<KernelFile>& sizes) {
    const KernelFile& kernel = sizes.front();
    const std::string arguments = join(sizes, "", [](const KernelFile& one) { return argumentsPart(one.call); });
    Config baseline = kernel.baseline();
    std::ranges::sort(baseline);
    const std::string knobs = shortHash(textOf(baseline) + jsonText(Json(kernel.knobKinds)));
    if (kernel.program) {
        Program commands = *kernel.program;
        commands.templates.clear();
        parts_ = {{"source", shortHash(join(kernel.headers, "", hashOfText))},
                  {"command", shortHash(storedTextOf(commands))},
                  {"knobs", knobs}};
        return;
    }
    parts_ = {{"source", hashOfText(kernel.source)},
              {"headers", shortHash(join(kernel.headers, "", hashOfText))},
              {"flags", flagsPart(kernel)},
              {"code", codePart(kernel)},
              {"arguments", sizes.size() == 1 ? arguments : shortHash(arguments)},
              {"knobs", knobs}};
    if (const std::optional<GpuKernelFile>& gpu = kernel.gpu) {
        const LaunchRules& launch = gpu->launch;
        parts_["launch"] = shortHash(jsonText(
            Json::array({gpu->api, gpu->entry, launch.problem, launch.block, launch.perBlock, launch.shared})));
    }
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

void Fingerprint::setTools(const std::string& compiler, const std::string& workerSetup) {
    parts_["compiler"] = compiler;
    parts_["environment"] = workerSetup;
}

std::string Fingerprint::ofCall(const KernelFile& kernel) {
    return shortHash(argumentsPart(kernel.call) + join(libraryFiles(kernel), " ", hashOfBytes));
}

void Fingerprint::setSpace(const KernelFile& kernel) {
    const Space& space = kernel.space;
    Json all = kernel.conditions;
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
    const auto code = parts_.find("code");
    const bool isSameCode = code != parts_.end() && !code->second.empty() && earlier.parts_.contains("code") &&
                            earlier.parts_.at("code") == code->second;
    std::vector<std::string> changes;
    // The first three are the sources, as they are written and as the compiler sees them.
    for (const Part& part : std::span(parts).subspan(isSameCode ? 3 : 0)) {
        const auto now = parts_.find(part.name);
        const auto then = earlier.parts_.find(part.name);
        if (now != parts_.end() && then != earlier.parts_.end() && now->second != then->second) {
            changes.push_back(&part == &parts.back() ? concat(part.change, " from ", then->second, " to ", now->second)
                                                     : part.change);
        }
    }
    std::erase(changes, "");
    return changes;
}

std::vector<fs::path> filesOf(const KernelFile& kernel) {
    std::vector<fs::path> files = libraryFiles(kernel);
    files.push_back(kernel.file);
    std::ranges::copy(kernel.sourceFiles(), std::back_inserter(files));
    for (const Argument& argument : kernel.call.arguments) {
        for (const std::optional<fs::path>& file : {argument.file, argument.expected}) {
            if (file) {
                files.push_back(*file);
            }
        }
    }
    return files;
}

WorkloadRecord workloadOf(const std::vector<KernelFile>& sizes) {
    const KernelFile& kernel = sizes.front();
    Json summary = {{"prototype", prototypeOf(kernel.call)},
                    {"entry", kernel.call.entry},
                    {"flags", kernel.flags},
                    {"knob_kinds", kernel.knobKinds},
                    {"headers", headerHashes(kernel)},
                    {"texts", textsFor(kernel)},
                    {"id", kernel.id()},
                    {"sizes", kernel.sizes},
                    {"values", valuesOfKnobs(kernel.space)}};
    if (kernel.gpu) {
        summary["gpu"] = nameOf(kernel.gpu->api);
        for (const KernelFile& one : sizes) {
            summary["problems"][one.task().id] = transformed(one.gpu->launch.problem, [&](const std::string& items) {
                return launchSizeOf(items, one.baseline(), one.scalars).value;
            });
        }
        summary["has_double"] = std::ranges::count(kernel.call.arguments, ElementType::F64, &Argument::type) > 0;
    }
    if (kernel.program) {
        summary["program"] = storedTextOf(*kernel.program);
    }
    if (const std::optional<Unit> unit = kernel.task().reportedUnit) {
        summary[scoreKey] = {{"unit", unit->name}, {"less_is_better", unit->lessIsBetter}};
    }
    // The hash is empty because the fingerprint does that job, part by part.
    return {kernel.task().kind, pathText(kernel.file), "", jsonText(summary),
            TaskList{transformed(sizes, &KernelFile::task), {}, kernel.notices}};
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
        summary.texts = json.value("texts", summary.texts);
        summary.id = json.value("id", workload.tasks.tasks.empty() ? "" : workload.tasks.tasks.front().id);
        summary.sizes = json.value("sizes", summary.sizes);
        summary.values = json.value("values", summary.values);
        summary.program = programFromStored(json.value("program", ""));
        if (json.contains("gpu")) {
            summary.gpu =
                GpuNeed{json["gpu"] == nameOf(GpuApi::Cuda) ? GpuApi::Cuda : GpuApi::OpenCl, json.at("has_double")};
        }
    } catch (const Json::exception&) {
        summary = {};
    }
    // An export names a file after the entry.
    if (!isIdentifier(summary.entry) || summary.program.has_value() != (workload.kind == programKind)) {
        throw InputError("damaged_study", concat("The study's record of '", workload.source,
                                                 "' is damaged; restore the study from a copy."));
    }
    return summary;
}

} // namespace tw
