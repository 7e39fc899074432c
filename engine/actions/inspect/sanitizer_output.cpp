#include "engine/actions/inspect/sanitizer_output.h"

#include "engine/base/text.h"

#include <QRegularExpression>

#include <algorithm>

namespace tw {
namespace {

/// Such as " at out[256]; out has 256 values". Empty unless the report says that the address lies by a buffer.
std::string accessedElementText(const QString& printed, const std::vector<qulonglong>& starts,
                                const std::vector<Argument>& arguments) {
    static const QRegularExpression access(R"(0x([\da-f]+) is located .* region \[0x([\da-f]+),)");
    const QRegularExpressionMatch match = access.match(printed);
    const auto start = std::ranges::find(starts, match.captured(2).toULongLong(nullptr, 16));
    if (!match.hasMatch() || start == starts.end()) {
        return {};
    }
    const Argument& argument = arguments[start - starts.begin()];
    const auto offset = static_cast<std::int64_t>(match.captured(1).toULongLong(nullptr, 16) - *start);
    const auto width = static_cast<std::int64_t>(bytesOf(argument.type));
    return concat(" at ", argument.name, "[", offset / width - (offset % width < 0 ? 1 : 0), "]; ", argument.name,
                  " has ", countText(argument.size, "value"));
}

} // namespace

SanitizerOutput readSanitizerOutput(const std::string& printed, const std::vector<Argument>& arguments) {
    static const QRegularExpression ofProgram(
        R"(^\s*#(\d+) 0x[\da-f]+ +\(.*[/\\]sanitized(?:\.exe)?(?::\w+)?\+0x([\da-f]+)\).*)");
    static const QRegularExpression kind(R"(SUMMARY: AddressSanitizer: ([\w-]+))");
    static const QRegularExpression access(R"((READ|WRITE) of size (\d+))");
    const QString text = QString::fromStdString(printed).remove('\r');
    SanitizerOutput output;
    std::vector<qulonglong> starts;
    int stacks = 0;
    for (const QString& line : text.split('\n')) {
        if (line.startsWith("tw-buffer ") && starts.size() < arguments.size()) {
            starts.push_back(line.section(' ', 1).toULongLong(nullptr, 16));
            continue;
        }
        stacks += line.trimmed().startsWith("#0 ") ? 1 : 0;
        const QRegularExpressionMatch frame = ofProgram.match(line);
        output.lines.push_back({line.toStdString(), frame.captured(1).toStdString(), stacks == 1});
        if (frame.hasMatch()) {
            output.addresses.push_back(frame.captured(2).toULongLong(nullptr, 16));
        }
    }
    output.hasStarted = !starts.empty();
    if (const QRegularExpressionMatch found = kind.match(text); found.hasMatch()) {
        const QRegularExpressionMatch use = access.match(text);
        const bool isSignal = found.captured(1)[0].isUpper();
        output.summary = concat(isSignal ? "Under AddressSanitizer it crashes with SIG" : "AddressSanitizer found ",
                                found.captured(1).toStdString(),
                                use.hasMatch() ? concat(": a ", use.captured(1).toLower().toStdString(), " of ",
                                                        countText(use.captured(2).toLongLong(), "byte"))
                                               : "",
                                accessedElementText(text, starts, arguments), ".");
    }
    return output;
}

} // namespace tw
