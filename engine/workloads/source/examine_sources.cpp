// What can be learnt from the sources without a compiler, since reading a kernel file runs nothing.
#include "engine/base/qt/text_file.h"
#include "engine/base/text.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/workloads/source/names.h"
#include "engine/workloads/source/reading.h"
#include "engine/workloads/source/wrapper.h"

#include <QRegularExpression>

#include <algorithm>
#include <set>

namespace tw {
namespace {

namespace fs = std::filesystem;

/// The first group of each match.
std::vector<std::string> matchesIn(const QString& text, const QString& pattern) {
    std::vector<std::string> found;
    for (const QRegularExpressionMatch& match :
         QRegularExpression(pattern, QRegularExpression::MultilineOption).globalMatch(text)) {
        found.push_back(match.captured(1).toStdString());
    }
    return found;
}

/// Follows every #include, whatever #if it stands in, since another config may reach it.
class IncludeScan {
public:
    explicit IncludeScan(const KernelFile& kernel) : folders_(kernel.includePaths), files_{kernel.source} {
        std::vector<std::string> words = kernel.flags;
        std::vector<std::string> knobTexts;
        for (const Knob& knob : kernel.space.knobs) {
            for (const KnobValue& value : knob.values) {
                if (const auto* text = std::get_if<std::string>(&value)) {
                    append(kernel.knobKinds.at(knob.name) == KnobKind::Flags ? words : knobTexts, splitWords(*text));
                }
            }
        }
        // A flag may name a further source.
        for (const std::string& word : words) {
            if (word.ends_with(".c") || isCppSource(pathFromText(word))) {
                add(kernel.source.parent_path() / pathFromText(word));
            }
        }
        for (const fs::path& path : anchorPaths(words, kernel.file.parent_path())) {
            folders_.push_back(path);
            add(path);
        }
        for (const std::string& name : knobTexts) {
            look(name, kernel.source);
        }
        for (std::size_t index = 0; index < files_.size(); ++index) {
            read(fs::path(files_[index]));
        }
    }

    std::vector<fs::path> headers() const { return {files_.begin() + 1, files_.end()}; }
    const QString& text() const { return text_; }

private:
    void add(const fs::path& candidate) {
        std::error_code error;
        const fs::path file = fs::canonical(candidate, error);
        if (!error && fs::is_regular_file(file, error) && seen_.insert(file).second) {
            files_.push_back(file);
        }
    }

    void look(const std::string& name, const fs::path& from) {
        add(from.parent_path() / pathFromText(name));
        for (const fs::path& folder : folders_) {
            add(folder / pathFromText(name));
        }
    }

    void read(const fs::path& file) {
        const QString text = QString::fromStdString(sourceText(file));
        // The second form is a header named by a macro.
        for (const std::string& name :
             matchesIn(text, R"(^[ \t]*#[ \t]*(?:include(?:_next)?|embed|define[ \t]+\w+)[ \t]*["<]([^">\n]+)[">])")) {
            look(name, file);
        }
        text_ += text + '\n';
    }

    std::vector<fs::path> folders_;
    std::vector<fs::path> files_;
    std::set<fs::path> seen_;
    QString text_;
};

bool mentions(const QString& code, const std::string& name, const QString& before = R"(\b)") {
    return code.contains(QRegularExpression(before + QString::fromStdString(name) + R"(\b)"));
}

void requireFunction(const Entry& entry, const QString& code, const KernelFile& kernel) {
    // A macro may paste a name together.
    const std::string name = entry.place().key == "entry" ? kernel.call.entry : entry.text();
    if (!mentions(code, name) && !code.contains("##")) {
        const std::string nearest = nearestName(name, matchesIn(code, R"(\w[\s*]+(?!if\b)(\w+)\s*\([^;{}]*\)\s*\{)"));
        entry.refuse(concat(kernel.source.filename(), " has no function '", name, "'",
                            nearest.empty() ? "." : concat("; did you mean '", nearest, "'?")));
    }
}

/// The compiler has the last word, but this comes sooner and can name the line.
void compareParameters(const Section& top, const std::string& function, const std::vector<Parameter>& parameters,
                       const KernelFile& kernel) {
    // Each with its table. A function on the host takes the constant arrays too, and no shared memory.
    std::vector<std::pair<Argument, Section>> arguments;
    for (std::size_t next = 0; const Entry& entry : top.list("args")) {
        const Section table(entry);
        if (isSharedMemory(table) && kernel.gpu) {
            arguments.emplace_back(typedArgument(table), table);
        } else if (!isSharedMemory(table) && (kernel.call.arguments[next++].isPassed || !kernel.gpu)) {
            arguments.emplace_back(kernel.call.arguments[next - 1], table);
        }
    }
    if (parameters.size() != arguments.size()) {
        const auto mayBeOtherwise = [](const Parameter& one) {
            return !isPlain(one) || one.text.find('=') != std::string::npos;
        };
        if (std::ranges::none_of(parameters, mayBeOtherwise)) {
            top.find("args")->refuse(concat(function, " has ", parameters.size(), " parameters, but there are ",
                                            arguments.size(), " [[args]]; give one for each, in the same order."));
        }
        return;
    }
    for (std::size_t index = 0; index < parameters.size(); ++index) {
        if (const auto& [argument, table] = arguments[index]; contradicts(parameters[index], argument)) {
            table.find("type")->refuse(
                concat("'", argument.name, "' is a ", argument.role == Role::Scalar ? "scalar" : "buffer", " of type ",
                       argument.isHalf ? "f16" : nameOf(argument.type), ", but parameter ", index + 1, " of ", function,
                       " is '", parameters[index].text, "'; make them agree, in the same order."));
        }
    }
}

void readParameters(const Section& top, const QString& code, const std::string& function, KernelFile& kernel) {
    const std::vector<std::vector<Parameter>> definitions = definitionsOf(code.toStdString(), function);
    std::vector<Parameter>& known = kernel.parameters[function];
    // In C++, the one in sight may be an overload or a member that is not meant.
    const bool mayBeAnother =
        (isCppSource(kernel.source) || (kernel.gpu && kernel.gpu->api == GpuApi::Cuda)) &&
        code.count(QRegularExpression(QString::fromStdString(concat(R"([\w>*&]\s+)", function, R"(\s*\()")))) > 1;
    if (definitions.size() == 1 && !mayBeAnother) {
        compareParameters(top, function, definitions.front(), kernel);
    }
    // Which of several the preprocessor keeps is no matter if they agree. A macro that is gone can be named no more.
    const std::vector<std::string> undefined = matchesIn(code, R"(#\s*undef\s+(\w+))");
    const auto isUsable = [&](const Parameter& one, const Parameter& other) {
        return one.base == other.base && one.depth == other.depth && std::ranges::count(undefined, one.base) == 0;
    };
    if (!definitions.empty() && definitions.front().size() == kernel.call.arguments.size() &&
        std::ranges::all_of(definitions, [&](const std::vector<Parameter>& other) {
            return std::ranges::equal(definitions.front(), other, isUsable);
        })) {
        known = definitions.front();
    }
}

void noticeIdleKnobs(const QString& code, KernelFile& kernel) {
    QString flags = QString::fromStdString(join(kernel.flags, " "));
    if (const std::optional<GpuKernelFile>& gpu = kernel.gpu) {
        const LaunchRules& launch = gpu->launch;
        flags += QString::fromStdString(concat(" ", gpu->entry, " ", join(launch.problem, " "), " ",
                                               join(launch.block, " "), " ", join(launch.perBlock, " "), " ",
                                               join(launch.shared, " ", &std::pair<int, std::string>::second)));
    }
    // Kernel Tuner's users keep theirs under #ifndef kernel_tuner.
    const bool hasDefaultsForOtherUses = flags.contains("-Dkernel_tuner") && mentions(code, "kernel_tuner");
    for (const Knob& knob : kernel.space.knobs) {
        if (knob.values.size() == 1 || kernel.knobKinds.at(knob.name) == KnobKind::Flags ||
            kernel.knobKinds.at(knob.name) == KnobKind::Compiler || mentions(flags, knob.name)) {
            continue;
        }
        if (!mentions(code, knob.name)) {
            kernel.notices.push_back(concat("The knob ", knob.name, " appears nowhere in ", kernel.source.filename(),
                                            ", so its values give the same code."));
        } else if (mentions(code, knob.name, R"(#\s*define\s+)") && !hasDefaultsForOtherUses &&
                   !mentions(code, knob.name, R"((ifn?def|defined)[\s(]*)")) {
            kernel.notices.push_back(concat("The source defines ", knob.name,
                                            " itself, which overrides the knob; put that line inside #ifndef ",
                                            knob.name, "."));
        }
    }
}

/// Also sets the kernel's headers.
QString codeWithHeaders(KernelFile& kernel) {
    const IncludeScan scan(kernel);
    kernel.headers = scan.headers();
    // Texts are matched too, so that nothing inside one is taken for the start of a comment.
    static const QRegularExpression notCode(R"("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)'|//[^\n]*|/\*[\s\S]*?\*/)");
    return QString(scan.text()).replace(notCode, " ");
}

void examineHostReference(const Section& top, KernelFile& kernel) {
    KernelFile host = hostReferenceOf(kernel);
    const QString code = codeWithHeaders(host);
    requireFunction(*Section(*top.find("check")).find("reference"), code, host);
    readParameters(top, code, host.call.entry, host);
    kernel.parameters = host.parameters;
    kernel.headers.push_back(host.source);
    kernel.headers.insert(kernel.headers.end(), host.headers.begin(), host.headers.end());
}

} // namespace

void examineSources(const Section& top, KernelFile& kernel) {
    const QString code = codeWithHeaders(kernel);
    requireFunction(*top.find("entry"), code, kernel);
    readParameters(top, code, kernel.call.entry, kernel);
    for (const Argument& argument : kernel.call.arguments) {
        if (!argument.isPassed &&
            !mentions(code, QRegularExpression::escape(QString::fromStdString(argument.name)).toStdString())) {
            top.find("args")->refuse(concat(kernel.source.filename(), " has no __constant__ array '", argument.name,
                                            "'; name the argument as the array."));
        }
    }
    if (kernel.call.isReferenceOnHost) {
        examineHostReference(top, kernel);
    } else if (!kernel.call.referenceFunction.empty()) {
        requireFunction(*Section(*top.find("check")).find("reference"), code, kernel);
        readParameters(top, code, kernel.call.referenceFunction, kernel);
    }
    noticeIdleKnobs(code, kernel);
}

} // namespace tw
