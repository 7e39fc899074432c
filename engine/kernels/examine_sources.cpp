// What can be learnt from the sources without a compiler, since reading a kernel file runs nothing.
#include "engine/formats/text_file.h"
#include "engine/kernels/names.h"
#include "engine/kernels/reading.h"
#include "engine/kernels/wrapper.h"
#include "engine/task/text.h"

#include <QRegularExpression>
#include <QStringList>

#include <algorithm>
#include <array>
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
                    const std::vector<std::string> split = flagWords(*text);
                    std::vector<std::string>& kind =
                        kernel.knobKinds.at(knob.name) == KnobKind::Flags ? words : knobTexts;
                    kind.insert(kind.end(), split.begin(), split.end());
                }
            }
        }
        // A flag may name a further source.
        for (const std::string& word : words) {
            if (std::ranges::any_of(std::array{".c", ".cc", ".cpp", ".cxx"},
                                    [&](const char* end) { return word.ends_with(end); })) {
                add(kernel.source.parent_path() / pathFromText(word));
            }
        }
        for (const fs::path& path : pathsInFlags(words, kernel.file.parent_path())) {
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
        const QString text = QString::fromStdString(wholeText(file));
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
    if (!mentions(code, entry.text()) && !code.contains("##")) {
        const std::string nearest =
            nearestName(entry.text(), matchesIn(code, R"(\w[\s*]+(?!if\b)(\w+)\s*\([^;{}]*\)\s*\{)"));
        entry.refuse(concat(kernel.source.filename(), " has no function '", entry.text(), "'",
                            nearest.empty() ? "." : concat("; did you mean '", nearest, "'?")));
    }
}

/// C lets a pointer to floats pass for any other, so the compiler cannot be left to find this.
void compareParameters(const Section& top, const QString& code, const KernelFile& kernel) {
    const std::vector<std::string> lists =
        matchesIn(code, QString(R"(\b%1\s*\(([^(){};#<]*)\)\s*\{)").arg(QString::fromStdString(kernel.call.entry)));
    const std::vector<Argument>& arguments = kernel.call.arguments;
    const std::vector<std::string> parameters = lists.size() == 1 ? split(lists[0], ',') : std::vector<std::string>();
    for (std::size_t index = 0; index < parameters.size() && parameters.size() == arguments.size(); ++index) {
        const QString parameter = QString::fromStdString(parameters[index]).simplified();
        const ElementType type = arguments[index].type;
        const bool pointer = parameter.contains('*') || parameter.contains('[');
        const bool scalar = arguments[index].role == Role::Scalar;
        const bool otherType = (mentions(parameter, "float") && type != ElementType::F32) ||
                               (mentions(parameter, "double") && type != ElementType::F64) ||
                               (mentions(parameter, "int") && isFloat(type));
        if (pointer && (scalar || otherType)) {
            Section(top.list("args")[index])
                .find("type")
                ->refuse(concat("'", arguments[index].name, "' is a ", scalar ? "scalar" : "buffer", " of type ",
                                nameOf(type), ", but parameter ", index + 1, " of ", kernel.call.entry, " is '",
                                parameter.toStdString(), "'; make them agree, in the same order."));
        }
    }
}

void noticeIdleKnobs(const QString& code, KernelFile& kernel) {
    const QString flags = QString::fromStdString(join(kernel.flags, " "));
    for (const Knob& knob : kernel.space.knobs) {
        if (knob.values.size() == 1 || kernel.knobKinds.at(knob.name) == KnobKind::Flags ||
            mentions(flags, knob.name)) {
            continue;
        }
        if (!mentions(code, knob.name)) {
            kernel.notices.push_back(concat("The knob ", knob.name, " appears nowhere in ", kernel.source.filename(),
                                            ", so its values give the same code."));
        } else if (mentions(code, knob.name, R"(#\s*define\s+)") &&
                   !mentions(code, knob.name, R"((ifn?def|defined)[\s(]*)")) {
            kernel.notices.push_back(concat("The source defines ", knob.name,
                                            " itself, which overrides the knob; put that line inside #ifndef ",
                                            knob.name, "."));
        }
    }
}

} // namespace

void examineSources(const Section& top, KernelFile& kernel) {
    const IncludeScan scan(kernel);
    kernel.headers = scan.headers();
    // Texts are matched too, so that nothing inside one is taken for the start of a comment.
    static const QRegularExpression notCode(R"("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)'|//[^\n]*|/\*[\s\S]*?\*/)");
    const QString code = QString(scan.text()).replace(notCode, " ");
    requireFunction(*top.find("entry"), code, kernel);
    if (!kernel.call.referenceFunction.empty()) {
        requireFunction(*Section(*top.find("check")).find("reference"), code, kernel);
    }
    compareParameters(top, code, kernel);
    noticeIdleKnobs(code, kernel);
}

} // namespace tw
