#include "engine/toolchains/tool_process.h"

#include "engine/base/platform/host.h"
#include "engine/base/platform/process.h"
#include "engine/base/text.h"
#include "engine/trial/messages/announcements.h"
#include "engine/trial/messages/bounded_log.h"

#include <QDeadlineTimer>
#include <QDir>
#include <QProcess>
#include <QRegularExpression>
#include <QStandardPaths>

#include <algorithm>
#include <chrono>

namespace tw {
namespace {

constexpr std::size_t mostAnnouncedBytes = 4096;

QProcessEnvironment environmentWith(const NamedTexts& added) {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const auto& [name, value] : added) {
        environment.insert(QString::fromStdString(name), QString::fromStdString(value));
    }
    return environment;
}

void start(QProcess& process, const ToolCall& call) {
    const std::vector<QString> words = transformed(call.command, QString::fromStdString);
    process.setProcessEnvironment(
        environmentWith(environmentFor(pathFromText(call.command.front()), call.environment)));
    process.setWorkingDirectory(QString::fromStdString(pathText(call.folder)));
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.setStandardInputFile(QProcess::nullDevice());
    startInOwnGroup(process);
    process.start(words.front(), QStringList(words.begin() + 1, words.end()));
}

std::string quoted(const std::string& word, bool forWindows) {
    const std::string_view plain = forWindows ? "-_./:=+\\" : "-_./:=+,@%";
    const bool isPlain = std::ranges::all_of(word, [plain](char letter) {
        return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
               (letter >= 'A' && letter <= 'Z') || plain.find(letter) != std::string_view::npos;
    });
    if (isPlain && !word.empty()) {
        return word;
    }
    if (forWindows) {
        return concat('"', join(split(word, '"'), "\\\""), word.ends_with('\\') ? "\\" : "", '"');
    }
    return concat("'", join(split(word, '\''), "'\\''"), "'");
}

bool wasKilled(const ExitStatus& status, const std::string& printed) {
    if (status.crashed) {
        return wasEndedFromOutside(status);
    }
    // As gcc, its collect2 and clang tell of a child. A line that starts with a space or a place is about the source.
    static const QRegularExpression ofChild(
        R"(^[\w.+-]+: (?:fatal |internal compiler )?error: (?:(?:unable to execute command: )?)"
        R"((?:Killed|Terminated|Hangup|Interrupt)\b|.* terminated with signal (?:1|2|9|15)\b))",
        QRegularExpression::MultilineOption);
    // A shell gives 128 and the number of the signal that ended its command.
    return status.code == 128 + 9 || status.code == 128 + 15 ||
           ofChild.match(QString::fromStdString(printed)).hasMatch();
}

QStringList toolFolders(const NamedTexts& environment) {
    QStringList folders = environmentWith(environment).value("PATH").split(QDir::listSeparator(), Qt::SkipEmptyParts);
    for (const std::filesystem::path& folder : usualToolFolders()) {
        folders << QString::fromStdString(pathText(folder));
    }
    return folders;
}

} // namespace

ToolResult runTool(const ToolCall& call) {
    QProcess process;
    start(process, call);
    if (!process.waitForStarted(-1)) {
        return {concat("could not be started (", process.errorString().toStdString(), ")"), {}};
    }
    const ProcessTree tree(process.processId());
    const QDeadlineTimer deadline =
        call.limitSeconds ? QDeadlineTimer(std::chrono::seconds(*call.limitSeconds)) : QDeadlineTimer::Forever;
    BoundedLog log;
    std::size_t announceable = call.limitSeconds ? 0 : mostAnnouncedBytes;
    for (bool running = true; running;) {
        process.waitForFinished(50);
        running = process.state() != QProcess::NotRunning;
        const std::string printed = process.readAll().toStdString();
        log.append(printed);
        if (const std::size_t size = std::min(announceable, printed.size()); running && size > 0) {
            announcePrinted(printed.substr(0, size));
            announceable -= size;
        }
        if (running && deadline.hasExpired()) {
            process.kill();
            process.waitForFinished();
            return {"did not answer", log.take()};
        }
    }
    const ExitStatus status{process.exitStatus() == QProcess::CrashExit, process.exitCode()};
    ToolResult result{status.crashed || status.code != 0 ? textOf(status) : "", log.take()};
    result.wasKilled = !result.failure.empty() && wasKilled(status, result.printed);
    return result;
}

std::filesystem::path findTool(const std::string& name, const NamedTexts& environment) {
    const std::filesystem::path given = pathFromText(name);
    // Only a bare name gets the suffixes of PATHEXT.
    const QStringList folders =
        given.has_parent_path()
            ? QStringList(QString::fromStdString(pathText(std::filesystem::absolute(given).parent_path())))
            : toolFolders(environment);
    return pathFromText(
        QStandardPaths::findExecutable(QString::fromStdString(pathText(given.filename())), folders).toStdString());
}

NamedTexts environmentFor(std::filesystem::path tool, NamedTexts added) {
    if (hostOs() == Os::Windows && tool.is_absolute()) {
        // GCC's own programs lie elsewhere, and find their DLLs beside it only through the PATH.
        const std::string rest = environmentWith(added).value("PATH").toStdString();
        added.emplace_back("PATH", concat(tool.make_preferred().parent_path(), ";", rest));
    }
    return added;
}

Words splitWords(const std::string& text) {
    return transformed(QProcess::splitCommand(QString::fromStdString(text)), &QString::toStdString);
}

std::string commandText(const Words& command, Os system) {
    return join(command, " ", [system](const std::string& word) { return quoted(word, system == Os::Windows); });
}

} // namespace tw
