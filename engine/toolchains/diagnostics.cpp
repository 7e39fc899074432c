#include "engine/toolchains/diagnostics.h"

#include "engine/base/text.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>

namespace tw {
namespace {

using Severity = Diagnostic::Severity;

constexpr qsizetype mostLineLetters = 2000;

/// Tried in this order. Each has a message, and may have a file, a line, a column and a severity.
const std::vector<QRegularExpression>& patterns() {
    static const std::vector<QRegularExpression> all = [] {
        const QString severity = "(?:fatal |runtime |catastrophic )?(?<severity>[Ee]rror|[Ww]arning|note|remark)";
        const QStringList texts = {
            // gcc and clang; LLVM's tools put their own name, and at times the severity, first
            R"(^(?:[\w.-]+: (?:error: )?){0,2}(?<file>\S.*?):(?<line>\d+)(?::(?<column>\d+))?: )" + severity +
                ": (?<message>.*)",
            // PoCL
            "^" + severity + R"(: (?<file>\S.*?):(?<line>\d+):(?<column>\d+)(?: <Spelling=.*?>)?: (?<message>.*))",
            // MSVC, clang-cl and NVRTC
            R"(^(?<file>\S.*?)\((?<line>\d+)(?:,(?<column>\d+))?\) ?: )" + severity +
                "(?: #[\\d]+-D)?:? (?<message>.*)",
            // assert, as glibc, Apple and Microsoft word it
            R"(^[\w.-]+: (?<file>\S.*?):(?<line>\d+): .*?: (?<message>Assertion .* failed)\.)",
            R"(^(?<message>Assertion failed: .*?), (?:function .*, )?file (?<file>.+), line (?<line>\d+))",
            // GNU ld
            R"(: (?<message>(?:undefined reference to|multiple definition of|cannot find) [^;]*))",
            // Microsoft's linker, and any tool's own complaint
            R"(^\S.*? : (?:Command line )?)" + severity + R"( (?<message>[A-Z]+\d+ ?: .*))",
            R"(^(?:[^\s:]+: )?)" + severity + ": (?<message>.*)",
        };
        return std::vector<QRegularExpression>(texts.begin(), texts.end());
    }();
    return all;
}

Severity severityNamed(const QString& name) {
    if (name.isEmpty() || name == "error") {
        return Severity::Error;
    }
    return name == "warning" ? Severity::Warning : Severity::Note;
}

} // namespace

std::string_view nameOf(Severity severity) {
    constexpr std::array names = {"error", "warning", "note"};
    return names.at(static_cast<std::size_t>(severity));
}

std::string placeOf(const Diagnostic& diagnostic) {
    std::string place = diagnostic.file.substr(diagnostic.file.find_last_of("/\\") + 1);
    for (const int number : {diagnostic.line, diagnostic.column}) {
        place += number > 0 ? concat(":", number) : "";
    }
    return place;
}

std::string textOf(const Diagnostic& diagnostic) {
    const std::string place = placeOf(diagnostic);
    return concat(place, place.empty() ? "" : ": ", nameOf(diagnostic.severity), ": ", diagnostic.message);
}

std::vector<Diagnostic> parseDiagnostics(std::string_view log) {
    static const QRegularExpression colour("\x1b\\[[0-9;]*[mK]|\r");
    // These two put the place and the message on separate lines.
    static const QRegularExpression rustc(R"(^(error|warning)(?:\[\w+\])?: (.*)\n *--> (.*)$)",
                                          QRegularExpression::MultilineOption);
    static const QRegularExpression gfortran(R"(^(\S.*:\d+:\d+):\n(?:(?: .*)?\n){1,6}(?:Fatal )?(Error|Warning): )",
                                             QRegularExpression::MultilineOption);
    QString text = QString::fromUtf8(QByteArrayView(log)).remove(colour);
    text.replace(rustc, R"(\3: \1: \2)").replace(gfortran, R"(\1: \2: )");
    std::vector<Diagnostic> diagnostics;
    for (const QString& line : text.split('\n')) {
        if (line.startsWith(' ')) { // quoted source, which may look like anything
            continue;
        }
        for (const QRegularExpression& pattern : patterns()) {
            if (const QRegularExpressionMatch match = pattern.match(line.left(mostLineLetters)); match.hasMatch()) {
                diagnostics.push_back({match.captured("file").toStdString(), match.captured("line").toInt(),
                                       match.captured("column").toInt(),
                                       severityNamed(match.captured("severity").toLower()),
                                       match.captured("message").trimmed().toStdString()});
                break;
            }
        }
    }
    return diagnostics;
}

std::optional<Diagnostic> firstError(const std::vector<Diagnostic>& diagnostics) {
    const auto found = std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity);
    return found == diagnostics.end() ? std::nullopt : std::optional(*found);
}

} // namespace tw
